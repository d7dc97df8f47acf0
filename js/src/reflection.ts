/** What a program must know to use a shader. Types are spelt as in WGSL, whatever the shader's language. */
export interface Reflection {
  entryPoints: EntryPoint[];
  bindings: Resource[];
  /** Or WGSL's immediates. */
  pushConstants: Member[];
  /** Overrides and specialization constants. */
  constants: Constant[];
}

export interface EntryPoint {
  name: string;
  /** Such as `'vertex'`, `'fragment'` or `'compute'`. */
  stage: string;
  /** With constants at their defaults. A number that cannot be known is 0. */
  workgroupSize?: [number, number, number];
  /** Present if the size can be set: each number's constant or expression, or `''` for a fixed one. */
  workgroupSizeFrom?: [string, string, string];
  inputs: StageVariable[];
  outputs: StageVariable[];
  /** Those that it uses, as indexes into the reflection's `bindings`. */
  bindings: number[];
}

export interface StageVariable {
  name: string;
  type: string;
  location?: number;
  component?: number;
  blendSource?: number;
  builtin?: string;
  interpolation?: 'flat' | 'linear';
}

export interface Resource extends Layout {
  group: number;
  binding: number;
  name: string;
  kind: 'uniform' | 'storage' | 'sampler' | 'texture' | 'storage-texture' | 'combined-sampler' | 'input-attachment' | 'acceleration-structure' | 'other';
  access?: 'read' | 'write' | 'read_write';
  /** Of an array of resources; 0 if it is not fixed. */
  count: number;
}

/** A type and, in a buffer, its place in bytes. */
export interface Layout {
  type: string;
  /** An array of unknown length counts one element. */
  size?: number;
  arrayStride?: number;
  matrixStride?: number;
  rowMajor?: boolean;
  /** Of a structure, or of an array's elements. */
  members?: Member[];
}

export interface Member extends Layout {
  name: string;
  offset: number;
}

export interface Constant {
  name: string;
  id?: number;
  type: string;
  /** A number, `'true'` or `'false'`. Absent if there is none, or if it depends on other constants. */
  default?: string;
}
