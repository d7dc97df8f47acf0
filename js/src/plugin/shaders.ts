// What becomes of one imported shader, whatever the bundler.

import { ShaderError, type Diagnostic, type Options, type Result, type Shaderopt } from '../index.js';
import { toMessage, type Log } from './messages.js';
import { OWN_OPTIONS, type PluginOptions } from './options.js';

export interface Request {
  file: string;
  /** Empty for a plain import. */
  query: '' | 'raw' | 'reflect' | 'wgsl';
}

/** These errors go away when other text is joined to a shader, or a placeholder in it is replaced. */
const UNDECLARED =
  /^unknown (name|function|type) '|^'\w+' is not (a texel format|an address space|an access mode) here|needs 'enable \w+;'$/;

/** This warning is the usual price of a result that can be joined, and says nothing about a shader that its author could mend. */
const KEPT_FOR_JOINING = /^not optimized: the function /;

const ENTRY_POINT = /@(vertex|fragment|compute)\b/;

export class Shaders {
  private readonly options: Options;
  /** The warnings that each file had when it was last seen. */
  private readonly said = new Map<string, Set<string>>();
  /** The names of `constants` and `expect` that no shader has had so far. */
  missing: string[];

  constructor(
    private readonly optimizer: Shaderopt,
    private readonly settings: PluginOptions,
  ) {
    this.options = optionsOf(settings);
    this.missing = [...namesOf(settings.constants), ...namesOf(settings.expect)];
    optimizer.passes(this.options); // fails now for a bad option, even if every shader is a piece
  }

  /** The value of an import: code or a reflection. It throws a `ShaderError`. */
  value(input: string | Uint8Array, request: Request, log: Log): unknown {
    if (typeof input !== 'string') return this.whole(input, request, log);
    const isReflection = request.query === 'reflect';
    if (request.query === 'raw' || (this.settings.piece && !isReflection)) return this.piece(input);
    if (isReflection) return this.whole(input, request, log);

    const piece = this.optimizer.optimize(input, { piece: true });
    const reason = this.whyAPiece(input, piece);
    if (!reason) return this.whole(input, request, log);
    if (this.settings.whole) throw new ShaderError('input', [{ ...reason, message: `not a whole shader: ${reason.message}` }]);
    this.refusePinsIn(piece.code, reason);
    this.warnOnce(log, request.file, [{ ...reason, message: `minified as a piece, and not checked or optimized: ${reason.message}` }]);
    return this.settings.minify === false ? input : piece.code;
  }

  piece(text: string): string {
    return this.settings.minify === false ? text : this.optimizer.optimize(text, { piece: true }).code;
  }

  private whole(input: string | Uint8Array, { file, query }: Request, log: Log): unknown {
    const options: Options = { ...this.options, to: query === 'wgsl' ? 'wgsl' : undefined };
    // Minified SPIR-V has no names, and a reflection would be of little use without them.
    if (typeof input !== 'string' && query === 'reflect' && !this.settings.mangle) options.minify = false;
    const { code, warnings, missing } = this.optimizer.optimize(input, options);
    this.missing = this.missing.filter((name) => missing.includes(name));
    this.warnOnce(log, file, warnings.filter(({ message }) => !KEPT_FOR_JOINING.test(message)));
    return query === 'reflect' ? this.optimizer.reflect(code) : code;
  }

  /** Says what keeps a shader from being whole. A shader that is merely wrong is whole, and so fails the build. */
  private whyAPiece(input: string, piece: Result<string>): Diagnostic | undefined {
    const errors = this.errorsOf(input);
    const undeclared = errors.find(({ message }) => UNDECLARED.test(message));
    if (undeclared) return undeclared;
    const [error] = errors;
    if (error && piece.stats.holes > 0) return { ...error, message: 'it has directives or holes' };
    if (ENTRY_POINT.test(piece.code)) return undefined;
    if (error) return { ...error, message: `it has no entry point, and ${error.message}` };
    return { type: 'warning', message: 'it has no entry point', lineNum: 0, linePos: 0, offset: 0, length: 0, source: '' };
  }

  private errorsOf(input: string): Diagnostic[] {
    try {
      this.optimizer.validate(input, { flags: ['--from=wgsl'] });
      return [];
    } catch (error) {
      if (error instanceof ShaderError && error.kind === 'input') return error.diagnostics;
      throw error;
    }
  }

  /** A piece's override would silently keep its default. */
  private refusePinsIn(piece: string, reason: Diagnostic): void {
    const pinned = namesOf(this.options.constants);
    for (const [, id, name = ''] of piece.matchAll(/(?:@id\((\d+)\w?\)\s*)?override\s+(\p{ID_Continue}+)/gu)) {
      if (pinned.includes(name) || (id !== undefined && pinned.includes(id))) {
        throw new ShaderError('input', [{ ...reason, message: `'${name}' cannot be pinned in a piece: ${reason.message}` }]);
      }
    }
  }

  /** Logs those of a file's warnings that are new. One that was mended is new again if it comes back. */
  private warnOnce(log: Log, file: string, warnings: Diagnostic[]): void {
    const said = this.said.get(file) ?? new Set();
    for (const warning of warnings) {
      if (!said.has(warning.message)) log.warn(toMessage(file, [warning]));
      said.add(warning.message);
    }
    this.said.set(file, new Set(warnings.map(({ message }) => message)));
  }
}

/** The options for a whole shader. They do not depend on the bundler's mode, so nothing first breaks after deployment. */
function optionsOf(settings: PluginOptions): Options {
  const options: Options = Object.fromEntries(Object.entries(settings).filter(([name]) => !(name in OWN_OPTIONS)));
  // Left alone, `minify` would choose size over speed.
  const level = options.level ?? (options.passes?.length || options.flags?.length ? undefined : 'speed');
  const keepNames = [settings.mangle ? [] : 'module', options.keepNames ?? []].flat();
  return { ...options, minify: options.minify ?? true, level, keepNames, skipMissing: true };
}

function namesOf(values: Options['constants'] = {}): string[] {
  return Symbol.iterator in values ? [...values.keys()].map(String) : Object.keys(values);
}
