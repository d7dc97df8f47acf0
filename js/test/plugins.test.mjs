import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { load } from 'shaderopt';
import { BUNDLERS } from './bundlers.mjs';
import { launch, serve, skip } from './chromium.mjs';
import { bytesOf, example, MARKUP, native, project, RAYMARCH } from './support.mjs';

const WHITE = '@fragment fn main() -> @location(0) vec4f { return vec4f(1); }';
const SAFE = ['-O', '--minify', '--keep-names=module'];

const exporting = (imports) => Object.entries(imports).map(([name, path]) => `export { default as ${name} } from './${path}';`).join('\n');

async function bundle(t, bundler, files, options, settings) {
  const root = project(t, { 'package.json': '{ "type": "module" }', ...files });
  const warnings = await BUNDLERS[bundler](root, options, settings);
  const path = join(root, 'dist/main.js');
  return { root, warnings, text: readFileSync(path, 'utf8'), module: await import(path) };
}

for (const bundler of Object.keys(BUNDLERS)) {
  describe(bundler, () => {
    test('imports are optimized, translated and reflected', async (t) => {
      const dunes = example('dunes.wgsl');
      const main = exporting({ wgsl: 'a.WGSL', spv: 'b.spv', translated: 'b.spv?wgsl', reflection: 'a.WGSL?reflect', raw: 'a.WGSL?raw' });
      const files = { 'main.js': main, 'a.WGSL': `\ufeff${dunes.replaceAll('\n', '\r\n')}`, 'b.spv': RAYMARCH };
      const { module, warnings } = await bundle(t, bundler, files, { raw: true });
      assert.equal(module.wgsl, native(dunes, ...SAFE).toString());
      assert.deepEqual(bytesOf(module.spv), native(RAYMARCH, '-O', '--minify'));
      assert.equal(module.translated, native(RAYMARCH, ...SAFE, '--to=wgsl').toString());
      assert.equal(module.reflection.entryPoints[0].name, 'main');
      assert.equal(module.raw, native(dunes, '--piece').toString());
      assert.deepEqual(warnings, []);
    });

    test('a piece is named once with its first undeclared name, or refused', async (t) => {
      const files = { 'main.js': exporting({ a: 'a.wgsl' }), 'a.wgsl': '\n@fragment fn main() { let x = speling; _ = second; }' };
      const { module, warnings } = await bundle(t, bundler, files);
      assert.equal(module.a, '\n@fragment fn main(){let a=speling;_=second;}');
      assert.equal(warnings.length, 1);
      assert.match(warnings[0], /piece.*'speling'/);
      await assert.rejects(bundle(t, bundler, files, { whole: true }), /not a whole shader.*'speling'/);
    });

    test('a faulty shader fails the build at each of its faults', async (t) => {
      const files = { 'main.js': exporting({ a: 'a.wgsl' }), 'a.wgsl': '\n\n@fragment fn f() { let x: u32 = 1.5; }\nfn g() { return }' };
      await assert.rejects(bundle(t, bundler, files), /cannot initialize 'x'[^]*a\.wgsl:4:16: expected ';'/);
    });

    test('a constant applies to the shaders that have it, and one of them must', async (t) => {
      const gray = 'override level = 1.0; @fragment fn main() -> @location(0) vec4f { return vec4f(level); }';
      const files = { 'main.js': exporting({ a: 'a.wgsl', b: 'b.wgsl' }), 'a.wgsl': WHITE, 'b.wgsl': gray };
      const constants = { level: 0.25 };
      assert.match((await bundle(t, bundler, files, { constants })).module.b, /vec4f\(\.25\)/);
      await assert.rejects(bundle(t, bundler, files, { constants: { levle: 1 } }), /no whole shader .* levle/);
      await assert.rejects(bundle(t, bundler, { ...files, 'b.wgsl': 'override level = 1.0;' }, { constants }), /cannot be pinned/);
    });
  });
}

