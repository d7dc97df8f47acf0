import { resolve } from 'node:path';
import { createVitePlugin } from 'unplugin';
import type { Plugin, ViteDevServer } from 'vite';
import { hooks, toModule } from './plugin/hooks.js';
import { Imports, isBinary } from './plugin/imports.js';
import type { PluginOptions } from './plugin/options.js';

export type { PluginOptions };

/** The plugins that resolve includes or imports in shaders. */
const RESOLVER = /glsl|wesl/i;

/** Checks, optimizes and minifies the shaders of a Vite project, in its workers too. */
export default function shaderopt(options: PluginOptions = {}): Plugin[] {
  const imports = new Imports(options);
  const plugins = () => [binaries(imports), createVitePlugin((_, meta) => hooks(imports, options, meta))()].flat();
  let resolvers: string[] = [];
  const project: Plugin = {
    name: 'shaderopt:project',
    // A build bundles each worker with plugins of its own. Before Vite 5 they are a list.
    async config() {
      const workerPlugins = () => [resolverCheck(imports, () => resolvers), ...plugins()];
      const { version } = await import('vite');
      return { worker: { plugins: parseInt(version) >= 5 ? workerPlugins : (workerPlugins() as never) } };
    },
    renderStart: () => imports.checkNames(),
    configResolved(config) {
      resolvers = config.plugins.map(({ name }) => name).filter((name) => RESOLVER.test(name));
    },
  };
  return [project, ...plugins()];
}

/** Loads SPIR-V, which Vite would read as text. */
function binaries(imports: Imports): Plugin {
  let devServer: ViteDevServer | undefined;
  return {
    name: 'shaderopt:binaries',
    enforce: 'pre',
    configureServer(server) {
      devServer = server;
    },
    async load(id, options?: { ssr?: boolean }) {
      const request = imports.request(id);
      if (!request || !isBinary(request)) return undefined;
      // A browser can ask the development server for any path. Vite refuses those that no plugin loads.
      if (devServer && !options?.ssr && !(await mayServe(devServer, request.file))) return undefined;
      this.addWatchFile(request.file);
      return toModule(await imports.binary(request, this));
    },
  };
}

/** Asks Vite whether `server.fs` lets a browser have a file. */
async function mayServe(server: ViteDevServer, file: string): Promise<boolean> {
  const vite = await import('vite');
  const path = vite.normalizePath(resolve(file));
  if (parseInt(vite.version) >= 6) return vite.isFileLoadingAllowed(server.environments.client.config, path);
  return vite.isFileServingAllowed(path, server);
}

/** Fails for a worker's shader whose includes are resolved in development, but would not be in the build. */
function resolverCheck(imports: Imports, resolvers: () => string[]): Plugin {
  let present: string[] = [];
  return {
    name: 'shaderopt:resolvers',
    enforce: 'pre',
    configResolved(config) {
      present = config.plugins.map(({ name }) => name);
    },
    transform(code, id) {
      const missing = resolvers().find((name) => !present.includes(name));
      if (missing !== undefined && imports.request(id)?.query === '' && /^\s*#(include|import)\b/m.test(code)) {
        this.error(`a worker imports this shader, so its includes need ${missing} in worker.plugins too`);
      }
    },
  };
}
