// Draws the results. Everything that comes from a shader is set as text.
import type { Comparison, Diagnostic, Loop, Remark } from 'shaderopt';
import { element, show } from './dom.js';

type GoTo = (line: number) => void;

function lineLink(line: number, goTo: GoTo): HTMLElement[] {
  if (line === 0) return [];
  const button = element('button', 'line', `line ${line}`);
  button.onclick = () => { goTo(line); };
  return [button];
}

export function showProblems(problems: Pick<Diagnostic, 'type' | 'lineNum' | 'message'>[], goTo: GoTo): void {
  show('problems', ...problems.map((d) => element('li', d.type, ...lineLink(d.lineNum, goTo), d.message)));
}

export function showFigure(id: string, figure: string, detail = '', tone = ''): void {
  show(id, element('b', tone, figure), detail);
}

export function showChange(id: string, before: number, after: number, unit = ''): void {
  const percent = Math.round(100 * (after / before - 1)) || 0;
  const figure = `${percent < 0 ? '−' : percent > 0 ? '+' : ''}${Math.abs(percent)}%`;
  showFigure(id, figure, `${before.toLocaleString()} → ${after.toLocaleString()} ${unit}`, percent < 0 ? 'good' : '');
}

export function showVerdict({ verdict, detail }: Comparison): void {
  const [word, tone] = { same: ['Same', 'good'], different: ['Different', 'bad'], skipped: ['Not judged', ''] }[verdict] as [string, string];
  showFigure('verdict', word, detail || 'on every trial', tone);
}

export function showLoops(loops: Loop[], remarks: Remark[], goTo: GoTo): void {
  const rows = loops.map((loop) => {
    const said = new Map(remarks.filter((r) => r.loop === loop.id).map((r) => [`${r.pass}: ${r.message}`, r.applied]));
    const list = element('ul', '', ...[...said].map(([text, applied]) => element('li', applied ? 'applied' : '', text)));
    const trips = loop.tripCount === null ? 'unknown trip count' : `${loop.tripCount} trips`;
    const row = element('li', '', ...lineLink(loop.line, goTo), element('b', '', loop.function), trips, list);
    row.style.setProperty('--depth', String(loop.depth - 1));
    return row;
  });
  show('loops', ...(rows.length ? rows : [element('li', 'note', 'This shader has no loops.')]));
}
