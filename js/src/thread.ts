import { importNode } from './compile.js';
import type { Reply, Request } from './protocol.js';

/** A worker that runs worker-main.js, in a browser, Deno or Node. It has one request at a time. */
export class Thread {
  #waiting?: { resolve: (reply: Reply) => void; reject: (reason: unknown) => void };
  #post!: (message: unknown, transfer: ArrayBuffer[]) => void;
  #terminate!: () => void;
  /** In Node, an idle worker must not keep the process alive. */
  #hold?: (busy: boolean) => void;

  static async start(module: WebAssembly.Module, script?: string | URL): Promise<Thread> {
    const thread = new Thread();
    // In Node, programs built with Emscripten make Node's own class of workers a global.
    if ('Worker' in globalThis && 'addEventListener' in Worker.prototype) thread.#startWeb(script);
    else await thread.#startNode(script);
    try {
      await thread.send(module, []);
    } catch (error) {
      thread.stop(error);
      throw error;
    }
    return thread;
  }

  #startWeb(script?: string | URL): void {
    // Bundlers recognise only this exact form.
    const worker = script ? new Worker(script, { type: 'module' }) : new Worker(new URL('./worker-main.js', import.meta.url), { type: 'module' });
    worker.onmessage = (event: MessageEvent<Reply>) => this.#waiting?.resolve(event.data);
    worker.onerror = (event) => {
      event.preventDefault();
      const cause = event.message || `${String(script ?? 'worker-main.js')} did not load. Use load({ worker }) to say where it is.`;
      this.#waiting?.reject(new Error(`shaderopt's worker failed: ${cause}`));
    };
    this.#post = (message, transfer) => { worker.postMessage(message, transfer); };
    this.#terminate = () => { worker.terminate(); };
  }

  async #startNode(script?: string | URL): Promise<void> {
    const threads = await importNode<typeof import('node:worker_threads')>('worker_threads');
    script ??= new URL(/* webpackIgnore: true */ /* @vite-ignore */ './worker-main.js', import.meta.url);
    const worker = new threads.Worker(script, { execArgv: [] });
    worker.on('message', (reply: Reply) => this.#waiting?.resolve(reply)).on('error', (error) => this.#waiting?.reject(error));
    this.#post = (message, transfer) => { worker.postMessage(message, transfer); };
    this.#terminate = () => void worker.terminate();
    this.#hold = (busy) => { worker[busy ? 'ref' : 'unref'](); };
  }

  async send(message: WebAssembly.Module | Request, transfer: ArrayBuffer[]): Promise<Reply> {
    this.#hold?.(true);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject };
        this.#post(message, transfer);
      });
    } finally {
      this.#hold?.(false);
    }
  }

  stop(reason: unknown): void {
    this.#waiting?.reject(reason);
    this.#terminate();
  }
}
