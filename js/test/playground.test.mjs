// The playground in a browser that has no WebGPU.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, test } from 'node:test';
import { skip } from './chromium.mjs';
import { hashOf, servePlayground } from './playground.mjs';
import { example, MARKUP, native, RAYMARCH } from './support.mjs';

const CONVOLUTION = example('convolution.wgsl');
const SHAPE = ['shape.size=128,128', 'shape.channels=16', 'shape.kernel=3'];
const MINE = '@fragment fn mine(@location(0) x: f32) -> @location(0) vec4f { return vec4f(x * 2.0); }';
const ENDLESS = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main() { while (data[0] | 1) != 0 { data[1]++; } }`;

/** "Copy link" gave these in version 0.1.0, for this source: first with the default options, and then with every option changed. */
const RELEASED = {
  source: '// größe & 50% + ✓\noverride gain = 1.0;\n@fragment fn main() -> @location(0) vec4f { return vec4f(gain * 2.0); }\n',
  plain: '#JY3dCoMwDEafJl4sTLpW3XrRi9Wf9ygaRdB21OrzL90ghHDOx5eNLtrM8SGaihRMMW9uOUxxhDOOZEAOPLhEaBXYJm89EIJssBYga74sQi9Bt6AViHe4'
    + 'KMZ1Ilzc6hFUh49SgLKsoBJzdMtOPuHscecAyBdIjXdQPbLewujSGjIWmV80VjPC02KkdEb/B2x/5TeUZY5xO2c6/vAF',
  changed: '#JY1LjsMgEERP015MC4tAPuMFizif3RwCeRoHCUME2FJunyaRWrWoqn4VaKNgFh+9e3U1mfLcbFk6Z0v9s/VhUuxcsHMxQhSqOFsfQV9lrw4oREjpKdaYUwhd'
    + 'SWueyIC68+Gc4aJhPDYd7oSgjniQwF+gRoSbguECgwZ5Thvl7P/pg0Zm466XoEeOYC9dtvNCsaKLuLRt9Q'
    + 'tqQAH6hhyHNNnqU7Nl8zea9g7hNGKmuub4NTj9wH9Q9a3GdO5ceeEN',
};

describe('the playground', { skip }, () => {
  const visit = servePlayground({ webgpu: false });

  describe('what the GPU gains', () => {
    test('it opens on costs and registers, with the dearest lines marked', async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await visitor.reach();
      assert.deepEqual((await visitor.download()).bytes, native(CONVOLUTION, ...SHAPE.map((pin) => `--set=${pin}`)));
      const first = await page.textContent('#figures dd');
      assert.match(first, /^−\d+%[\d,]+ → [\d,]+ cycles$/);
      assert.ok(parseInt(first.slice(1)) > 50, first);
      assert.match(await page.textContent('#registers'), /^\d+ → \d+.*waves/);
      assert.ok(parseInt(await page.locator('#input .cm-line', { hasText: '% shape.size;' }).getAttribute('data-share')) > 50);
      await page.getByLabel('Lines', { exact: true }).check();
      await page.locator('#lines button').first().click();
      assert.match(await page.textContent('#input .cm-activeLine'), /% shape\.size;/);
      await visitor.sees('#preview-cover', 'no WebGPU');
      await page.click('#verify');
      await visitor.sees('#verdict b', 'Same');
    });

    test('a field pins or expects its uniform, and only while it is on the page', async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await visitor.reach();
      await page.getByLabel('shape.size').fill('64');
      await visitor.sees('#problems .error', 'shape.size');
      await page.getByLabel('shape.size').fill('');
      await page.getByLabel('shape.kernel').fill('5');
      await visitor.reach();
      assert.ok(await page.getByLabel('shape.kernel').evaluate((field) => field === document.activeElement));
      assert.deepEqual((await visitor.download()).bytes, native(CONVOLUTION, '--set=shape.channels=16', '--set=shape.kernel=5'));
      await page.check('#expect');
      await page.reload();
      await visitor.sees('#output-detail', '2 values expected');
      assert.deepEqual((await visitor.download()).bytes, native(CONVOLUTION, '--expect=shape.channels=16', '--expect=shape.kernel=5'));
      await visitor.paste(MINE);
      await visitor.reach();
      assert.deepEqual((await visitor.download()).bytes, native(MINE));
    });

    test('the figures are for the dearest entry point, or the chosen one', async (t) => {
      const source = `${MINE}\n@vertex fn corner(@location(0) p: vec4f) -> @builtin(position) vec4f { return sin(p); }`;
      const visitor = await visit(t, { hash: hashOf({ source }) });
      await visitor.sees('#input [data-share]', 'fn mine');
      await visitor.page.selectOption('#entry', 'corner (vertex)');
      await visitor.sees('#input [data-share]', 'fn corner');
    });
  });

  describe('no work is lost', () => {
    test('Back or a reload brings it back after an example', async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await visitor.paste(MINE);
      assert.equal(await page.inputValue('#example'), '');
      await page.press('#example', 'ArrowDown');
      await page.press('#example', 'ArrowDown');
      await visitor.sees('#input', 'Gaussian');
      await page.goBack();
      await visitor.sees('#input', MINE);
      assert.equal(await page.inputValue('#flags'), '');
      await page.goForward();
      await visitor.sees('#input', 'Gaussian');
      assert.equal(await page.inputValue('#example'), 'Blur');
      await page.reload();
      await visitor.sees('#input', MINE);
      await visitor.openFile('other.wgsl', 'fn other() {}');
      await visitor.sees('#input', 'fn other');
      await page.goBack();
      await visitor.sees('#input', MINE);
    });

    test('undo does not empty a fresh page, and a reload keeps the last keystroke', async (t) => {
      const visitor = await visit(t, { hash: hashOf({ source: MINE }) });
      const { page } = visitor;
      await visitor.sees('#input', MINE);
      await page.getByLabel('Input shader').press('ControlOrMeta+Z');
      assert.equal(await visitor.source(), MINE);
      await page.keyboard.type('/* last */');
      await page.reload();
      await visitor.sees('#input', `/* last */${MINE}`);
    });

    test('a shader that is too large for a link survives a reload', async (t) => {
      const visitor = await visit(t, { hash: hashOf({ source: MINE }) });
      const source = `${MINE}\n${randomBytes(450_000).toString('base64').replace(/.{1,100}/g, '// $&\n')}`;
      await visitor.openFile('large.wgsl', source);
      await visitor.page.waitForFunction(() => history.state.query);
      await visitor.page.reload();
      await visitor.sees('#size', source.length.toLocaleString('en'));
      await visitor.page.click('#share');
      await visitor.sees('#notice', 'too large for a link');
    });
  });

  describe('no result is stale', () => {
    test('an error takes away the output, the figures and the download', async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await visitor.reach();
      await visitor.paste(`${MARKUP}fn f() { let x = missing; }`);
      assert.ok(await page.isDisabled('#download'));
      await visitor.reach('failed');
      assert.ok(await page.isDisabled('#download'));
      assert.equal(await page.textContent('#output .cm-content'), '');
      assert.doesNotMatch(await page.textContent('#figures'), /\d/);
      assert.equal(await page.locator('#input [data-share]').count(), 0);
      assert.equal(await page.textContent('#input .cm-lintRange-error'), 'missing');
      assert.match(await page.textContent('#problems'), /^line 2.*missing/);
      assert.equal(await page.evaluate(() => window.injected ?? document.querySelector('img[src=x]')), null);
    });

    test('Verify waits for the optimizer to load, and for a flag to be mended', async (t) => {
      let release;
      const visitor = await visit(t, { prepare: async (early) => { release = await early.slowNetwork(); } });
      const { page } = visitor;
      await visitor.sees('#output-cover', 'Downloading the optimizer');
      assert.equal(await page.locator('#figures dd:empty').count(), 0);
      await page.click('#verify');
      await visitor.sees('#verdict', 'Waiting');
      release();
      await visitor.sees('#verdict b', 'Same');

      await page.fill('#flags', '--nonsense');
      await visitor.paste(MINE);
      await visitor.sees('#problems', 'unknown flag --nonsense');
      await page.click('#verify');
      await visitor.sees('#verdict', 'Waiting');
      await page.fill('#flags', '');
      await visitor.sees('#verdict b', 'Same');
    });

    test('long work says what it is, and can be stopped', async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await visitor.reach();
      const lines = Array.from({ length: 2998 }, (_, i) => `for (var i = 0; i < 3; i++) { x = sin(x * ${i}.5) + f32(i); }`);
      const start = '@fragment fn main(@location(0) p: f32) -> @location(0) f32 { var x = p;';
      await visitor.openFile('long.wgsl', [start, ...lines, 'return x; }'].join('\n'));
      // Looking and pressing are one step, so that the work cannot end between them.
      const seen = await page.waitForFunction(() => {
        if (document.querySelector('#output-cover').textContent !== 'Optimizing 3,000 lines…') return false;
        const figures = document.querySelector('#figures').textContent;
        document.querySelector('#stop').click();
        return figures;
      });
      assert.doesNotMatch(await seen.jsonValue(), /\d/);
      await visitor.sees('#output-cover', 'Stopped');
      assert.ok(await page.isHidden('#output'));
      assert.ok(await page.isVisible('#again'));
      await visitor.paste(MINE);
      await visitor.reach();
    });

    test('Verify on an endless loop can be stopped, and is not counted as time to optimize', async (t) => {
      const visitor = await visit(t, { hash: hashOf({ source: MINE }) });
      const { page } = visitor;
      await visitor.reach();
      await visitor.paste(ENDLESS);
      await page.click('#verify');
      await visitor.sees('#verdict', 'Running both');
      assert.match(await page.textContent('#output-detail'), /ms$/, 'the time is taken before the comparison starts');
      await page.locator('#figures').getByRole('button', { name: 'Stop' }).click();
      await visitor.sees('#verify', 'Verify');
      await visitor.paste('@compute @workgroup_size(1) fn main() {}');
      await page.click('#verify');
      await visitor.sees('#verdict', /Not judged.*the input has no defined output/);
    });

    test('Passes stays on its step through an edit', async (t) => {
      const visitor = await visit(t, { hash: hashOf({ source: example('dunes.wgsl') }) });
      const { page } = visitor;
      await page.getByLabel('Passes', { exact: true }).check();
      await page.locator('#change .cm-changedLine').first().waitFor();
      const [chosen] = await page.selectOption('#step', { index: 6 });
      await page.getByLabel('Input shader').press('Enter');
      await visitor.reach();
      await page.locator('#passes-cover:empty').waitFor({ state: 'attached' });
      assert.equal(await page.inputValue('#step'), chosen);
    });
  });

  describe('files', () => {
    test('helper functions have an output, and a file that is no shader is named', async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      const helpers = 'fn twice(x: f32) -> f32 { var y = 0.0; for (var i = 0; i < 2; i++) { y += x; } return y; }';
      await visitor.openFile('Helpers.WGSL', `\ufeff${helpers}\r\n`);
      await visitor.sees('#cost', 'no entry point');
      assert.deepEqual(await visitor.download(), { name: 'Helpers.opt.wgsl', bytes: native(helpers) });
      await page.click('#verify');
      await visitor.sees('#verdict', 'no entry point to run');

      await visitor.openFile('empty.wgsl', '');
      await visitor.sees('#notice', 'empty.wgsl was not opened. It is empty.');
      await visitor.openFile('photo.spv', await page.screenshot({ clip: { x: 0, y: 0, width: 8, height: 8 } }));
      await visitor.sees('#notice', 'photo.spv was not opened. It is neither SPIR-V nor UTF-8 text.');
      await visitor.openFile('half.spv', RAYMARCH.subarray(0, 1002));
      await visitor.sees('#notice', /half\.spv was not opened\. \w/);
      assert.equal(await page.textContent('#problems'), '');
      assert.equal(await visitor.source(), `${helpers}\n`);
    });

    test("a pasted shader keeps neither a file's name nor an example's flags, but the visitor's own", async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await page.selectOption('#example', 'Blur');
      await visitor.paste(MINE);
      assert.deepEqual((await visitor.download()).bytes, native(MINE));

      await page.fill('#flags', '--loop-unroll');
      await visitor.openFile('other.wgsl', 'fn other() {}');
      await visitor.sees('#file-name', 'other.wgsl');
      await page.getByLabel('Input shader').press('Space');
      assert.equal((await visitor.download()).name, 'other.opt.wgsl');
      await visitor.paste(MINE);
      assert.equal((await visitor.download()).name, 'optimized.wgsl');
      assert.equal(await page.inputValue('#flags'), '--loop-unroll');
    });

    test('a translation says what its host must do, for as long as it is the output', async (t) => {
      const source = `enable f16; var<immediate> tint: vec4f;
        @fragment fn main() -> @location(0) vec4h { return vec4h(tint); }`;
      const visitor = await visit(t, { hash: hashOf({ source: native(source, '--to=spvasm').toString(), to: 'wgsl' }) });
      await visitor.sees('#host-notes', /push-constant \w+ is now at group 0, binding 255/);
      await visitor.sees('#host-notes', 'the device must have shader-f16');
      await visitor.paste('fn f( {');
      assert.equal(await visitor.page.textContent('#host-notes'), '');
    });

    test("a dropped binary's loops lead to its assembly, with debug information or without", async (t) => {
      const visitor = await visit(t);
      const { page } = visitor;
      await page.getByLabel('Loops', { exact: true }).first().check();
      const plain = example('raymarch.spvasm').replace(/"march\([^"]*"/, () => JSON.stringify(MARKUP.slice(3, 45)));
      const debug = plain
        .replace('OpSource GLSL 450', '%file = OpString "march.frag"\nOpSource GLSL 450 %file "// \\"two\\"\nOpLoopMerge\n"')
        .replaceAll('OpLoopMerge %', 'OpLine %file 7 0\nOpLoopMerge %');
      for (const [name, text] of [['plain', plain], ['debug', debug]]) {
        const binary = native(text, '-O0', '--to=spv');
        const dataTransfer = await page.evaluateHandle(([bytes, name]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], `${name}.SPV`));
          return transfer;
        }, [[...binary], name]);
        await page.dispatchEvent('#input', 'drop', { dataTransfer });
        await visitor.sees('#file-name', name);
        await visitor.reach();
        assert.match(await page.textContent('#size'), new RegExp(binary.length.toLocaleString('en')));
        assert.equal((await visitor.download()).name, `${name}.opt.spv`);

        // The loop of the function with markup for a name is the last one in the module.
        await page.locator('#loops > li', { hasText: '<img src=x' }).getByRole('button').click();
        const merges = native(binary, '-O0', '--to=spvasm').toString().match(/OpLoopMerge %.*/g);
        assert.equal((await page.textContent('#input .cm-activeLine')).trim(), merges.at(-1));
      }
    });
  });

  describe('controls', () => {
    test('keys choose one pass, and the flags can ask for a binary', async (t) => {
      const visitor = await visit(t, { hash: hashOf({ source: MINE }) });
      const { page } = visitor;
      await visitor.reach();
      await page.press('#passes', 'ArrowDown');
      await page.press('#passes', 'ArrowDown');
      await page.keyboard.type('loop-unroll');
      assert.equal(await page.inputValue('#flags'), '');
      await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      assert.equal(await page.inputValue('#flags'), '--loop-unroll');

      await page.fill('#flags', '--to=spv');
      await visitor.sees('#output', 'OpCapability');
      assert.deepEqual(await visitor.download(), { name: 'optimized.spv', bytes: native(MINE, '--to=spv') });
    });

    test('a piece of WGSL has an output, though it cannot be analysed', async (t) => {
      const source = 'fn f(value: f32) -> f32 { return elsewhere(value); }';
      const visitor = await visit(t, { hash: hashOf({ source, level: 'none', flags: '--piece' }) });
      await visitor.sees('#cost', 'Not known');
      assert.deepEqual((await visitor.download()).bytes, native(source, '--piece'));
    });

    test('a lost network and a missing clipboard are explained', async (t) => {
      const prepare = async ({ page }) => {
        await page.route('**/*.wasm', (route) => route.abort());
        await page.addInitScript(() => delete Navigator.prototype.clipboard);
      };
      const visitor = await visit(t, { prepare });
      const { page } = visitor;
      await visitor.sees('#output-cover', /^The optimizer could not be downloaded\. Check your connection, and try again\.$/);
      await page.unroute('**/*.wasm');
      await page.route('**/worker-main*', (route) => route.abort());
      await Promise.all([page.waitForEvent('requestfailed'), page.click('#again')]);
      await visitor.sees('#output-cover', /^The optimizer could not be downloaded/);
      await page.unroute('**/worker-main*');
      await page.click('#again');
      await visitor.reach();
      await page.click('#share');
      await visitor.sees('#notice', 'The link is in the address bar');
    });

    test('it fits 320 pixels, and Verify shows its focus', async (t) => {
      const visitor = await visit(t, { viewport: { width: 320, height: 700 }, colorScheme: 'dark' });
      const { page } = visitor;
      await visitor.reach();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
      const clipped = await page.locator('.card :is(button, .segments):visible').evaluateAll((controls) => controls
        .filter((control) => control.getBoundingClientRect().right > control.closest('.card').getBoundingClientRect().right)
        .map((control) => control.textContent));
      assert.deepEqual(clipped, []);
      await page.press('#share', 'Tab');
      const ring = await page.locator('#verify:focus-visible').evaluate((verify) => {
        const { outlineStyle, outlineOffset } = getComputedStyle(verify);
        return [outlineStyle, outlineOffset];
      });
      assert.deepEqual(ring, ['solid', '2px'], 'the ring has the colour of the button, so it must stand clear of it');
    });
  });

  describe('links', () => {
    test('those of version 0.1.0 open, also when a chat program has escaped them', async (t) => {
      const visitor = await visit(t, { hash: RELEASED.plain });
      const { page } = visitor;
      await visitor.reach();
      assert.equal(await visitor.source(), RELEASED.source);
      assert.deepEqual((await visitor.download()).bytes, native(RELEASED.source));

      const want = native(RELEASED.source, '--minify', '--fast-math', '--set=gain=0.25', '--loop-unroll', '--to=spv');
      const escaped = encodeURIComponent(RELEASED.changed.slice(1));
      const extended = [`${escaped}).`, `${escaped}?from=chat`];
      for (const hash of [RELEASED.changed.slice(1), escaped, encodeURIComponent(escaped), escaped.replaceAll('%2B', '%20'), ...extended]) {
        await page.evaluate(() => { location.hash = 'JY1LjsMg'; });
        await visitor.sees('#notice', 'damaged');
        await page.evaluate((next) => { location.hash = next; }, hash);
        await visitor.reach();
        assert.deepEqual((await visitor.download()).bytes, want);
        assert.ok(await page.isChecked('#fast-math'));
      }
    });

    test('the notice about a damaged one goes at the first edit', async (t) => {
      const visitor = await visit(t, { hash: '#JY1LjsMg' });
      await visitor.sees('#notice', 'damaged');
      await visitor.paste(MINE);
      assert.equal(await visitor.page.textContent('#notice'), '');
    });

    test('a copied one holds the whole state', async (t) => {
      const visitor = await visit(t, { permissions: ['clipboard-read', 'clipboard-write'] });
      const { page } = visitor;
      await page.getByLabel('Speed').press('ArrowRight');
      await page.keyboard.press('ArrowRight');
      await page.click('#share');
      await visitor.sees('#share', 'Copied');
      const { hash } = new URL(await page.evaluate(() => navigator.clipboard.readText()));
      const other = await visit(t, { hash: `#${encodeURIComponent(hash.slice(1))}` });
      assert.deepEqual((await other.download()).bytes, native(CONVOLUTION, '--minify', ...SHAPE.map((pin) => `--set=${pin}`)));
    });
  });
});
