import type { WebpackPluginInstance } from 'webpack';
import { createWebpackPlugin } from 'unplugin';
import { hooks } from './plugin/hooks.js';
import { Imports } from './plugin/imports.js';
import type { PluginOptions } from './plugin/options.js';

export type { PluginOptions };

/** Checks, optimizes and minifies the shaders of a project that webpack builds. */
export default function shaderopt(options: PluginOptions = {}): WebpackPluginInstance {
  const imports = new Imports(options);
  return createWebpackPlugin((_, meta) => hooks(imports, options, meta))();
}

export { shaderopt as 'module.exports' }; // what `require` gives
