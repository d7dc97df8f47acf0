// Builds the playground, and works it as a visitor would.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { deflateRawSync } from 'node:zlib';
import * as vite from 'vite';
import { launch, serve } from './chromium.mjs';
import { project, ROOT } from './support.mjs';

/** The end of a link to a state. */
export const hashOf = (fields) => `#${deflateRawSync(new URLSearchParams(fields).toString()).toString('base64')}`;

class Visitor {
  constructor(page) {
    this.page = page;
  }

  /** Waits until the page has an output, or until it is in another phase: working, failed or stopped. */
  reach(phase = 'done') {
    return this.page.locator(`body[data-phase=${phase}]`).waitFor();
  }

  /** Waits until some words can be seen in an element. */
  sees(selector, words) {
    return this.page.locator(selector).filter({ hasText: words }).waitFor();
  }

  /** The input's text, of which the editor draws only the lines that are in view. */
  async source() {
    return (await this.page.locator('#input .cm-line').allTextContents()).join('\n');
  }

  async paste(text) {
    await this.page.getByLabel('Input shader').focus();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.page.keyboard.insertText(text);
  }

  openFile(name, content) {
    return this.page.setInputFiles('#file', { name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
  }

  async download() {
    const [file] = await Promise.all([this.page.waitForEvent('download'), this.page.click('#download')]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  /** Holds back the optimizer's download, until the function that this returns is called. */
  async slowNetwork() {
    let release;
    const released = new Promise((resolve) => { release = resolve; });
    await this.page.route('**/*.wasm', (route) => released.then(() => route.continue()));
    return release;
  }
}

/** Serves the playground for the length of a suite, and returns a function that opens it for one test. The page may not throw. */
export function servePlayground({ webgpu }) {
  const cleanups = [];
  const suite = { after: (cleanup) => cleanups.push(cleanup) };
  let browser, origin;
  before(async () => {
    const outDir = join(project(suite, {}), 'dist');
    await vite.build({ root: join(ROOT, 'examples/playground'), base: './', logLevel: 'error', build: { outDir } });
    origin = await serve(suite, outDir);
    browser = await launch();
  });
  after(async () => {
    await browser?.close();
    for (const cleanup of cleanups) cleanup();
  });

  return async (t, { hash = '', prepare, ...options } = {}) => {
    const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, reducedMotion: 'reduce', locale: 'en', ...options });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
    if (!webgpu) await page.addInitScript(() => delete Navigator.prototype.gpu);
    const visitor = new Visitor(page);
    await prepare?.(visitor);
    await page.goto(`${origin}/${hash}`);
    return visitor;
  };
}
