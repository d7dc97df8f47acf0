import { readFile } from 'node:fs/promises';
import { load, ShaderError, type Diagnostic, type Options, type Result, type Shaderopt } from './index.js';

export interface PluginOptions extends Omit<Options, 'to'> {
  /** The default is true in a production build, and false otherwise. */
  minify?: boolean;
}

interface Location {
  file: string;
  line: number;
  column: number;
}

/** What Vite shows in its overlay and its log. */
interface Message {
  message: string;
  id: string;
  loc?: Location;
  frame?: string;
}

/** The parts of Vite's plugin interface that are used, so that the package needs no particular Vite. */
export interface Plugin {
  name: string;
  enforce: 'pre';
  configResolved(config: { isProduction: boolean }): void;
  load(this: PluginContext, id: string): Promise<{ code: string; moduleType: 'js'; map: { mappings: '' } } | undefined>;
}

interface PluginContext {
  addWatchFile(file: string): void;
  warn(message: Message): void;
  error(message: Message): never;
}

/** An import's file and query. Vite's own queries, such as ?raw and ?url, are left to it. */
const SHADER = /^([^\0?]+\.(wgsl|spv))(?:\?(?:import&?)?(reflect|wgsl)?=?(?:&import)?)?$/i;

/**
 * Checks and optimizes imported shaders. The default export of a `.wgsl` file is a string, and of a `.spv`
 * file a `Uint32Array`. `?wgsl` translates SPIR-V, and `?reflect` gives the optimized shader's reflection.
 */
export default function shaderopt(options: PluginOptions = {}): Plugin {
  let loading: Promise<Shaderopt> | undefined;
  let production = false;
  return {
    name: 'shaderopt',
    enforce: 'pre',
    configResolved(config) {
      production = config.isProduction;
    },
    async load(id) {
      const [, file, extension, query] = SHADER.exec(id) ?? [];
      if (!file) return undefined;
      this.addWatchFile(file);
      const input = extension?.toLowerCase() === 'spv' ? await readFile(file) : await readFile(file, 'utf8');
      const optimizer = await (loading ??= load());
      try {
        const result = optimizer.optimize(input, { minify: production, ...options, to: query === 'wgsl' ? 'wgsl' : undefined });
        for (const warning of result.warnings) this.warn(toMessage(file, warning));
        const value = query === 'reflect' ? literal(optimizer.reflect(result.code)) : codeLiteral(result.code);
        return { code: `export default ${value};\n`, moduleType: 'js', map: { mappings: '' } };
      } catch (error) {
        const first = error instanceof ShaderError && error.diagnostics[0];
        if (!first) throw error;
        this.error(toMessage(file, first.lineNum > 0 ? first : { ...first, message: error.message }));
      }
    },
  };
}

function codeLiteral(code: Result['code']): string {
  return typeof code === 'string' ? literal(code) : `/* @__PURE__ */ new Uint32Array([${code.join()}])`;
}

/** JavaScript for a value, which stays safe when it is inlined in an HTML script element. */
function literal(value: unknown): string {
  return JSON.stringify(value).replace(/<(?=[/!])/g, '\\u003c');
}

function toMessage(file: string, { message, lineNum, linePos, length, source }: Diagnostic): Message {
  if (lineNum === 0) return { message, id: file };
  const gutter = `${lineNum} | `;
  const marks = '^'.repeat(Math.max(Math.min(length, source.length - linePos + 1), 1));
  const frame = `${gutter}${source.replaceAll('\t', ' ')}\n${' '.repeat(gutter.length + linePos - 1)}${marks}`;
  return { message, id: file, loc: { file, line: lineNum, column: linePos - 1 }, frame };
}
