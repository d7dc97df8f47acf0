import type { Operations } from './api.js';
import { compileReactor } from './compile.js';
import { checkOptions, isObject } from './expected.js';
import { OPTIONS } from './flags.js';
import { methods } from './operations.js';
import { Queue } from './queue.js';
import { reducer } from './reduce.js';
import type { LoadOptions } from './types.js';

export { ShaderError } from './error.js';
export type * from './types.js';

export interface WorkerLoadOptions extends LoadOptions {
  /** The URL of `shaderopt/worker-main`, for bundlers that do not find workers by themselves. */
  worker?: string | URL;
}

export interface Abortable {
  /** Aborting rejects the call with the signal's reason, and stops its work. Other calls go on. */
  signal?: AbortSignal;
}

/** The operations, run in turn off the main thread. */
export interface ShaderoptWorker extends Operations<true, Abortable> {
  /** Ends the worker, and rejects the calls that have not finished. */
  close(): void;
}

const CALL_OPTIONS = {
  ...OPTIONS,
  signal: { words: 'an AbortSignal', accepts: (value: unknown) => isObject(value) && 'aborted' in value },
};

/** Starts a worker with the WebAssembly module. */
export async function load(options: WorkerLoadOptions = {}): Promise<ShaderoptWorker> {
  const queue = await new Queue(await compileReactor(options), options.worker).open();
  const operations = methods(async (prepare, args) => {
    const shaders = prepare.length; // the parameters before the options, which have a default
    const options = (args[shaders] ?? {}) as Abortable;
    checkOptions(options, CALL_OPTIONS);
    const { signal, ...rest } = options;
    const call = prepare(...Array.from({ length: shaders }, (_, i) => args[i]), rest);
    return call.read(await queue.send(call.request, signal));
  }) as Operations<true, Abortable>;
  const reduce = reducer(async (call, signal) => call.read(await queue.send(call.request, signal)));
  return { ...operations, reduce, close: () => { queue.close(); } };
}