test("the rules of webpack and Rspack still decide a shader's form", async (t) => {
  const main = `${exporting({ text: 'a.wgsl', raw: 'a.wgsl?raw' })} export const url = new URL('./b.wgsl', import.meta.url);`;
  for (const bundler of ['webpack', 'rspack']) {
    const files = { 'main.js': main, 'a.wgsl': WHITE, 'b.wgsl': WHITE };
    const { module } = await bundle(t, bundler, files, {}, { rules: [{ test: /a\.wgsl$/, type: 'asset/source' }] });
    assert.deepEqual([module.text, module.raw, readFileSync(module.url, 'utf8')], [native(WHITE, ...SAFE).toString(), WHITE, WHITE]);
  }
  assert.equal(typeof createRequire(import.meta.url)('shaderopt/webpack'), 'function');
});

test('include and exclude choose files, and mangle renames', async (t) => {
  const files = { 'main.js': exporting({ a: 'a.wgsl', b: 'b.wgsl?raw', c: 'old/c.wgsl?raw' }), 'a.wgsl': example('blur.wgsl') };
  const options = { raw: true, mangle: true, include: /[ac]\.wgsl$/, exclude: '**/old/**' };
  const { module } = await bundle(t, 'vite', { ...files, 'b.wgsl': WHITE, 'old/c.wgsl': WHITE }, options);
  assert.deepEqual([module.a, module.b, module.c], [native(files['a.wgsl'], '-O', '--minify').toString(), WHITE, WHITE]);
});

test("a shader's names and comments stay text", async (t) => {
  const name = MARKUP.trim().slice(0, -2);
  const named = native(example('raymarch.spvasm').replaceAll('"main"', JSON.stringify(name)), '-O0', '--to=spv');
  const main = exporting({ whole: 'a.wgsl', piece: 'a.wgsl?raw', reflection: 'b.spv?reflect' });
  const files = { 'main.js': main, 'a.wgsl': `// export default "x"\n${MARKUP}${example('blur.wgsl')}`, 'b.spv': named };
  globalThis.window = {};
  t.after(() => delete globalThis.window);
  const { module, text } = await bundle(t, 'rollup', files, { raw: true });
  assert.doesNotMatch(text, /<\/script/);
  assert.equal(module.whole, native(files['a.wgsl'], ...SAFE).toString());
  assert.ok(module.piece.includes(MARKUP));
  assert.equal(module.reflection.entryPoints[0].name, name);
  assert.deepEqual(window, {});
});

test('templates keep their holes and what their escapes mean', async (t) => {
  // Each is a script's expression, with § for a backtick, and the string that it must give.
  const cases = [
    ['/* wgsl */ § a  =  ${1} ; // \\§b\\§\n c ; §', ' a= 1 ;\nc; '],
    ['/*wgsl*/ (§a ; // b\\n c ;\\u0020d ;§)', 'a;\nc;d;'],
    ['/* wgsl */ §a  \\${0}  ${2}  \\${b}§', 'a ${0} 2 ${b}'],
    ['/* wgsl */ §#define A \\\\\n  \\§b\\§\n c ;§', '#define A \\\n  `b`\nc;'],
    ['/* wgsl */ §a ${/* wgsl */ §b ; ${§c ; §}§}${3} // ${4} §', 'a b; c ; 3 // 4 '],
    ['wgsl§a ; // \\§b\\§\n c ; ${5}§', 'a;\nc; 5'],
    ['wgsl§a ; // b\\n c ;\n§', 'a ; // b\\n c ;\n'], // whether c is in the comment depends on the tag
    ['wgsl§a ; // \\unit\n§', 'a ; // \\unit\n'],
    ['String.raw /* wgsl */ §a ; b ;§', 'a;b;'],
    ['§a ; b ;§', 'a ; b ;'],
    ["'/* wgsl */ §a ; §' + /wgsl§ a ; §/.source", '/* wgsl */ `a ; `wgsl` a ; `'],
  ];
  const expressions = cases.map(([source]) => source.replaceAll('§', '`')).join(',\n');
  const files = {
    'main.js': "export { default } from './a.ts';",
    'a.ts': `const wgsl = String.raw; export default <string[]>[${expressions}];`,
  };
  for (const bundler of ['vite', 'esbuild']) {
    const { module } = await bundle(t, bundler, files, { inline: true });
    assert.deepEqual(module.default, cases.map(([, expected]) => expected));
  }
});

