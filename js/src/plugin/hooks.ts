// The plugin in unplugin's terms, from which each bundler's entry point makes its own.

import type { UnpluginBuildContext, UnpluginContextMeta, UnpluginOptions } from 'unplugin';
import { isBinary, SCRIPT, SHADER, type Imports } from './imports.js';
import { withPlaceInText } from './messages.js';
import type { PluginOptions } from './options.js';
import { MAY_HAVE_TEMPLATES } from './templates.js';

/** A shader's module has no lines of JavaScript to map. */
export function toModule(code: string | undefined): { code: string; moduleType: 'js'; map: { mappings: '' } } | undefined {
  return code === undefined ? undefined : { code, moduleType: 'js', map: { mappings: '' } };
}

/** Shaders are taken last, after the plugins that resolve includes. Templates are taken first, while their comments are there. */
export function hooks(imports: Imports, options: PluginOptions, meta: UnpluginContextMeta): UnpluginOptions[] {
  const { framework } = meta;
  const isRollupLike = framework === 'rollup' || framework === 'vite';
  const isWebpackLike = framework === 'webpack' || framework === 'rspack';
  const shaders: UnpluginOptions = {
    name: 'shaderopt',
    enforce: 'post',
    // Vite and Rollup would also call this after a failure, for a worker and when a server closes.
    ...(!isRollupLike && !hasLastingCache(meta) && { buildEnd: () => imports.checkNames() }),
    transform: {
      filter: { id: SHADER },
      ...(framework === 'rollup' && { order: 'post' }),
      async handler(code, id) {
        const request = imports.request(id);
        const log = isWebpackLike ? withPlaceInText(this) : this;
        const form = formOf(this, id);
        if (!request || form === 'asset') return undefined;
        if (isBinary(request)) return isRollupLike || form === 'text' ? undefined : imports.binary(request, log);
        if (form === 'text') return imports.text(code, request, log);
        const module = await imports.module(code, request, log);
        return isRollupLike ? toModule(module) : module;
      },
    },
  };
  const templates: UnpluginOptions = {
    name: 'shaderopt:templates',
    enforce: 'pre',
    transform: {
      // A package may search and replace in its own shaders, and its user cannot know.
      filter: { id: { include: SCRIPT, exclude: options.include ? [] : /[\\/]node_modules[\\/]/ }, code: MAY_HAVE_TEMPLATES },
      ...(isRollupLike && { order: 'pre' }),
      handler(code, id) {
        if (!imports.isScript(id) || formOf(this, id) !== 'module') return undefined;
        return imports.script(code, id, isWebpackLike ? withPlaceInText(this) : this);
      },
    },
  };
  return options.inline ? [templates, shaders] : [shaders];
}

/** A bundler that keeps modules on disk may show the plugin only some of the shaders. */
function hasLastingCache(meta: UnpluginContextMeta): boolean {
  if (meta.framework !== 'webpack' && meta.framework !== 'rspack') return false;
  const { cache } = (meta.framework === 'webpack' ? meta.webpack : meta.rspack).compiler.options;
  return typeof cache === 'object' && cache.type !== 'memory';
}

/** What the user's rules make of a file: a module, a string, or a copy in the output. */
function formOf(context: UnpluginBuildContext, id: string): 'module' | 'text' | 'asset' {
  const native = context.getNativeBuildContext?.();
  if (native?.framework === 'esbuild') {
    const loader = native.build.initialOptions.loader?.[/\.[^.?]+(?=\?|$)/.exec(id)?.[0] ?? ''];
    return loader === undefined || /^([jt]sx?|text)$/.test(loader) ? 'module' : 'asset';
  }
  if (native?.framework !== 'webpack' && native?.framework !== 'rspack') return 'module';
  const type = (native.loaderContext as { _module?: { type: string } } | undefined)?._module?.type ?? '';
  if (type === 'asset/source') return 'text';
  return type.startsWith('asset') ? 'asset' : 'module';
}
