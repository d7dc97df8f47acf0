import { methods } from './operations.js';
import { connect, type Instantiate } from './protocol.js';
import { reducer, type Reduce } from './reduce.js';
import type { Binary, Code, Comparison, EntryPointCost, Diagnostic, Input, Language, Linked, Loop, Options, Pass, Reflection, Result } from './types.js';

type Answer<T, Async extends boolean> = Async extends true ? Promise<T> : T;

/** The operations, answered at once or by a promise. Each throws a `ShaderError` for bad input. */
export interface Operations<Async extends boolean, Extra> {
  /** Optimizes, minifies or translates a shader. */
  optimize<I extends Input, To extends Language | undefined = undefined>(input: I, options?: Options<To> & Extra): Answer<Result<Code<I, To>>, Async>;
  /** Optimizes a pipeline's stages together: into one WGSL module, or into code for each stage. */
  link<I extends Input, To extends Language | undefined = undefined>(
    stages: readonly I[], options?: Options<To> & Extra): Answer<Linked<Code<I, To>>, Async>;
  /** Checks SPIR-V as spirv-val does, or WGSL as a browser does. It throws for an invalid shader, and otherwise returns its warnings. */
  validate(input: Input, options?: Options & Extra): Answer<Diagnostic[], Async>;
  /** Describes a shader's entry points, bindings, layouts and constants. */
  reflect(input: Input, options?: Options & Extra): Answer<Reflection, Async>;
  /** Lists a shader's loops, outer before inner, in program order. */
  loops(input: Input, options?: Options & Extra): Answer<Loop[], Async>;
  /** Estimates what each entry point costs on a GPU, and finds its dearest lines. */
  cost(input: Input, options?: Options & Extra): Answer<EntryPointCost[], Async>;
  /** Runs two shaders on the same inputs, and says whether `b` can replace `a`. Needs the full module. */
  verify(a: Input, b: Input, options?: Options & Extra): Answer<Comparison, Async>;
  /** Runs two pipelines from vertex inputs to colours, and says whether `b` can replace `a`. Needs the full module. */
  verifyPipelines(a: readonly Input[], b: readonly Input[], options?: Options & Extra): Answer<Comparison, Async>;
  /** Shrinks a shader while a predicate, which may be async, holds for it. Needs the full module. */
  reduce: Reduce;
  /** Turns SPIR-V assembly into words, instruction for instruction. */
  assemble(text: string, options?: Options & Extra): Answer<Uint32Array<ArrayBuffer>, Async>;
  /** Turns SPIR-V into assembly, instruction for instruction. */
  disassemble(binary: Binary, options?: Options & Extra): Answer<string, Async>;
  /** Lists what the option `passes` takes. */
  passes(options?: Options & Extra): Answer<Pass[], Async>;
}

/** A loaded module. Its methods need no `this`. */
export type Shaderopt = Operations<false, unknown>;

export function createShaderopt(module: WebAssembly.Module, instantiate: Instantiate): Shaderopt {
  const send = connect(module, instantiate);
  const operations = methods((prepare, args) => {
    const call = prepare(...args);
    return call.read(send(call.request));
  }) as Shaderopt;
  return { ...operations, reduce: reducer((call) => call.read(send(call.request))) };
}
