// Moving the browser's messages about optimized WGSL to the lines that its author wrote.

import type { SourceMap } from './types.js';

/** The fields of a `GPUCompilationMessage`. */
export interface CompilationMessage {
  message: string;
  type: string;
  lineNum: number;
  linePos: number;
  offset: number;
  length: number;
}

interface ShaderModule {
  getCompilationInfo?: () => Promise<{ messages: readonly CompilationMessage[] }>;
}

/** Makes a module's `getCompilationInfo` speak of `source`. The map is only made if there is a message to move. */
export function reportInSource<M>(module: M, source: string, code: string, makeMap: () => SourceMap | undefined): M {
  const target = module as ShaderModule;
  const getInfo = target.getCompilationInfo?.bind(module);
  if (!getInfo) return module;
  target.getCompilationInfo = async () => {
    const info = await getInfo();
    const map = info.messages.some(({ lineNum }) => lineNum > 0) ? makeMap() : undefined;
    return map ? { messages: info.messages.map((message) => moved(message, source, code, map)) } : info;
  };
  return module;
}

function moved(original: CompilationMessage, source: string, code: string, { mappings }: SourceMap): CompilationMessage {
  const { message, type } = original;
  const origin = original.lineNum > 0 ? originOf(mappings, original.lineNum - 1, original.linePos - 1) : undefined;
  if (!origin) return { message, type, lineNum: 0, linePos: 0, offset: 0, length: 0 };
  // A map does not count a byte-order mark.
  const column = origin.column + (origin.line === 0 && source.startsWith('\ufeff') ? 1 : 0);
  const offset = source.split('\n', origin.line).reduce((sum, line) => sum + line.length + 1, column);
  // Where the text has changed, only its first word is marked.
  const text = code.slice(original.offset, original.offset + original.length);
  const marked = source.startsWith(text, offset) ? text : (/^\p{ID_Continue}+|^./u.exec(source.slice(offset))?.[0] ?? '');
  return { message, type, lineNum: origin.line + 1, linePos: column + 1, offset, length: marked.length };
}

/** Finds the last segment of a map at or before a place. Lines and columns count from 0. */
function originOf(mappings: string, line: number, column: number): { line: number; column: number } | undefined {
  let origin: { line: number; column: number } | undefined;
  for (const [index, segments] of mappings.split(';', line + 1).entries()) {
    let outputColumn = 0;
    for (const segment of segments.split(',').filter(Boolean)) {
      const [step = 0, , lines = 0, columns = 0] = decode(segment);
      outputColumn += step;
      if (index === line && outputColumn > column) break;
      origin = { line: (origin?.line ?? 0) + lines, column: (origin?.column ?? 0) + columns };
    }
  }
  return origin;
}

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** Reads numbers in base 64. Each digit has five bits, and a sixth that says whether more follow. The lowest bit is the sign. */
function decode(segment: string): number[] {
  const numbers: number[] = [];
  let bits = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    bits |= (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      numbers.push(bits & 1 ? -(bits >> 1) : bits >> 1);
      bits = 0;
      shift = 0;
    }
  }
  return numbers;
}
