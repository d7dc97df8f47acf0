import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ViteDevServer } from 'vite';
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
  configureServer(server: object): void;
  load(this: PluginContext, id: string, options?: { ssr?: boolean }): Promise<Module | undefined>;
  transform: { order: 'post'; handler(code: string, id: string): Module | undefined };
}

interface Module {
  code: string;
  moduleType: 'js';
  map: { mappings: '' };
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
  let devServer: object | undefined;
  const modules = new Map<string, Module>();
  return {
    name: 'shaderopt',
    enforce: 'pre',
    configResolved(config) {
      production = config.isProduction;
    },
    configureServer(server) {
      devServer = server;
    },
    async load(id, { ssr } = {}) {
      const [, file, extension, query] = SHADER.exec(id) ?? [];
      if (!file) return undefined;
      // A browser can ask the development server for any path. Vite refuses those that no plugin loads.
      if (devServer && !ssr && !(await mayServe(devServer, file))) return undefined;
      this.addWatchFile(file);
      const input = extension?.toLowerCase() === 'spv' ? await readFile(file) : await readFile(file, 'utf8');
      const optimizer = await (loading ??= load());
      try {
        // A build runs the same passes as development. Left alone, `minify` would choose size over speed.
        const level = options.passes?.length || options.flags?.length ? undefined : 'speed';
        const result = optimizer.optimize(input, { minify: production, level, ...options, to: query === 'wgsl' ? 'wgsl' : undefined });
        for (const warning of result.warnings) this.warn(toMessage(file, warning));
        const value = query === 'reflect' ? literal(optimizer.reflect(result.code)) : codeLiteral(result.code);
        const module: Module = { code: `export default ${value};\n`, moduleType: 'js', map: { mappings: '' } };
        modules.set(id, module);
        return module;
      } catch (error) {
        const first = error instanceof ShaderError && error.diagnostics[0];
        if (!first) throw error;
        this.error(toMessage(file, first.lineNum > 0 ? first : { ...first, message: error.message }));
      }
    },
    // Another plugin for shaders, such as vite-plugin-glsl, takes our JavaScript for a shader's text and quotes it. This undoes that.
    transform: {
      order: 'post',
      handler(code, id) {
        const module = modules.get(id);
        return module?.code === code ? undefined : module;
      },
    },
  };
}

/** Asks Vite whether `server.fs` lets a browser have a file. */
async function mayServe(server: object, file: string): Promise<boolean> {
  const vite = await import('vite');
  const path = vite.normalizePath(resolve(file));
  const devServer = server as ViteDevServer;
  if (parseInt(vite.version) >= 6) return vite.isFileLoadingAllowed(devServer.environments.client.config, path);
  return vite.isFileServingAllowed(path, devServer);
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
