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
  showFigure('verdict', word, detail, tone);
}

function describeTrips({ tripCount, tripFormula, maxTripCount, exits }: Loop): string {
  if (tripCount !== null) return `${tripCount} trips`;
  if (tripFormula) return `${exits > 1 ? 'at most ' : ''}${tripFormula} trips`;
  return maxTripCount === null ? 'unknown trip count' : `at most ${maxTripCount} trips`;
}

export function showLoops(loops: Loop[], remarks: Remark[], goTo: GoTo): void {
  const rows = loops.map((loop) => {
    const said = new Map(remarks.filter((r) => r.loop === loop.id).sort((a, b) => Number(b.applied) - Number(a.applied)).map((r) => [`${r.pass}: ${r.message}`, r.applied]));
    const list = element('ul', '', ...[...said].map(([text, applied]) => element('li', applied ? 'applied' : '', text)));
    const row = element('li', '', ...lineLink(loop.line, goTo), element('b', '', loop.function), describeTrips(loop), list);
    row.style.setProperty('--depth', String(loop.depth - 1));
    return row;
  });
  show('loops', ...(rows.length ? rows : [element('li', 'note', 'This shader has no loops.')]));
}
