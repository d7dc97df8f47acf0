import type { Diagnostic } from '../types.js';

/** A message in the shape that Rollup and Vite show. */
export interface Message {
  message: string;
  id: string;
  loc?: { file: string; line: number; column: number };
  frame?: string;
}

export interface Log {
  warn(message: Message): void;
  /** Some bundlers throw from this, and others go on. */
  error(message: Message): void;
}

/** One message for all of a file's diagnostics. It is placed at the first, and lists the others. */
export function toMessage(file: string, [first, ...others]: Diagnostic[]): Message {
  if (!first) return { message: 'unknown error', id: file };
  const message = [first.message, ...others.map((d) => `${file}:${d.lineNum}:${d.linePos}: ${d.message}`)].join('\n');
  if (first.lineNum === 0) return { message: first.length > 0 ? `word ${first.offset}: ${message}` : message, id: file };
  return { message, id: file, loc: { file, line: first.lineNum, column: first.linePos - 1 }, frame: frameOf(first) };
}

function frameOf({ lineNum, linePos, length, source }: Diagnostic): string {
  const gutter = `${lineNum} | `;
  const marks = '^'.repeat(Math.max(Math.min(length, source.length - linePos + 1), 1));
  return `${gutter}${source.replaceAll('\t', ' ')}\n${' '.repeat(gutter.length + linePos - 1)}${marks}`;
}

/** A log for a bundler that shows only a message's text, as webpack does. */
export function withPlaceInText(log: Log): Log {
  const flatten = ({ message, id, loc, frame = '' }: Message): Message => ({
    id,
    message: loc ? `${id}:${loc.line}:${loc.column + 1}: ${message}\n${frame}` : `${id}: ${message}`,
  });
  return {
    warn(message) {
      log.warn(flatten(message));
    },
    error(message) {
      log.error(flatten(message));
    },
  };
}
