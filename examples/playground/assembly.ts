// SPIR-V is shown and edited as assembly text.

const HEADER_WORDS = 5;
const OP_LOOP_MERGE = 246;
const OP_LABEL = 248;

/** Strings and comments are matched so that what is inside them is not. With debug information, a string holds the whole GLSL source. */
const MERGE_OR_SKIPPED = /"[^"\\]*(?:\\[^][^"\\]*)*"|;.*|\bOpLoopMerge\b|\n/g;

export function isAssembly(shader: string): boolean {
  return /^\s*(;.*\n\s*)*(%|Op[A-Z])/.test(shader);
}

export function isBinary(bytes: Uint8Array): boolean {
  return ['3,2,35,7', '7,35,2,3'].includes(bytes.subarray(0, 4).join());
}

/**
 * The line of each loop's OpLoopMerge in the text, by the id of the loop's header in the binary that the text assembles to.
 * The two number their ids differently, but have their loops in the same order.
 */
export function findLoopLines(text: string, words: Uint32Array): Map<number, number> {
  const lines: number[] = [];
  let line = 1;
  for (const [match] of text.matchAll(MERGE_OR_SKIPPED)) {
    if (match === 'OpLoopMerge') lines.push(line);
    else line += match.split('\n').length - 1;
  }

  const headers: number[] = [];
  let label = 0;
  for (let at = HEADER_WORDS; at < words.length;) {
    const first = words[at] ?? 0;
    if ((first & 0xffff) === OP_LABEL) label = words[at + 1] ?? 0;
    if ((first & 0xffff) === OP_LOOP_MERGE) headers.push(label);
    at += Math.max(first >>> 16, 1);
  }
  return new Map(headers.map((header, i) => [header, lines[i] ?? 0]));
}
