import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { rspack } from '@rspack/core';
import * as esbuild from 'esbuild';
import { rollup } from 'rollup';
import forEsbuild from 'shaderopt/esbuild';
import forRollup from 'shaderopt/rollup';
import forRspack from 'shaderopt/rspack';
import forVite from 'shaderopt/vite';
import forWebpack from 'shaderopt/webpack';
import * as vite from 'vite';
import glsl from 'vite-plugin-glsl';
import webpack from 'webpack';

/** Stands for the plugins and loaders that resolve includes. As a webpack loader it is this file's default export. */
const resolveIncludes = (text, path) => text.replace(/#include "(.*)"/g, (_, name) => readFileSync(join(dirname(path), name), 'utf8'));

export default function loader(text) {
  return `module.exports = ${JSON.stringify(resolveIncludes(text, this.resourcePath))};`;
}

const webpackLike = (bundler, plugin) => async (root, options, { includes, rules = [] } = {}) => {
  const include = { test: /\.wgsl$/, resourceQuery: { not: /raw|reflect/ }, loader: import.meta.filename };
  const stats = await promisify(bundler)({
    mode: 'production',
    context: root,
    entry: './main.js',
    output: { path: join(root, 'dist'), filename: 'main.js', module: true, library: { type: 'module' } },
    experiments: { outputModule: true },
    optimization: { minimize: false },
    module: { rules: includes ? [include, ...rules] : rules },
    plugins: [plugin(options)],
  });
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join('\n'));
  return warnings.map(({ message }) => message);
};

/** Each builds main.js in a folder into the module dist/main.js, and returns its warnings. */
export const BUNDLERS = {
  async vite(root, options, { includes } = {}) {
    const warnings = [];
    const customLogger = { ...vite.createLogger('silent'), warn: (message) => warnings.push(message) };
    const lib = { entry: 'main.js', formats: ['es'], fileName: () => 'main.js' };
    const plugins = [forVite(options), includes && glsl()];
    await vite.build({ root, customLogger, logLevel: 'warn', plugins, build: { minify: false, lib } });
    return warnings;
  },
  async rollup(root, options, { includes } = {}) {
    const warnings = [];
    const transform = (text, id) => (id.endsWith('.wgsl') ? `export default \`${resolveIncludes(text, id)}\`;` : undefined);
    const plugins = [forRollup(options), includes && { name: 'includes', transform }];
    const bundle = await rollup({ input: join(root, 'main.js'), plugins, onwarn: ({ message }) => warnings.push(message) });
    await bundle.write({ file: join(root, 'dist/main.js') });
    return warnings;
  },
  webpack: webpackLike(webpack, forWebpack),
  rspack: webpackLike(rspack, forRspack),
  async esbuild(root, options, { includes } = {}) {
    const read = ({ path, suffix }) =>
      (suffix ? undefined : { contents: resolveIncludes(readFileSync(path, 'utf8'), path), loader: 'text' });
    const after = includes ? [{ name: 'includes', setup: (build) => build.onLoad({ filter: /\.wgsl$/ }, read) }] : [];
    const plugins = [forEsbuild({ ...options, after })];
    const settings = { absWorkingDir: root, entryPoints: ['main.js'], bundle: true, format: 'esm', outdir: 'dist', logLevel: 'silent' };
    const { warnings } = await esbuild.build({ ...settings, plugins });
    return warnings.map(({ text }) => text);
  },
};
