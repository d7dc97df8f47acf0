import { methods } from './operations.js';
import { connect, type Instantiate } from './protocol.js';
import type { Code, Input, Language, Options, Pass, Result } from './types.js';

type Answer<T, Async extends boolean> = Async extends true ? Promise<T> : T;

/** The operations, answered at once or by a promise. Each throws a `ShaderError` for bad input. */
export interface Operations<Async extends boolean, Extra> {
  /** Optimizes, minifies or translates a shader. */
  optimize<I extends Input, To extends Language | undefined = undefined>(input: I, options?: Options<To> & Extra): Answer<Result<Code<I, To>>, Async>;
  /** Lists what the option `passes` takes. */
  passes(): Answer<Pass[], Async>;
}

/** A loaded module. Its methods need no `this`. */
export type Shaderopt = Operations<false, unknown>;

export function createShaderopt(module: WebAssembly.Module, instantiate: Instantiate): Shaderopt {
  const send = connect(module, instantiate);
  return methods((prepare, args) => {
    const call = prepare(...args);
    return call.read(send(call.request));
  }) as Shaderopt;
}
