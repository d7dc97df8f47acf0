// Draws figures and lists. Everything that comes from a shader is set as text.
import type { CostChange, Diagnostic, EntryPointCost, Loop, Remark } from 'shaderopt';
import { button, counted, element, show } from './dom.js';
import { percent, type Editor } from './editor.js';

export type Tone = 'good' | 'bad' | '';

/** Cheaper lines are listed, but not marked in the editor. */
const LEAST_MARKED_SHARE = 0.05;

function lineLink(line: number, editor: Editor): HTMLElement[] {
  return line === 0 ? [] : [button(`line ${line}`, () => { editor.goTo(line); }, 'line')];
}

function showList(id: string, rows: HTMLElement[], ifEmpty: string): void {
  show(id, ...(rows.length > 0 ? rows : [element('li', 'note', ifEmpty)]));
}

export function showProblems(problems: Diagnostic[], editor: Editor): void {
  editor.markProblems(problems);
  show('problems', ...problems.map((d) => element('li', d.type, ...lineLink(d.lineNum, editor), d.message)));
}

export function showFigure(id: string, figure: string, detail: string, tone: Tone = ''): void {
  show(id, element('b', tone, figure), detail);
}

function fromTo(before: number, after: number): string {
  return `${before.toLocaleString()} → ${after.toLocaleString()}`;
}

export function showChange(id: string, before: number, after: number, unit: string): void {
  const change = before > 0 ? Math.round(100 * (after / before - 1)) : 0;
  const sign = change < 0 ? '−' : change > 0 ? '+' : '';
  showFigure(id, `${sign}${Math.abs(change)}%`, `${fromTo(before, after)} ${unit}`, change < 0 ? 'good' : '');
}

/** Registers matter only through the waves that fit, so those decide the colour. */
export function showCosts({ before, after }: CostChange): void {
  showChange('cost', before.cycles, after.cycles, 'cycles');
  const gained = after.waves - before.waves;
  const detail = gained === 0 ? `${counted(after.waves, 'wave')} of 16 fit` : `${fromTo(before.waves, after.waves)} waves of 16 fit`;
  showFigure('registers', fromTo(before.registers, after.registers), detail, gained > 0 ? 'good' : gained < 0 ? 'bad' : '');
}

/** SPIR-V's lines are those of the GLSL or HLSL behind it, so they are named and not linked. */
export function showDearestLines({ lines, cycles }: EntryPointCost, editor: Editor, isSpirv: boolean): void {
  const shares = lines.map((cost) => ({ ...cost, share: cost.cycles / cycles }));
  editor.markCosts(isSpirv ? [] : shares.filter(({ share }) => share >= LEAST_MARKED_SHARE));
  const texts = editor.text.split('\n');
  const rows = shares.map(({ file, line, kind, share }) => {
    const place = isSpirv ? [] : lineLink(line, editor);
    const text = isSpirv ? `${file}:${line}` : texts[line - 1]?.trim() ?? '';
    return element('li', '', ...place, element('b', '', percent(share)), element('span', '', kind), element('code', '', text));
  });
  showList('lines', rows, isSpirv ? 'Compile the shader with -g to see its dearest lines.' : 'No line costs anything.');
}

function describeTrips({ tripCount, tripFormula, maxTripCount, exits }: Loop): string {
  if (tripCount !== null) return `${tripCount} trips`;
  if (tripFormula) return `${exits > 1 ? 'at most ' : ''}${tripFormula} trips`;
  return maxTripCount === null ? 'unknown trip count' : `at most ${maxTripCount} trips`;
}

/** What was done comes first. A loop that was inlined several times may have the same remark for each copy. */
function remarkList(remarks: Remark[]): HTMLElement {
  const sorted = remarks.toSorted((a, b) => Number(b.applied) - Number(a.applied));
  const distinct = new Map(sorted.map((remark) => [`${remark.pass}: ${remark.message}`, remark.applied]));
  return element('ul', '', ...[...distinct].map(([text, applied]) => element('li', applied ? 'applied' : '', text)));
}

export function showLoops(loops: Loop[], remarks: Remark[], editor: Editor): void {
  const rows = loops.map((loop) => {
    const list = remarkList(remarks.filter((remark) => remark.loop === loop.id));
    const row = element('li', '', ...lineLink(loop.line, editor), element('b', '', loop.function), describeTrips(loop), list);
    row.style.setProperty('--depth', String(loop.depth - 1));
    return row;
  });
  showList('loops', rows, 'This shader has no loops.');
}
