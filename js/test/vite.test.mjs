import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import shaderopt from 'shaderopt/vite';
import { build, createLogger, createServer } from 'vite';
import glsl from 'vite-plugin-glsl';
import { native, project, RAYMARCH } from './support.mjs';

async function bundle(t, files, plugins = [shaderopt()]) {
  const root = project(t, files);
  await build({ root, logLevel: 'silent', plugins, build: { minify: false, lib: { entry: 'main.js', formats: ['es'], fileName: 'out' } } });
  return import(join(root, 'dist', readdirSync(join(root, 'dist'))[0]));
}

test('a bad shader fails the build at its line', async (t) => {
  const files = { 'main.js': "export { default } from './a.wgsl';", 'a.wgsl': '\n\n@fragment fn f() { let x = 1 + true; }' };
  await assert.rejects(bundle(t, files), /a\.wgsl:3:29/);
});

const WHITE = '@fragment fn main() -> @location(0) vec4f { return vec4f(1); }';

const MINIFIED = native(WHITE, '-O', '--minify', '--keep-names=module').toString();
const INCLUDING = { 'a.wgsl': '#include "b.wgsl"', 'b.wgsl': WHITE };

test('beside vite-plugin-glsl, in either order, an import is the shader with its includes', async (t) => {
  for (const plugins of [[shaderopt(), glsl()], [glsl(), shaderopt()]]) {
    const module = await bundle(t, { 'main.js': "export { default } from './a.wgsl';", ...INCLUDING }, plugins);
    assert.equal(module.default, MINIFIED);
  }
});

test("what WESL's plugin has linked is optimized, and its other modules are left alone", async (t) => {
  const wesl = {
    name: 'wesl',
    resolveId: (id) => (id.includes('.wesl') ? `^^/${id}` : undefined),
    load: (id) => (id.includes('.wesl') ? `export const wgsl = \`${WHITE}\`; export default wgsl;` : undefined),
  };
  for (const query of ['?static', '?FAST=true&static', '?static&FAST', ' FAST=true ?static', '%3FFAST%3Dtrue%26static']) {
    const main = `export { default, wgsl } from 'a.wesl${query}'; export { default as linked } from 'a.wesl?static_mesh&link';`;
    const module = await bundle(t, { 'main.js': main }, [shaderopt(), wesl]);
    assert.deepEqual([module.default, module.wgsl, module.linked], [MINIFIED, MINIFIED, WHITE], query);
  }
});

test('templates are minified in the scripts of components, and not in their markup', async (t) => {
  const markup = '<p>/* wgsl */ `a ; b`</p> <!-- <script>/* wgsl */ `a ; b`</script> -->';
  const component = (first, second) => `${markup}
    <script module>const plain = /* wgsl */ \`${first}\`;</script>
    <script type="application/ld+json">{ "a": 1, "b": 2 }</script>
    <script lang="ts" generic="T extends Array<number>">const typed = <string>wgsl\`${second}\`;</script>`;
  const quote = { name: 'quote', transform: (text, id) => (/\.(vue|svelte)$/.test(id) ? `export default ${JSON.stringify(text)}` : null) };
  const source = component('/*! <\\/script> */ c ;', 'd ; // ${1}\ne ;');
  const main = "export { default as vue } from './a.vue'; export { default as svelte } from './a.svelte';";
  const module = await bundle(t, { 'main.js': main, 'a.vue': source, 'a.svelte': source }, [quote, shaderopt({ inline: true })]);
  const expected = component('/*! \\u003c/script> */ c;', 'd; // ${1}\ne;');
  assert.deepEqual([module.vue, module.svelte], [expected, expected]);
});

test("templates are minified in a page's own script", async (t) => {
  const root = project(t, { 'index.html': '<script type="module">console.log(/* wgsl */ `first ; // note\nsecond ;`);</script>' });
  await build({ root, logLevel: 'silent', plugins: [shaderopt({ inline: true })] });
  const assets = join(root, 'dist/assets');
  assert.match(readFileSync(join(assets, readdirSync(assets)[0]), 'utf8'), /first;\s*second;/);
});

