import { extname } from 'node:path';
import type { BuildOptions, Loader, OnLoadArgs, OnLoadResult, PartialMessage, Plugin } from 'esbuild';
import { createEsbuildPlugin } from 'unplugin';
import { hooks } from './plugin/hooks.js';
import { Imports, isBinary } from './plugin/imports.js';
import type { Message } from './plugin/messages.js';
import type { PluginOptions as CommonOptions } from './plugin/options.js';

export interface PluginOptions extends CommonOptions {
  /** Plugins that resolve includes. esbuild gives a file to only one plugin, so list them here for this one to run after them. */
  after?: readonly Plugin[];
}

/** Checks, optimizes and minifies the shaders of a project that esbuild builds. List it after the other plugins. */
export default function shaderopt({ after = [], ...options }: PluginOptions = {}): Plugin {
  const imports = new Imports(options);
  return {
    name: 'shaderopt',
    async setup(build) {
      for (const plugin of after) {
        await plugin.setup({
          ...build,
          onLoad(filter, callback) {
            build.onLoad(filter, async (file) => takeResult(imports, file, await callback(file)));
          },
        });
      }
      const esbuild = { loader: (_: string, path: string) => loaderOf(path, build.initialOptions) };
      await createEsbuildPlugin((_, meta) => hooks(imports, options, meta).map((hook) => ({ ...hook, esbuild })))().setup(build);
    },
  };
}

export { shaderopt as 'module.exports' }; // what `require` gives

/** A script keeps its loader, and a shader has become JavaScript. */
function loaderOf(path: string, { loader = {} }: BuildOptions): Loader {
  const extension = extname(path);
  const [, dialect] = /^\.[cm]?([jt]sx?)$/.exec(extension.toLowerCase()) ?? [];
  return dialect === undefined ? 'js' : (loader[extension] ?? (dialect as Loader));
}

/** Optimizes what another plugin has loaded, if it is a shader. */
async function takeResult(imports: Imports, file: OnLoadArgs, result: OnLoadResult | null | undefined): Promise<typeof result> {
  const request = imports.request(file.path + file.suffix);
  const { contents, loader = 'js', errors = [], warnings = [] } = result ?? {};
  if (!request || isBinary(request) || contents === undefined || (loader !== 'js' && loader !== 'text')) return result;
  const into = (list: PartialMessage[]) => ({ message, loc }: Message) => list.push({ text: message, location: loc });
  const module = await imports.module(Buffer.from(contents).toString(), request, { warn: into(warnings), error: into(errors) });
  return module === undefined ? result : { ...result, contents: module, loader: 'js', errors, warnings };
}
