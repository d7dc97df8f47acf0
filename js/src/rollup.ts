import { readFile } from 'node:fs/promises';
import type { Plugin } from 'rollup';
import { createRollupPlugin } from 'unplugin';
import { hooks, toModule } from './plugin/hooks.js';
import { Imports, isBinary, SHADER } from './plugin/imports.js';
import type { PluginOptions } from './plugin/options.js';

export type { PluginOptions };

/** Checks, optimizes and minifies the shaders of a Rollup project. */
export default function shaderopt(options: PluginOptions = {}): Plugin[] {
  const imports = new Imports(options);
  return [files(imports), createRollupPlugin((_, meta) => hooks(imports, options, meta))()].flat();
}

/** Rollup by itself knows neither queries nor binary files. */
function files(imports: Imports): Plugin {
  return {
    name: 'shaderopt:files',
    renderStart: () => imports.checkNames(),
    async resolveId(source, importer, options) {
      const [, path, query] = SHADER.exec(source) ?? [];
      if (path === undefined || query === undefined) return undefined;
      const resolved = await this.resolve(path, importer, options);
      const id = resolved && !resolved.external ? `${resolved.id}?${query}` : '';
      return imports.request(id) && id;
    },
    async load(id) {
      const request = imports.request(id);
      if (!request || (request.query === '' && !isBinary(request))) return undefined;
      this.addWatchFile(request.file);
      return isBinary(request) ? toModule(await imports.binary(request, this)) : readFile(request.file, 'utf8');
    },
  };
}