test('development gives the code that a build does', async (t) => {
  const files = { 'main.js': "export { default } from './a.wgsl';", 'a.wgsl': `const unused = 1; ${WHITE}` };
  const server = await createServer({ root: project(t, files), logLevel: 'silent', plugins: [shaderopt()], server: { ws: false } });
  t.after(() => server.close());
  assert.equal((await server.ssrLoadModule('/main.js')).default, (await bundle(t, files)).default);
});

test('in development a typing mistake is logged once, and again if it returns', async (t) => {
  const root = project(t, { 'a.wgsl': '' });
  const warnings = [];
  const customLogger = { ...createLogger('silent'), warn: (message) => warnings.push(message) };
  const server = await createServer({ root, customLogger, plugins: [shaderopt()], server: { ws: false, watch: null } });
  t.after(() => server.close());
  const mistyped = WHITE.replace('(1)', '(typo)');
  const counts = [];
  for (const text of [mistyped, `${mistyped}\n`, WHITE, mistyped]) {
    writeFileSync(join(root, 'a.wgsl'), text);
    server.moduleGraph.invalidateAll();
    await server.transformRequest('/a.wgsl');
    counts.push(warnings.filter((message) => message.includes("unknown name 'typo'")).length);
  }
  assert.deepEqual(counts, [1, 1, 1, 2]);
});

test('a wrong option fails when the plugin is made', () => {
  assert.throws(() => shaderopt({ raws: true }), /unknown option "raws"/);
  assert.throws(() => shaderopt({ sourceMap: true }), /unknown option "sourceMap"/);
  assert.throws(() => shaderopt({ mangle: 'false' }), /mangle must be true or false/);
  assert.throws(() => shaderopt({ include: 5 }), /include must be a glob/);
});

test("a worker's imports work, or the error says what to add", async (t) => {
  const workerText = async (files, config) => {
    const main = "new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });";
    const worker = "import code from './a.wgsl'; postMessage(code);";
    const root = project(t, { 'index.html': `<script type="module">${main}</script>`, 'worker.js': worker, ...files });
    await build({ root, logLevel: 'silent', ...config });
    const assets = join(root, 'dist/assets');
    return readFileSync(join(assets, readdirSync(assets).find((name) => name.startsWith('worker'))), 'utf8');
  };
  assert.ok((await workerText({ 'a.wgsl': WHITE }, { plugins: [shaderopt()] })).includes(MINIFIED));
  await assert.rejects(workerText(INCLUDING, { plugins: [glsl(), shaderopt()] }), /vite-plugin-glsl in worker\.plugins/);
  const plugins = () => [glsl(), shaderopt()];
  assert.ok((await workerText(INCLUDING, { plugins: plugins(), worker: { plugins } })).includes(MINIFIED));
});

test('the development server keeps to server.fs', async (t) => {
  const outside = project(t, { 'secret.wgsl': WHITE, 'secret.spv': RAYMARCH, 'imported.wgsl': WHITE });
  const main = `export { default } from ${JSON.stringify(join(outside, 'imported.wgsl'))};`;
  const root = project(t, { 'main.js': main, 'a.wgsl': WHITE, 'denied.wgsl': WHITE });
  const fs = { allow: [root], deny: ['denied.*'] };
  const plugins = [shaderopt({ raw: true }), glsl()];
  const server = await createServer({ root, logLevel: 'silent', plugins, server: { host: '127.0.0.1', port: 0, fs } });
  t.after(() => server.close());
  await server.listen();
  const get = (path) => fetch(`http://127.0.0.1:${server.httpServer.address().port}${path}`);
  const refused = ['wgsl?import', 'wgsl?import&reflect', 'wgsl?import&raw', 'spv?import', 'spv?import&wgsl'];
  for (const path of [...refused.map((name) => `/@fs${outside}/secret.${name}`), '/denied.wgsl?import']) {
    assert.equal((await get(path)).status, 403, path);
  }
  assert.equal((await get('/main.js')).status, 200);
  for (const path of ['/a.wgsl?import', `/@fs${outside}/imported.wgsl?import`]) {
    assert.match(await (await get(path)).text(), /^export default "@fragment/, path);
  }
});
