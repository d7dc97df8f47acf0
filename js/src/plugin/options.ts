import { BOOLEAN, checkOptions, type Expected } from '../expected.js';
import { OPTIONS } from '../flags.js';
import type { Options } from '../types.js';

/** Globs, which are relative to the working directory, or regular expressions. They see a file's path without its query. */
export type Patterns = string | RegExp | readonly (string | RegExp)[];

export interface PluginOptions extends Omit<Options, 'to' | 'sourceMap'> {
  /** Touch only these shaders and scripts. The default is all shaders, and the scripts outside `node_modules`. */
  include?: Patterns;
  /** Leave these files to the bundler. */
  exclude?: Patterns;
  /** Also minify `?raw` imports, as pieces. */
  raw?: boolean;
  /** Also minify the template literals that have a `wgsl` comment or tag before them, as pieces. */
  inline?: boolean;
  /** Fail for a plain import that is not a whole shader. */
  whole?: boolean;
  /** Treat every plain import as a piece, and say nothing about it. */
  piece?: boolean;
  /** Also rename, add and drop declarations and members of whole shaders, which can then not be joined to other WGSL. */
  mangle?: boolean;
  /** The default is true, in development too. With false, whole shaders are optimized into readable text and pieces stay as they are. */
  minify?: boolean;
}

const PATTERNS: Expected = {
  words: 'a glob, a regular expression or an array of those',
  accepts: (value) => [value].flat().every((pattern) => typeof pattern === 'string' || pattern instanceof RegExp),
};

/** The options that the plugin does not pass on to `optimize`. */
export const OWN_OPTIONS = {
  include: PATTERNS,
  exclude: PATTERNS,
  raw: BOOLEAN,
  inline: BOOLEAN,
  whole: BOOLEAN,
  piece: BOOLEAN,
  mangle: BOOLEAN,
};

/** Fails when the configuration is read, and not later in the name of some shader. */
export function checkPluginOptions(options: PluginOptions): void {
  // An import's query chooses its language, and its value has no place for a source map.
  const passedOn = Object.entries(OPTIONS).filter(([name]) => name !== 'to' && name !== 'sourceMap');
  checkOptions(options, { ...Object.fromEntries(passedOn), ...OWN_OPTIONS });
}
