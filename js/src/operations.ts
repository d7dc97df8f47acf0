import { ShaderError } from './error.js';
import { toFlags } from './flags.js';
import { decoder, encoder, type Reply, type Request } from './protocol.js';
import type { Binary, Comparison, Diagnostic, EntryPointCost, Input, Linked, Loop, Options, Pass, Reflection, Result } from './types.js';

/** A request, and how to read its reply. The same calls serve this thread and a worker. */
export interface Call<T> {
  request: Request;
  read: (reply: Reply) => T;
}

function toPart(input: Input): string | Uint8Array {
  if (typeof input === 'string') return input;
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (Object.prototype.toString.call(input) === '[object ArrayBuffer]') return new Uint8Array(input);
  throw new TypeError('a shader must be a string, a Uint32Array, a Uint8Array or an ArrayBuffer');
}

/** One unit past the module's limit is enough for it to refuse an input. */
const MAX_SENT = (64 << 20) + 4;

export function call<T>(name: string, shaders: Input[], options: Options, read: (json: never, reply: Reply) => T): Call<T> {
  const inputs = shaders.map(toPart).map((part) => (part.length > MAX_SENT ? part.slice(0, MAX_SENT) : part));
  const binary = shaders.every((shader) => typeof shader !== 'string');
  return {
    request: { header: [name, ...(binary ? ['--from=spv'] : []), ...toFlags(options)].join('\0'), inputs },
    read: reader(read, (diagnostics) => (binary ? diagnostics.map(adviseOnBytes) : locate(diagnostics, shaders[0]))),
  };
}

/** Bytes that are not SPIR-V are most often a text file that was read without an encoding. */
function adviseOnBytes(diagnostic: Diagnostic): Diagnostic {
  if (!diagnostic.message.endsWith('magic number')) return diagnostic;
  return { ...diagnostic, message: `${diagnostic.message}; WGSL and assembly must be strings` };
}

/** Makes one input of a pipeline's shaders. Each follows its length in bytes. */
function pack(shaders: readonly Input[]): Uint8Array {
  if (!Array.isArray(shaders)) throw new TypeError('a pipeline must be an array of shaders');
  const parts = shaders.map(toPart).map((part) => (typeof part === 'string' ? encoder.encode(part) : part));
  const packed = new Uint8Array(parts.reduce((sum, part) => sum + 4 + part.length, 0));
  let at = 0;
  for (const part of parts) {
    new DataView(packed.buffer).setUint32(at, part.length, true);
    packed.set(part, at + 4);
    at += 4 + part.length;
  }
  return packed.subarray(0, MAX_SENT);
}

/** A call on whole pipelines. Its diagnostics are about the shaders of the first. */
function pipelineCall<T>(name: string, pipelines: (readonly Input[])[], options: Options, read: (json: never, reply: Reply) => T): Call<T> {
  const inputs = pipelines.map(pack);
  return {
    request: { header: [name, ...toFlags(options)].join('\0'), inputs },
    read: reader(read, (diagnostics) => locateAmong(diagnostics, pipelines[0] ?? [])),
  };
}

function reader<T>(read: (json: never, reply: Reply) => T, place: (diagnostics: Diagnostic[]) => Diagnostic[]): Call<T>['read'] {
  return (reply) => {
    const json: unknown = JSON.parse(reply.json);
    if (reply.ok) return read(json as never, reply);
    const { kind, diagnostics } = json as ShaderError;
    throw new ShaderError(kind, place(diagnostics));
  };
}

function locateAmong(diagnostics: Diagnostic[], shaders: readonly Input[]): Diagnostic[] {
  return diagnostics.flatMap((d) => locate([d], shaders[(d.shader ?? 0) - 1]));
}

/** The reply has the one module, or else the code of each stage in turn. */
function readLinked(linked: Linked, reply: Reply, shaders: readonly Input[]): Linked {
  if ((linked.language as string) === 'spv') linked.language = 'spirv';
  let at = 0;
  for (const stage of linked.stages) {
    stage.code = toCode({ ...reply, code: reply.code.slice(at, at + stage.bytes) }, linked.language === 'spirv');
    at += stage.bytes;
  }
  linked.code = decoder.decode(reply.code.subarray(at));
  linked.warnings = locateAmong(linked.warnings, shaders);
  return linked;
}

/** Turns Go's offsets, in bytes after any byte-order mark, into JavaScript's. */
function locate(diagnostics: Diagnostic[], source: Input | undefined): Diagnostic[] {
  if (typeof source !== 'string' || diagnostics.length === 0) return diagnostics;
  const mark = source.startsWith('\ufeff') ? 1 : 0;
  const bytes = encoder.encode(source.slice(mark));
  const units = (start: number, length: number) => decoder.decode(bytes.subarray(start, start + length)).length;
  return diagnostics.map((d) => (d.lineNum > 0 ? { ...d, offset: mark + units(0, d.offset), length: units(d.offset, d.length) } : d));
}

export function toCode({ code }: Reply, binary: boolean): Result['code'] {
  return binary ? new Uint32Array(code.buffer, code.byteOffset, code.length / 4) : decoder.decode(code);
}

/** Every operation that is one request. Each takes its shaders, and then options. */
export const OPERATIONS = {
  optimize: (input: Input, options: Options = {}) =>
    call('optimize', [input], options, (result: Result, reply) => {
      if ((result.language as string) === 'spv') result.language = 'spirv';
      result.code = toCode(reply, result.language === 'spirv');
      result.warnings = locate(result.warnings, input);
      return result;
    }),
  link: (stages: readonly Input[], options: Options = {}) =>
    pipelineCall('link', [stages], options, (linked: Linked, reply) => readLinked(linked, reply, stages)),
  validate: (input: Input, options: Options = {}) => call('validate', [input], options, (warnings: Diagnostic[]) => locate(warnings, input)),
  reflect: (input: Input, options: Options = {}) => call('reflect', [input], options, (reflection: Reflection) => reflection),
  loops: (input: Input, options: Options = {}) => call('loops', [input], options, (loops: Loop[]) => loops),
  cost: (input: Input, options: Options = {}) => call('cost', [input], options, (costs: EntryPointCost[]) => costs),
  verify: (a: Input, b: Input, options: Options = {}) => call('verify', [a, b], options, (comparison: Comparison) => comparison),
  verifyPipelines: (a: readonly Input[], b: readonly Input[], options: Options = {}) =>
    pipelineCall('verify-pipelines', [a, b], options, (comparison: Comparison) => comparison),
  assemble: (text: string, options: Options = {}) => call('assemble', [text], options, (_, reply) => toCode(reply, true)),
  disassemble: (binary: Binary, options: Options = {}) => call('disassemble', [binary], options, (_, reply) => toCode(reply, false)),
  passes: (options: Options = {}) => call('passes', [], options, (passes: Pass[]) => passes),
};

/** Makes a method for each operation. */
export function methods(perform: (prepare: (...args: unknown[]) => Call<unknown>, args: unknown[]) => unknown): object {
  const operations = Object.entries(OPERATIONS) as [string, (...args: unknown[]) => Call<unknown>][];
  return Object.fromEntries(operations.map(([name, prepare]) => [name, (...args: unknown[]) => perform(prepare, args)]));
}