test('webgpu-utils reads the result as it reads the source', async () => {
  // It mentions these, which Node 20 lacks.
  globalThis.Float16Array ??= Uint16Array;
  globalThis.GPUShaderStage = { VERTEX: 1, FRAGMENT: 2, COMPUTE: 4 };
  const { makeShaderDataDefinitions } = await import('webgpu-utils');
  const { optimize } = await load();
  const source = `
    struct Light { color: vec3f, range: f32 }
    @group(0) @binding(0) var<uniform> lights: array<Light, 2>;
    ${[1, 2, 3, 4, 5].map((n) => `@group(1) @binding(${n}) var image${n}: texture_2d<f32>;`).join('')}
    @fragment fn main(@location(0) a: f32, @location(1) b: f32) -> @location(0) vec4f {
      var x = a;
      while ((x + b) * b > lights[0].range) { x -= lights[1].color[i32(x)] - 1; }
      switch ((i32(a) + 1) * i32(b)) { case 1 { x *= 3; } default {} }
      if ((x + b) * a > 2) { discard; }
      return textureLoad(image1, vec2i(), 0) * x;
    }`;
  for (const options of [{ minify: true }, { minify: true, level: 'speed' }, {}, { piece: true }]) {
    const { code } = optimize(source, { ...options, keepNames: 'module' });
    assert.deepEqual(makeShaderDataDefinitions(code), makeShaderDataDefinitions(source));
  }
});

const APP = {
  'index.html': '<!doctype html><script type="module" src="./dist/main.js"></script>',
  'types.wgsl': `// A piece with no entry point.
    struct Cell { value: u32 }
    @group(0) @binding(0) var<storage, read_write> cells: array<Cell>;`,
  'first.wgsl': '// A piece with undeclared names.\n@compute @workgroup_size(1) fn first() { let result = 1u; cells[0].value = result; }',
  'twice.wgsl': '// Included.\nfn twice(x: u32) -> u32 { let doubled = x * 2; return doubled; }',
  'second.wgsl': `#include "twice.wgsl"
    @group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(1) fn second() { for (var trip = 0; trip < 2; trip++) { words[1] += twice(1) - 1; } }`,
  'third.wgsl': `// Whole, and joined to another whole shader.
    @group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
    @compute @workgroup_size(1) fn third() { numbers[2] = 3; }`,
  'fourth.wgsl': '// Raw, and using the included function.\n@compute @workgroup_size(1) fn fourth() { cells[3].value = twice(2); }',
  'main.js': `
    import types from './types.wgsl';
    import first from './first.wgsl';
    import second from './second.wgsl';
    import third from './third.wgsl';
    import fourth from './fourth.wgsl?raw';
    const fifth = (type, lanes, statement) => /* wgsl */ \`
      // A template with holes.
      @compute @workgroup_size(1) fn fifth() {
        let seen = vec\${lanes}<\${type}>(\${lanes}\${type[0]}); // \${lanes} lanes
        \${statement}
        \${'//'} cells[4].value = 0;
        cells[4].value += seen.x;
      }\`;
    export const code = [types, first, second, third, fourth, fifth('u32', 2, 'cells[4].value = seen.y + 1; // more')].join('');

    async function run() {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const module = device.createShaderModule({ code });
      const buffer = device.createBuffer({ size: 20, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC });
      const copy = device.createBuffer({ size: 20, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (const entryPoint of ['first', 'second', 'third', 'fourth', 'fifth']) {
        const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint } });
        const entries = [{ binding: 0, resource: { buffer } }];
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
        pass.dispatchWorkgroups(1);
      }
      pass.end();
      encoder.copyBufferToBuffer(buffer, 0, copy, 0, 20);
      device.queue.submit([encoder.finish()]);
      await copy.mapAsync(GPUMapMode.READ);
      return [...new Uint32Array(copy.getMappedRange())];
    }
    globalThis.run = run;`,
};

describe('an app with joined pieces, ?raw, a template and an include', { skip }, () => {
  let browser;
  before(async () => { browser = await launch(); });
  after(() => browser?.close());

  for (const bundler of Object.keys(BUNDLERS)) {
    test(`runs when ${bundler} has built it`, async (t) => {
      const { root, module } = await bundle(t, bundler, APP, { raw: true, inline: true }, { includes: true });
      assert.doesNotMatch(module.code, /piece|Included|Whole|Raw|template|result|doubled|trip/);
      const page = await browser.newPage();
      await page.goto(await serve(t, root));
      assert.deepEqual(await page.evaluate(() => window.run()), [1, 2, 3, 4, 5]);
    });
  }
});
