export type { ReduceOptions } from './reduce.js';
export type * from './reflection.js';

/** SPIR-V's words or bytes. */
export type Binary = Uint32Array | Uint8Array | ArrayBuffer;

/** WGSL or SPIR-V assembly as a string, or a SPIR-V binary. */
export type Input = string | Binary;

export type Language = 'wgsl' | 'spirv' | 'spvasm';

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

/** Each operation reads the options that concern it. */
export interface Options<To extends Language | undefined = Language | undefined> {
  /** What to optimize for. The default is `'size'` with `minify`, `'none'` with `passes`, and otherwise `'speed'`. */
  level?: 'speed' | 'size' | 'none';
  /** Passes to run after the level, in order, each as `'name'` or `'name=argument'`. */
  passes?: readonly string[];
  /** The output's language. The default is the input's. */
  to?: To;
  /** Optimize for size, strip debug information, and for WGSL write the shortest text. */
  minify?: boolean;
  /** Drop names and line information. */
  stripDebug?: boolean;
  /** Allow the float rewrites that Vulkan and WGSL allow. */
  fastMath?: boolean;
  /** Take SPIR-V's word that distinct buffers overlap only if they are decorated Aliased. */
  assumeNoAlias?: boolean;
  /** Pins overrides and specialization constants, by name or id. */
  constants?: Readonly<Record<string, number | bigint | boolean>>;
  /** Keep only this entry point. */
  entryPoint?: string;
  /** WGSL names that `minify` keeps. `'interface'` stands for all bindings, structures and members. */
  keepNames?: 'interface' | readonly string[];
  /** Flip the position's Y when translating. */
  flipY?: boolean;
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

/** A message about a shader, in the shape of WebGPU's `GPUCompilationMessage`. */
export interface Diagnostic {
  type: 'error' | 'warning' | 'info';
  message: string;
  /** From 1; 0 in a binary or if the message has no place. */
  lineNum: number;
  linePos: number;
  /** In UTF-16 units for text, and in words for a binary. */
  offset: number;
  length: number;
  /** The text of the line. */
  source: string;
}

export interface Result<C = string | Uint32Array<ArrayBuffer>> {
  code: C;
  language: Language;
  stats: Stats;
  /** What was done to each loop, or why not. */
  remarks: Remark[];
  warnings: Diagnostic[];
  /** The WGSL names that changed. A member's old name is `'Structure.member'`. */
  renames: { from: string; to: string }[];
  /** The resources that a translation had to bind elsewhere. */
  movedBindings: MovedBinding[];
  /** An entry for each pass, under `printAll` or `timeReport`. */
  trace: { pass: string; nanoseconds: number; text: string }[];
}

export interface Stats {
  inputBytes: number;
  outputBytes: number;
  /** Functions that could not be structured and were carried through unchanged. */
  fallbacks: number;
  /** `minify` kept the input's own tokens, because they were shorter than the optimized text. */
  tokensOnly: boolean;
}

export interface Remark {
  pass: string;
  function: string;
  loop: number;
  /** In the source; 0 if unknown. */
  line: number;
  applied: boolean;
  message: string;
}

export interface Binding {
  group: number;
  binding: number;
}

export interface MovedBinding {
  name: string;
  kind: 'sampler' | 'push-constant' | 'resource';
  /** Null for push constants. */
  from: Binding | null;
  to: Binding;
}

export interface Loop {
  /** What remarks and the flag `--only-loop` call it. */
  id: number;
  function: string;
  /** In the source; 0 if unknown. */
  line: number;
  /** 1 for an outermost loop. */
  depth: number;
  parent: number | null;
  children: number[];
  /** The ids of its blocks in SPIR-V, with 0 for one that it lacks. Null for WGSL. */
  blocks: { preheader: number; header: number; latch: number; continue: number; merge: number } | null;
  exits: number;
  /** It surely ends, and so do the loops inside it. */
  ends: boolean;
  /** Null unless it is a constant. */
  tripCount: number | null;
  maxTripCount: number | null;
  /** The count, or with several exits a bound, where it is known only at run time. */
  tripFormula: string;
  /** A step that does not add starts with its operator: `'* 2'`. */
  inductions: { name: string; start: string; step: string; range: [number, number] | null }[];
  /** Accesses that may touch the same memory on different trips. */
  dependences: { from: string; to: string; distance: number | null }[];
  effects: string[];
  instructions: number;
  /** The most values that are live at once. */
  registers: number;
}

export interface Comparison {
  verdict: 'same' | 'different' | 'skipped';
  /** The first difference, or why nothing could be compared, or how much was. */
  detail: string;
  /** The instructions that each shader executed on the same inputs. */
  steps: [number, number];
  /** The first values of each input on which the shaders differ. */
  inputs: string[];
}

export interface Pass {
  name: string;
  /** Empty if it takes none, and in brackets if it is optional. */
  argument: string;
  description: string;
  /** For a flag of spirv-opt: the pass that does its work, or why it is not supported. */
  coveredBy: string;
  refusal: string;
}
