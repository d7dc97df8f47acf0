import 'shaderopt/full';
import { load, ShaderError, type Result } from 'shaderopt/worker';
import blur from '../shaders/blur.wgsl?raw';
import dunes from '../shaders/dunes.wgsl?raw';
import raymarch from '../shaders/raymarch.spvasm?raw';
import { byId, messageOf, show } from './dom.js';
import { Editor } from './editor.js';
import { Picture } from './picture.js';
import { showChange, showFigure, showLoops, showProblems, showVerdict } from './report.js';
import { fillForm, fromHash, isAssembly, readState, toHash, toOptions, type State } from './state.js';

const EXAMPLES: Record<string, Record<string, string>> = {
  'Dunes (WGSL)': { source: dunes },
  'Blur with a pinned radius (WGSL)': { source: blur, flags: '--set radius=3' },
  'Ray marcher (SPIR-V)': { source: raymarch, level: 'size' },
};
const TYPING_PAUSE = 200;

const form = byId('settings', HTMLFormElement);
const passChoice = byId('pass', HTMLSelectElement);
const input = new Editor('input', 'Input shader', scheduleUpdate);
const output = new Editor('output', 'Output shader');
const change = new Editor('change', 'The change made by the pass');
const goTo = (line: number) => { input.goTo(line); };
const picture = new Picture();
const loading = load({ full: true });

let running = new AbortController();
let timer = 0;
let trace: Result['trace'] = [];

function scheduleUpdate(): void {
  running.abort();
  document.body.ariaBusy = 'true';
  clearTimeout(timer);
  timer = window.setTimeout(() => {
    const { signal } = (running = new AbortController());
    update(readState(form, input.text), signal)
      .catch((error: unknown) => { if (!signal.aborted) fail(error); })
      .finally(() => { if (!signal.aborted) document.body.ariaBusy = 'false'; });
  }, TYPING_PAUSE);
}

function fail(error: unknown): void {
  document.body.classList.add('stale');
  input.mark(error instanceof ShaderError ? error.diagnostics : []);
  const placed = error instanceof ShaderError && error.diagnostics[0]?.lineNum;
  showProblems(placed ? error.diagnostics : [{ type: 'error', lineNum: 0, message: messageOf(error) }], goTo);
}

async function update(state: State, signal: AbortSignal): Promise<void> {
  history.replaceState(null, '', await toHash(state));
  const shaderopt = await loading;
  const source = state.get('source') ?? '';
  const options = { ...toOptions(state), signal };

  const result = await shaderopt.optimize(source, options);
  const { code } = result;
  document.body.classList.remove('stale');
  output.text = code;
  show('verdict', 'Runs both on the same inputs.');
  input.mark(result.warnings);
  showProblems(result.warnings, goTo);

  // SPIR-V is shown as text, but measured and saved as the binary that would ship.
  const shipped = async (text: string) => new Blob([isAssembly(text) ? await shaderopt.assemble(text, { signal }) : text]);
  const [before, after] = await Promise.all([shipped(source), shipped(code)]);
  showChange('size', before.size, after.size, 'bytes');
  offerDownload(after, result.language === 'wgsl' ? 'optimized.wgsl' : 'optimized.spv');

  showLoops(await shaderopt.loops(source, options), result.remarks, goTo);
  showTrace((await shaderopt.optimize(source, { ...options, printAll: true })).trace);
  showFigure('time', `${(await bestTime(() => shaderopt.optimize(source, options))).toFixed(1)} ms`, 'in WebAssembly');
  await picture.show(shaderopt, [source, code], signal);

  showFigure('steps', '…');
  const comparison = await shaderopt.verify(source, code, options);
  if (comparison.verdict === 'skipped') show('steps', comparison.detail);
  else showChange('steps', ...comparison.steps);
  if (comparison.verdict === 'different') showVerdict(comparison);
}

