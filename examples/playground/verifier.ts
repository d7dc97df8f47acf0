import type { Comparison } from 'shaderopt';
import { byId, show } from './dom.js';
import { describeFailure } from './optimizer.js';
import { showFigure, type Tone } from './report.js';
import type { Run } from './run.js';

const VERDICTS: Record<Comparison['verdict'], [string, Tone]> = {
  same: ['Same', 'good'],
  different: ['Different', 'bad'],
  skipped: ['Not judged', ''],
};

/** `verify` calls its shaders A and B. Quoted names are the shader's own, and stay. */
function nameSides(detail: string): string {
  return detail.replace(/"[^"]*"|\b[AB]\b/g, (match) => ({ A: 'the input', B: 'the output' })[match] ?? match);
}

/** The Verify button. It only ever compares a run's own input and output, and waits if there is no run. */
export class Verifier {
  readonly #button = byId('verify', HTMLButtonElement);
  #run?: Run;
  #isWaiting = false;
  #comparing?: AbortController;

  constructor() {
    this.#button.onclick = () => {
      if (this.#isWaiting || this.#comparing) this.#stop();
      else if (this.#run) void this.#compare(this.#run);
      else this.#wait();
    };
  }

  /** Forgets the run and its verdict. A press that is waiting goes on waiting. */
  clear(): void {
    this.#run = undefined;
    if (!this.#isWaiting) this.#stop();
  }

  offer(run: Run): void {
    this.#run = run;
    if (this.#isWaiting) void this.#compare(run);
  }

  /** Frees the worker for something more urgent. */
  interrupt(): void {
    if (this.#comparing) this.#stop();
  }

  #stop(): void {
    this.#comparing?.abort();
    this.#finish();
    show('verdict', 'Runs both on the same inputs.');
  }

  #wait(): void {
    this.#isWaiting = true;
    this.#button.textContent = 'Stop';
    show('verdict', 'Waiting for an output to compare.');
  }

  #finish(): void {
    this.#isWaiting = false;
    this.#comparing = undefined;
    this.#button.textContent = 'Verify';
  }

  async #compare({ shaderopt, source, code, options }: Run): Promise<void> {
    this.#isWaiting = false;
    this.#comparing = new AbortController();
    const { signal } = this.#comparing;
    this.#button.textContent = 'Stop';
    show('verdict', 'Running both in an interpreter. Long loops take a while.');
    try {
      const { verdict, detail } = await shaderopt.verify(source, code, { ...options, signal });
      const [word, tone] = VERDICTS[verdict];
      showFigure('verdict', word, detail.startsWith('a library') ? 'there is no entry point to run' : nameSides(detail), tone);
    } catch (error) {
      if (signal.aborted) return;
      show('verdict', describeFailure(error));
    }
    this.#finish();
  }
}
