import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import shaderopt from 'shaderopt/vite';
import { build, createServer } from 'vite';
import { bytesOf, example, MARKUP, native, project, RAYMARCH } from './support.mjs';

async function bundle(t, files, plugins = [shaderopt()]) {
  const root = project(t, files);
  await build({ root, logLevel: 'silent', plugins, build: { minify: false, lib: { entry: 'main.js', formats: ['es'], fileName: 'out' } } });
  const path = join(root, 'dist', readdirSync(join(root, 'dist'))[0]);
  return { text: readFileSync(path, 'utf8'), module: await import(path) };
}

test('imports are optimized, translated and reflected', async (t) => {
  const imports = { wgsl: 'a.WGSL', spv: 'b.spv', translated: 'b.spv?wgsl', reflection: 'a.WGSL?reflect', raw: 'a.WGSL?raw' };
  const main = Object.entries(imports).map(([name, path]) => `export { default as ${name} } from './${path}';`).join('\n');
  const dunes = example('dunes.wgsl');
  const { module } = await bundle(t, { 'main.js': main, 'a.WGSL': `\ufeff${dunes.replaceAll('\n', '\r\n')}`, 'b.spv': RAYMARCH });
  assert.equal(module.wgsl, native(dunes, '-O', '--minify').toString());
  assert.deepEqual(bytesOf(module.spv), native(RAYMARCH, '-O', '--minify'));
  assert.equal(module.translated, native(RAYMARCH, '-O', '--minify', '--to=wgsl').toString());
  assert.equal(module.reflection.entryPoints[0].name, 'main');
  assert.match(module.raw, /Layered dunes/);
});

test("a shader's names and comments stay text", async (t) => {
  const name = MARKUP.trim().slice(0, -2);
  const named = native(example('raymarch.spvasm').replaceAll('"main"', JSON.stringify(name)), '-O0', '--to=spv');
  const files = { 'a.wgsl': MARKUP + example('blur.wgsl'), 'b.spv': named };
  const plugin = shaderopt();
  const root = project(t, files);
  globalThis.window = {};
  const evaluate = async (id) => {
    const { code } = await plugin.load.call({ addWatchFile() {} }, join(root, id));
    assert.doesNotMatch(code, /<\/script/);
    return (await import(`data:text/javascript,${encodeURIComponent(code)}`)).default;
  };
  assert.equal(await evaluate('a.wgsl'), native(files['a.wgsl']).toString());
  assert.equal((await evaluate('b.spv?reflect')).entryPoints[0].name, name);
  assert.deepEqual(window, {});
  delete globalThis.window;
});

test('a bad shader fails the build at its line', async (t) => {
  await assert.rejects(bundle(t, { 'main.js': "export { default } from './a.wgsl';", 'a.wgsl': '\n\nfn f() { let x = missing; }' }), /a\.wgsl:3:17[^]*missing/);
});

const WHITE = '@fragment fn main() -> @location(0) vec4f { return vec4f(1); }';

/** Does to `.wgsl` files what vite-plugin-glsl does. */
const quoting = {
  name: 'quoting',
  enforce: 'pre',
  transform: (code, id) => (id.endsWith('.wgsl') ? `export default ${JSON.stringify(code)};` : undefined),
};

test('beside another plugin for shaders, in either order, an import is still the shader', async (t) => {
  for (const plugins of [[shaderopt(), quoting], [quoting, shaderopt()]]) {
    const { module } = await bundle(t, { 'main.js': "export { default } from './a.wgsl';", 'a.wgsl': WHITE }, plugins);
    assert.equal(module.default, native(WHITE, '--minify').toString());
  }
});

test('the development server keeps to server.fs', async (t) => {
  const outside = project(t, { 'secret.wgsl': WHITE, 'secret.spv': RAYMARCH, 'imported.wgsl': WHITE });
  const main = `export { default } from ${JSON.stringify(join(outside, 'imported.wgsl'))};`;
  const root = project(t, { 'main.js': main, 'a.wgsl': WHITE, 'denied.wgsl': WHITE });
  const fs = { allow: [root], deny: ['denied.*'] };
  const server = await createServer({ root, logLevel: 'silent', plugins: [shaderopt(), quoting], server: { host: '127.0.0.1', port: 0, fs } });
  t.after(() => server.close());
  await server.listen();
  const get = (path) => fetch(`http://127.0.0.1:${server.httpServer.address().port}${path}`);
  const refused = ['secret.wgsl?import', 'secret.wgsl?import&reflect', 'secret.spv?import', 'secret.spv?import&wgsl'];
  for (const path of [...refused.map((name) => `/@fs${outside}/${name}`), '/denied.wgsl?import']) {
    assert.equal((await get(path)).status, 403, path);
  }
  assert.equal((await get('/main.js')).status, 200);
  for (const path of ['/a.wgsl?import', `/@fs${outside}/imported.wgsl?import`]) {
    assert.match(await (await get(path)).text(), /^export default "@fragment/, path);
  }
});
