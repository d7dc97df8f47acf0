export type { ReduceOptions } from './reduce.js';
export type * from './results.js';

/** SPIR-V's words or bytes. */
export type Binary = Uint32Array | Uint8Array | ArrayBuffer;

/** WGSL or SPIR-V assembly as a string, or a SPIR-V binary. */
export type Input = string | Binary;

export type Language = 'wgsl' | 'spirv' | 'spvasm';

/** The formats of storage textures. */
export type TexelFormat =
  | `${'r' | 'rg' | 'rgba'}${`${8 | 16}${'unorm' | 'snorm'}` | `${8 | 16 | 32}${'uint' | 'sint'}` | `${16 | 32}float`}`
  | 'rgb10a2unorm' | 'rgb10a2uint' | 'rg11b10ufloat' | 'bgra8unorm';

/** The formats in which vertex attributes need no conversion. */
export type VertexFormat = `${'float' | 'uint' | 'sint'}32${'' | 'x2' | 'x3' | 'x4'}` | `float16${'' | 'x2' | 'x4'}`;

/** What `requestDevice` takes, if the program has WebGPU's types. */
type DeviceDescriptor =
  typeof globalThis extends { GPUAdapter: { prototype: { requestDevice(descriptor?: infer Descriptor): unknown } } } ? Descriptor : unknown;

/** An optional feature of WebGPU. It is the program's own `GPUFeatureName`, since each release of those types knows other names. */
export type Feature = NonNullable<DeviceDescriptor> extends { requiredFeatures?: Iterable<infer Name extends string> } ? Name : string;

/** The output for an input and the option `to`: words for SPIR-V, and otherwise text. */
export type Code<I extends Input, To extends Language | undefined> =
  To extends 'spirv' ? Uint32Array<ArrayBuffer> : To extends Language ? string : I extends string ? string : Uint32Array<ArrayBuffer>;

export type WasmSource = Awaitable<string | URL | Response | ArrayBuffer | ArrayBufferView | WebAssembly.Module>;

export type Awaitable<T> = T | PromiseLike<T>;

export interface LoadOptions {
  /** The WebAssembly module, or where to fetch it. By default it is found beside this package's scripts. */
  wasm?: WasmSource;
  /** Load the larger module that can also verify and reduce. It is the default where modules come from disk, as in Node. */
  full?: boolean;
}

/** A scalar, or the scalars of a vector, matrix, array or structure in order. */
export type Value = number | bigint | boolean | ArrayLike<Value>;

/** Values by name, or for overrides and specialization constants also by id. */
export type Values = Readonly<Record<string, Value>> | ReadonlyMap<string | number, Value>;

/** Each operation reads the options that concern it. */
export interface Options<To extends Language | undefined = Language | undefined> {
  /** What to optimize for. The default is `'size'` with `minify`, `'none'` with `passes`, and otherwise `'speed'`. */
  level?: 'speed' | 'size' | 'none';
  /** Passes to run after the level, in order, each as `'name'` or `'name=argument'`. */
  passes?: readonly string[];
  /** Passes that the level leaves out, such as `'loop-unroll'`. */
  disable?: readonly string[];
  /** The output's language. The default is the input's. */
  to?: To;
  /** Optimize for size, strip debug information, and for WGSL write the shortest text. */
  minify?: boolean;
  /** Take WGSL that is not whole, and only drop its comments and spaces and rename its locals. */
  piece?: boolean;
  /** Also return a `sourceMap`, which leads from WGSL output to its input. */
  sourceMap?: boolean;
  /** Drop names and line information. */
  stripDebug?: boolean;
  /** Allow the float rewrites that Vulkan and WGSL allow. */
  fastMath?: boolean;
  /** Take SPIR-V's word that distinct buffers overlap only if they are decorated Aliased. */
  assumeNoAlias?: boolean;
  /** Pins overrides and specialization constants, by name or id, and members of uniforms, such as `'params.size'`. */
  constants?: Values;
  /** Specializes on members of uniforms behind a test of their values, so that the result is right for any others too. */
  expect?: Values;
  /** List the names of `constants` and `expect` that the shader lacks in `missing`, rather than throwing. */
  skipMissing?: boolean;
  /** Keep only this entry point. */
  entryPoint?: string;
  /**
   * WGSL names that `minify` keeps. `'interface'` stands for all bindings, structures and members.
   * `'module'` keeps every module-scope declaration and adds none, so that the result can be joined to other WGSL.
   */
  keepNames?: 'interface' | 'module' | readonly string[];
  /** Flip the position's Y when translating. */
  flipY?: boolean;
  /** Formats for a translation's storage images and texel buffers that have none: by name, by `'SET:BINDING'`, or by `'*'` for all others. */
  imageFormats?: Readonly<Record<string, TexelFormat>>;
  /** Make `link` write WGSL as a module for each stage. */
  separateStages?: boolean;
  /** Keep SPIR-V's unused bindings. WGSL's are always kept. */
  preserveBindings?: boolean;
  /** Keep SPIR-V's unused stage inputs and outputs. */
  preserveInterface?: boolean;
  /** Keep unused specialization constants. */
  preserveSpecConstants?: boolean;
  /** The environment whose rules SPIR-V must keep, such as `'vulkan1.2'`. */
  targetEnv?: string;
  /** Trust that SPIR-V input is valid. */
  skipValidation?: boolean;
  /** Estimate what the input and the result cost on a GPU, in `costs`. */
  cost?: boolean;
  /** Run the result beside the input, and throw if they differ. Needs the full module. */
  verify?: boolean;
  /** When comparing, floats must match bit for bit. */
  exact?: boolean;
  /** Record the program after each pass in `trace`. */
  printAll?: boolean;
  /** Record the time of each pass in `trace`. */
  timeReport?: boolean;
  /** Any other flags, as on the command line: `['--scalar-block-layout']`. */
  flags?: readonly string[];
}
