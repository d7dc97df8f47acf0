// Which modules the plugin takes, and the JavaScript that it makes of them.

import { readFile } from 'node:fs/promises';
import { createFilter } from 'unplugin-utils';
import { load, ShaderError } from '../index.js';
import { toMessage, type Log } from './messages.js';
import { checkPluginOptions, type PluginOptions } from './options.js';
import { literal, readContent } from './script.js';
import { Shaders, type Request } from './shaders.js';
import { minifyTemplates } from './templates.js';

const SHADER_FILE = /(?:\^\^)?([^\0?]+\.(?:wgsl|wesl|spv))/;
/** Vite adds `import`. Other queries, such as `url`, are the bundler's. */
const OWN_QUERY = /\?(?:import&?)?(raw|reflect|wgsl)?=?(?:&import)?/;
/**
 * WESL's plugin spells a linked shader as `^^/app.wesl?MOBILE=true&static`, or as `^^/app.wesl MOBILE=true ?static`.
 * For webpack and Rspack it escapes that as a URL's component.
 */
const WESL_QUERY = /[ \w=]*\?(?:.*&)?static(?:&.*)?|%3F(?:.*%26)?static(?:%26.*)?/;

/** A shader's id, from which it captures the file and our own query. */
export const SHADER = new RegExp(`^${SHADER_FILE.source}(?:${WESL_QUERY.source}|${OWN_QUERY.source})?$`, 'i');

/** The file of a script or a component. Vite makes a module of each script in a page, which it calls a proxy. */
export const SCRIPT = /^[^\0?]+\.(?:(?:[cm]?[jt]sx?|vue|svelte)(?=\?|$)|html(?=\?html-proxy.*\.js$))/i;

/** Ends each module that is done, in case the plugin is listed twice, as it may be for Vite's workers. */
const DONE = '\n// shaderopt\n';

export const isBinary = ({ file }: Request): boolean => /\.spv$/i.test(file);

export class Imports {
  private readonly isIncluded: (file: string) => boolean;
  private loading?: Promise<Shaders>;

  constructor(private readonly options: PluginOptions) {
    checkPluginOptions(options);
    this.isIncluded = createFilter(options.include, options.exclude);
  }

  /** What an id asks for, if it is a shader for the plugin. */
  request(id: string): Request | undefined {
    const [, file, query = ''] = SHADER.exec(id) ?? [];
    if (file === undefined || !this.isIncluded(file)) return undefined;
    const request = { file, query: query.toLowerCase() } as Request;
    return request.query === 'raw' && (!this.options.raw || isBinary(request)) ? undefined : request;
  }

  isScript(id: string): boolean {
    const [file] = SCRIPT.exec(id) ?? [];
    return file !== undefined && !/[?&](raw|url)\b/.test(id) && this.isIncluded(file);
  }

  /** The module for a SPIR-V file. */
  async binary(request: Request, log: Log): Promise<string> {
    return `export default ${literal(await this.value(await readFile(request.file), request, log))};${DONE}`;
  }

  /** The module for a WGSL file, given as its text or as what other plugins made of it. There is none if that is no shader. */
  async module(code: string, request: Request, log: Log): Promise<string | undefined> {
    const content = code.endsWith(DONE) ? undefined : await readContent(code);
    if (!content || content.kind === 'other') return undefined;
    const value = literal(await this.value(content.text, request, log));
    if (content.kind === 'shader') return `export default ${value};${DONE}`;
    return code.slice(0, content.start) + value + code.slice(content.end) + DONE;
  }

  /** The new text of a WGSL file that the bundler will quote by itself. */
  async text(text: string, request: Request, log: Log): Promise<string> {
    if (request.query !== 'reflect') return String(await this.value(text, request, log));
    log.error({ id: request.file, message: '?reflect makes a module, so leave it out of the rule that loads shaders as text' });
    return '';
  }

  /** A script with its templates minified, if it has any. */
  async script(code: string, id: string, log: Log): ReturnType<typeof minifyTemplates> {
    const [file = id] = SCRIPT.exec(id) ?? [];
    const shaders = await this.shaders();
    try {
      return await minifyTemplates(code, file, (piece) => shaders.piece(piece));
    } catch (error) {
      if (!(error instanceof SyntaxError || error instanceof ShaderError)) throw error;
      log.warn({ id: file, message: `the templates of this script are not minified: ${error.message}` });
      return undefined;
    }
  }

  /** Fails for a pinned name that no shader has. Only a first build sees every shader, so later calls do nothing. */
  async checkNames(): Promise<void> {
    const shaders = await this.loading;
    const names = shaders?.missing.splice(0) ?? [];
    if (names.length > 0) throw new Error(`no whole shader has an override or a uniform named ${names.join(' or ')}`);
  }

  private async value(input: string | Uint8Array, request: Request, log: Log): Promise<unknown> {
    const shaders = await this.shaders();
    try {
      return shaders.value(input, request, log);
    } catch (error) {
      if (!(error instanceof ShaderError)) throw error;
      shaders.missing = []; // it may have had them
      log.error(toMessage(request.file, error.diagnostics));
      return '';
    }
  }

  private shaders(): Promise<Shaders> {
    this.loading ??= load().then((optimizer) => new Shaders(optimizer, this.options));
    return this.loading;
  }
}
