import { BOOLEAN, check, FUNCTION, STRINGS } from './expected.js';
import { call, toCode, type Call } from './operations.js';
import { encoder } from './protocol.js';
import type { Awaitable, Code, Input, Options } from './types.js';

export interface ReduceOptions extends Pick<Options, 'targetEnv' | 'flags'> {
  /** Also try candidates with loops that might not end. They can hang a GPU. */
  allowNontermination?: boolean;
  /** Aborting rejects the call with the signal's reason. The last interesting candidate is then the best. */
  signal?: AbortSignal;
}

/** Every candidate is valid, and has the input's form. The first is the input. */
export type Reduce = <I extends Input>(
  input: I,
  interesting: (candidate: Code<I, undefined>) => Awaitable<boolean>,
  options?: ReduceOptions,
) => Promise<Code<I, undefined>>;

/** Makes the method. Each request has the input and all verdicts so far, so any instance can answer it. */
export function reducer(perform: <T>(call: Call<T>, signal?: AbortSignal) => Awaitable<T>): Reduce {
  return async (input, interesting, { allowNontermination = false, signal, flags = [], ...options } = {}) => {
    check('the predicate', interesting, FUNCTION);
    check('allowNontermination', allowNontermination, BOOLEAN);
    check('flags', flags, STRINGS);
    const { request, read } = call('reduce', [input], { ...options, flags: allowNontermination ? [...flags, '--allow-nontermination'] : flags },
      (done: boolean, reply) => ({ done, code: toCode(reply, typeof input !== 'string') as Code<typeof input, undefined> }));
    const shader = request.inputs.map((part) => (typeof part === 'string' ? encoder.encode(part) : Uint8Array.from(part)));
    const verdicts: number[] = [];
    for (;;) {
      signal?.throwIfAborted();
      const { done, code } = await perform({ request: { ...request, inputs: [...shader, Uint8Array.from(verdicts)] }, read }, signal);
      if (done) return code;
      verdicts.push(await interesting(code) ? 1 : 0);
    }
  };
}
