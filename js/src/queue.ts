import type { Reply, Request } from './protocol.js';
import { Thread } from './thread.js';

/** Sends requests to a worker in turn. Aborting the one that is running replaces the worker. */
export class Queue {
  readonly #start: () => Promise<Thread>;
  readonly #closed = new AbortController();
  #thread?: Thread;
  #last: Promise<unknown> = Promise.resolve();

  constructor(module: WebAssembly.Module, script?: string | URL) {
    this.#start = () => Thread.start(module, script);
  }

  async open(): Promise<this> {
    this.#thread = await this.#start();
    return this;
  }

  send({ header, inputs }: Request, signal?: AbortSignal): Promise<Reply> {
    // Copies are transferred, so that the caller keeps its own buffers and may change them at once.
    const copies = inputs.map((input) => (typeof input === 'string' ? input : new Uint8Array(input)));
    const buffers = copies.flatMap((copy) => (typeof copy === 'string' ? [] : [copy.buffer]));
    let running: Thread | undefined;
    const turn = this.#last.then(async () => {
      this.#closed.signal.throwIfAborted();
      signal?.throwIfAborted();
      const thread = (this.#thread ??= await this.#start());
      try {
        this.#closed.signal.throwIfAborted();
        signal?.throwIfAborted();
        running = thread;
        return await thread.send({ header, inputs: copies }, buffers);
      } catch (error) {
        thread.stop(error);
        this.#thread = undefined;
        throw error;
      } finally {
        running = undefined;
      }
    });
    this.#last = turn.catch(() => undefined);
    return signal ? untilAborted(turn, signal, () => running?.stop(signal.reason)) : turn;
  }

  close(): void {
    this.#closed.abort(new Error("shaderopt's worker is closed"));
    this.#thread?.stop(this.#closed.signal.reason);
  }
}

/** Settles as work does, or as soon as signal aborts. */
async function untilAborted<T>(work: Promise<T>, signal: AbortSignal, onAbort: () => void): Promise<T> {
  signal.throwIfAborted();
  let abort!: () => void;
  const aborted = new Promise<void>((resolve) => { abort = resolve; });
  signal.addEventListener('abort', abort);
  try {
    return await Promise.race([work, aborted.then(() => { onAbort(); throw signal.reason; })]);
  } finally {
    signal.removeEventListener('abort', abort);
  }
}
