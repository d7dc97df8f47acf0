import type { Result } from 'shaderopt';
import { byId, cover, show, uncover } from './dom.js';
import { Editor } from './editor.js';
import { describeFailure } from './optimizer.js';
import type { Run } from './run.js';

/** Shows what each pass changed. Printing a large program after every pass is slow, so that waits until the view is opened. */
export class PassViewer {
  readonly #tab = byId('passes-tab', HTMLInputElement);
  readonly #menu = byId('step', HTMLSelectElement);
  readonly #editor = new Editor('change', 'The change made by the pass');
  /** A run whose passes have not been asked for yet. */
  #untraced?: Run;
  #trace: Result['trace'] = [];
  /** The step that the visitor chose, which stays chosen through edits. */
  #chosen = '';

  constructor() {
    this.#tab.onchange = () => void this.#load();
    this.#menu.onchange = () => {
      this.#chosen = this.#menu.value;
      this.#showStep();
    };
  }

  clear(why: string): void {
    this.#untraced = undefined;
    cover('passes', why);
  }

  offer(run: Run): void {
    this.#untraced = run;
    if (this.#tab.checked) void this.#load();
  }

  async #load(): Promise<void> {
    if (!this.#untraced) return;
    const { shaderopt, source, options } = this.#untraced;
    this.clear('Recording each pass…');
    try {
      this.#trace = (await shaderopt.optimize(source, { ...options, printAll: true })).trace;
      this.#listSteps();
      this.#showStep();
      uncover('passes');
    } catch (error) {
      if (!options.signal.aborted) cover('passes', describeFailure(error));
    }
  }

  #listSteps(): void {
    const trace = this.#trace;
    const changed = trace.map(({ text }, i) => text !== trace[i - 1]?.text);
    const steps = trace.map(({ pass }, i) => {
      // An edit can add or remove steps, so a step is known by its pass and by how often that has run before.
      const earlier = trace.slice(0, i).filter((step) => step.pass === pass).length;
      return new Option(`${i}. ${pass}${changed[i] ? '' : ' (no change)'}`, `${pass} ${earlier}`);
    });
    show('step', ...steps);
    this.#menu.value = this.#chosen;
    if (this.#menu.selectedIndex < 0) this.#menu.selectedIndex = Math.max(changed.indexOf(true, 1), 0);
  }

  #showStep(): void {
    const i = this.#menu.selectedIndex;
    this.#editor.showChange(this.#trace[i - 1]?.text ?? '', this.#trace[i]?.text ?? '');
  }
}