/** The fastest of a few runs, since the first ones wait for the browser to compile and to draw. */
async function bestTime(work: () => Promise<unknown>): Promise<number> {
  const deadline = performance.now() + 200;
  let best = Infinity;
  for (let run = 0; run < 10 && performance.now() < deadline; run++) {
    const start = performance.now();
    await work();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

async function verify(): Promise<void> {
  const { signal } = running;
  showFigure('verdict', '…');
  try {
    showVerdict(await (await loading).verify(input.text, output.text, { ...toOptions(readState(form, '')), signal }));
  } catch (error) {
    if (!signal.aborted) show('verdict', messageOf(error));
  }
}

function offerDownload(blob: Blob, download: string): void {
  const link = byId('download', HTMLAnchorElement);
  URL.revokeObjectURL(link.href);
  Object.assign(link, { href: URL.createObjectURL(blob), download, hidden: false });
}

function showTrace(passes: Result['trace']): void {
  trace = passes;
  const changed = (i: number) => passes[i]?.text !== passes[i - 1]?.text;
  show('pass', ...passes.map(({ pass }, i) => new Option(`${i}. ${pass}${changed(i) ? '' : ' (no change)'}`)));
  passChoice.selectedIndex = Math.max(passes.findIndex((_, i) => i > 0 && changed(i)), 0);
  showPass();
}

function showPass(): void {
  const i = passChoice.selectedIndex;
  change.showChange(trace[i - 1]?.text ?? '', trace[i]?.text ?? '');
}

function restore(state: State): void {
  fillForm(form, state);
  input.text = state.get('source') ?? '';
  scheduleUpdate();
}

async function openFile(file: File | undefined): Promise<void> {
  if (!file) return;
  input.text = /\.(wgsl|spvasm)$/i.test(file.name) ? await file.text() : await (await loading).disassemble(await file.arrayBuffer());
}

async function openLink(): Promise<void> {
  try {
    restore(location.hash ? await fromHash(location.hash) : new URLSearchParams({ source: dunes }));
  } catch {
    fail(new Error('This link is cut short or damaged. Choose an example, or open a file.'));
  }
}

/** Handles an event, and shows what goes wrong. */
function on(id: string, type: string, handle: (target: HTMLInputElement) => unknown): void {
  const target = byId(id, HTMLElement) as HTMLInputElement;
  target.addEventListener(type, () => { Promise.resolve(handle(target)).catch(fail); });
}

form.onsubmit = (event) => { event.preventDefault(); };
on('settings', 'input', scheduleUpdate);
on('pass', 'change', showPass);
on('open', 'click', () => { byId('file', HTMLInputElement).click(); });
on('file', 'change', (target) => openFile(target.files?.[0]).finally(() => { target.value = ''; }));
on('example', 'change', (target) => { restore(new URLSearchParams(EXAMPLES[target.value])); });
on('add-pass', 'change', (target) => {
  const flags = form.elements.namedItem('flags') as HTMLInputElement;
  flags.value = `${flags.value} ${target.value}`.trim();
  target.value = '';
  scheduleUpdate();
});
on('verify', 'click', verify);
on('share', 'click', async (target) => {
  await navigator.clipboard.writeText(new URL(await toHash(readState(form, input.text)), location.href).href);
  target.textContent = 'Copied';
  setTimeout(() => { target.textContent = 'Copy link'; }, 1500);
});

// Files are taken as they come down, before CodeMirror would paste them as text.
for (const type of ['dragover', 'dragleave', 'drop'] as const) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle('dropping', type === 'dragover');
    if (type === 'drop') openFile(event.dataTransfer.files[0]).catch(fail);
  }, { capture: true });
}
addEventListener('hashchange', () => void openLink());

byId('example', HTMLSelectElement).append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
void openLink();
loading.then(async (shaderopt) => {
  const passes = (await shaderopt.passes()).filter((pass) => !pass.refusal && !pass.coveredBy);
  const spell = (name: string, argument: string) => (argument && !argument.startsWith('[') ? `--${name}=` : `--${name}`);
  byId('add-pass', HTMLSelectElement).append(...passes.map((pass) => new Option(pass.name, spell(pass.name, pass.argument))));
}).catch(fail);
