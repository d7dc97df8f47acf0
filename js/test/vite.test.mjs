import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import shaderopt from 'shaderopt/vite';
import { build } from 'vite';
import { bytesOf, example, MARKUP, native, project, RAYMARCH } from './support.mjs';

async function bundle(t, files, options) {
  const root = project(t, files);
  await build({ root, logLevel: 'silent', plugins: [shaderopt(options)], build: { minify: false, lib: { entry: 'main.js', formats: ['es'], fileName: 'out' } } });
  const path = join(root, 'dist', readdirSync(join(root, 'dist'))[0]);
  return { text: readFileSync(path, 'utf8'), module: await import(path) };
}

test('imports are optimized, translated and reflected', async (t) => {
  const imports = { wgsl: 'a.WGSL', spv: 'b.spv', translated: 'b.spv?wgsl', reflection: 'a.WGSL?reflect', raw: 'a.WGSL?raw' };
  const main = Object.entries(imports).map(([name, path]) => `export { default as ${name} } from './${path}';`).join('\n');
  const dunes = example('dunes.wgsl');
  const { module } = await bundle(t, { 'main.js': main, 'a.WGSL': `\ufeff${dunes.replaceAll('\n', '\r\n')}`, 'b.spv': RAYMARCH });
  assert.equal(module.wgsl, native(dunes, '--minify').toString());
  assert.deepEqual(bytesOf(module.spv), native(RAYMARCH, '--minify'));
  assert.equal(module.translated, native(RAYMARCH, '--minify', '--to=wgsl').toString());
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
