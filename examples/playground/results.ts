// Fills the page from one State at a time. A new State empties it at once, and aborts all that was being computed for the last.
import { ShaderError, type CostChange } from 'shaderopt/worker';
import { byId, counted, cover, element, show, uncover } from './dom.js';
import { Editor } from './editor.js';
import { download } from './files.js';
import type { Form } from './form.js';
import { Preview, type Subject } from './gpu/preview.js';
import { describeFailure, loadOptimizer } from './optimizer.js';
import { PassViewer } from './passes.js';
import { showChange, showCosts, showDearestLines, showLoops, showProblems } from './report.js';
import { bestTime, estimate, findAdvice, findLoops, optimize, type Run } from './run.js';
import type { State } from './state.js';
import { Verifier } from './verifier.js';

/** The style sheet shows Stop while the page is working, and Try again once it has stopped. */
type Phase = 'working' | 'done' | 'failed' | 'stopped';

function setPhase(phase: Phase): void {
  document.body.dataset.phase = phase;
}

function labelOf({ before }: CostChange): string {
  return `${before.name} (${before.stage})`;
}

/** The dearest entry point that can be run on its own, or else the first. */
function mainEntryPoint(costs: CostChange[]): CostChange | undefined {
  const runnable = costs.filter(({ before }) => before.stage === 'fragment' || before.stage === 'compute');
  return runnable.toSorted((a, b) => b.before.cycles - a.before.cycles)[0] ?? costs[0];
}

function describePins({ pins, options }: Run): string {
  if (pins.length === 0) return '';
  const isTested = !options.flags?.some((flag) => /^--set(=|$)/.test(flag));
  return `${counted(pins.length, 'value')} ${isTested ? 'expected' : 'pinned'}, `;
}

export class Results {
  readonly verifier = new Verifier();
  readonly #passes = new PassViewer();
  readonly #preview = new Preview();
  readonly #output = new Editor('output', 'Output shader');
  readonly #download = byId('download', HTMLButtonElement);
  readonly #entryMenu = byId('entry', HTMLSelectElement);
  #running = new AbortController();
  #timer = 0;
  #isLoaded = false;
  #chosenEntry = '';

  constructor(private readonly form: Form) {
    byId('stop', HTMLButtonElement).onclick = () => { this.#end('stopped', 'Stopped.'); };
    byId('again', HTMLButtonElement).onclick = () => { this.update(form.read()); };
    this.#entryMenu.onchange = () => {
      this.#chosenEntry = this.#entryMenu.value;
      this.update(form.read());
    };
  }

  /** Shows the results for a state. The work starts after a pause, in which more typing may replace it. */
  update(state: State, pause = 0): void {
    if (state.source.trim() === '') {
      this.form.offerUniforms([]);
      showProblems([], this.form.editor);
      this.#end('failed', 'Paste a shader, open a file or choose an example.');
      return;
    }
    this.#clear('working', this.#describeWork(state), 'Working…');
    const { signal } = this.#running;
    this.#timer = window.setTimeout(() => {
      this.#compute(state, signal).catch((error: unknown) => {
        if (!signal.aborted) this.#fail(error);
      });
    }, pause);
  }

  #describeWork({ source }: State): string {
    return this.#isLoaded ? `Optimizing ${counted(source.trimEnd().split('\n').length, 'line')}…` : 'Downloading the optimizer…';
  }

  /** Takes every result off the page. The output's pane gives the reason in full, and the others in brief. */
  #clear(phase: Phase, why: string, briefly: string): void {
    this.#running.abort();
    this.#running = new AbortController();
    clearTimeout(this.#timer);
    setPhase(phase);
    cover('output', why);
    show('output-detail');
    show('host-notes');
    this.#download.disabled = true;
    this.#clearCosts(briefly);
    show('size', briefly);
    cover('loops', briefly);
    this.#passes.clear(briefly);
    this.verifier.clear();
  }

  #clearCosts(why: string): void {
    show('cost', why);
    show('registers', why);
    cover('lines', why);
    this.form.editor.markCosts([]);
    this.#preview.clear(why);
  }

  #end(phase: Phase, why: string): void {
    this.#clear(phase, why, 'No output.');
    this.#output.replace('');
    byId('entry-label', HTMLElement).hidden = true;
  }

  #fail(error: unknown): void {
    const isInShader = error instanceof ShaderError;
    showProblems(isInShader ? error.diagnostics : [], this.form.editor);
    if (isInShader) this.#end('failed', 'No output: see the error under the input.');
    else this.#end('stopped', describeFailure(error));
  }

  async #compute(state: State, signal: AbortSignal): Promise<void> {
    showProblems([], this.form.editor);
    const shaderopt = await loadOptimizer();
    signal.throwIfAborted();
    if (!this.#isLoaded) this.form.offerPasses(await shaderopt.passes({ signal }));
    this.#isLoaded = true;
    cover('output', this.#describeWork(state));

    const advice = await findAdvice(shaderopt, state, signal);
    this.form.offerUniforms(advice);
    const run = await optimize(shaderopt, state, advice, signal);
    this.#showOutput(run);
    const subject = await this.#showAnalyses(run);

    // Nothing else may use the worker until it has been timed.
    show('output-detail', `${describePins(run)}${(await bestTime(run)).toFixed(1)} ms`);
    this.#passes.offer(run);
    this.verifier.offer(run);
    if (subject) void this.#preview.show(subject);
    setPhase('done');
  }

  #showOutput(run: Run): void {
    this.#output.replace(run.code);
    uncover('output');
    showProblems(run.warnings, this.form.editor);
    show('host-notes', ...run.hostNotes.map((note) => element('li', '', note)));
    showChange('size', run.sourceBytes, run.file.size, 'bytes');
    this.#download.onclick = () => { download(run.file); };
    this.#download.disabled = false;
  }

  /** Some shaders can be optimized but not analysed, such as a piece of WGSL. Their output stands. */
  async #showAnalyses(run: Run): Promise<Subject | undefined> {
    try {
      const loops = await findLoops(run);
      showLoops(loops, run.remarks, this.form.editor);
      uncover('loops');
      const cost = this.#showEntryPoint(run, await estimate(run));
      return cost && { run, cost, loops };
    } catch (error) {
      if (!(error instanceof ShaderError)) throw error;
      cover('loops', `This shader cannot be analysed: ${error.message}`);
      this.#clearCosts('Not known for this shader.');
      return undefined;
    }
  }

  /** Shows the costs of one entry point, and returns them. */
  #showEntryPoint(run: Run, costs: CostChange[]): CostChange | undefined {
    const shown = costs.find((cost) => labelOf(cost) === this.#chosenEntry) ?? mainEntryPoint(costs);
    show('entry', ...costs.map((cost) => new Option(labelOf(cost), labelOf(cost), false, cost === shown)));
    byId('entry-label', HTMLElement).hidden = costs.length < 2;
    if (!shown) {
      this.#clearCosts('There is no entry point.');
      return undefined;
    }
    showCosts(shown);
    showDearestLines(shown.before, this.form.editor, run.sourceWords !== undefined);
    uncover('lines');
    return shown;
  }
}
