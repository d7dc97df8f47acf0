import type { RspackPluginInstance } from '@rspack/core';
import { createRspackPlugin } from 'unplugin';
import { hooks } from './plugin/hooks.js';
import { Imports } from './plugin/imports.js';
import type { PluginOptions } from './plugin/options.js';

export type { PluginOptions };

/** Checks, optimizes and minifies the shaders of a project that Rspack builds. */
export default function shaderopt(options: PluginOptions = {}): RspackPluginInstance {
  const imports = new Imports(options);
  return createRspackPlugin((_, meta) => hooks(imports, options, meta))();
}

export { shaderopt as 'module.exports' }; // what `require` gives
