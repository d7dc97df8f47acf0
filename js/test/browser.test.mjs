import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import shaderopt from 'shaderopt/vite';
import * as vite from 'vite';
import webpack from 'webpack';
import { launch, serve, skip, STRICT_POLICY } from './chromium.mjs';
import { example, native, project, ROOT, sampleShaders } from './support.mjs';

const DUNES = example('dunes.wgsl');
const MINIFIED = native(DUNES, '--minify').toString();
const PAGE = '<!doctype html><script type="module" src="./main.js"></script>';

describe('Chromium', { skip }, () => {
  let browser;
  before(async () => { browser = await launch(); });
  after(() => browser?.close());

  /** Opens a page that may not throw. */
  async function open(t, url, options) {
    const page = await browser.newPage(options);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
    await page.goto(url);
    return page;
  }

  async function buildAndServe(t, folder, input) {
    const outDir = join(project(t, {}), 'dist');
    await vite.build({ root: join(ROOT, folder), base: './', logLevel: 'error', build: { outDir, rollupOptions: { input } } });
    return serve(t, outDir);
  }

  test('the plain page works under a strict policy', async (t) => {
    const page = await open(t, `${await serve(t, ROOT, STRICT_POLICY)}/examples/plain/`);
    await page.getByText('became').waitFor();
    assert.equal(await page.textContent('#code'), MINIFIED);
  });

  test('an async predicate that asks the GPUDevice reduces WGSL', async (t) => {
    const page = await open(t, `${await serve(t, ROOT, STRICT_POLICY)}/examples/plain/`);
    const { results, rejected } = await page.evaluate(async (source) => {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const results = [], rejected = [];
      for (const entry of ['index', 'worker']) {
        const { reduce } = await (await import(`/js/dist/${entry}.js`)).load({ full: true });
        results.push(await reduce(source, async (code) => {
          const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
          if (messages.some(({ type }) => type === 'error')) rejected.push(code);
          return messages.some(({ message }) => message.includes('unreachable'));
        }));
      }
      return { results, rejected };
    }, DUNES.replace(/for \(var octave.*\{/, '$&\n    break;'));
    assert.deepEqual(rejected, []);
    assert.equal(results[0], results[1]);
    assert.match(results[0], /(break|return).*;\s+\S.*;/);
    assert.ok(results[0].trim().split('\n').length <= 10, results[0]);
  });

  test('both builds and the worker give the same bytes as native Go', async (t) => {
    const page = await open(t, `${await serve(t, ROOT, STRICT_POLICY)}/examples/plain/`);
    const shaders = sampleShaders(60).map(([, input]) => input);
    const want = shaders.flatMap((input) => ['-O', '-Os'].map((flag) => createHash('sha256').update(native(input, flag)).digest('base64')));
    for (const entry of ['index', 'gojs', 'worker']) {
      const got = await page.evaluate(async ([entry, inputs]) => {
        const shaderopt = await (await import(`/js/dist/${entry}.js`)).load();
        const hashes = [];
        for (const { text, base64 } of inputs) {
          for (const level of ['speed', 'size']) {
            const { code } = await shaderopt.optimize(text ?? Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)), { level });
            hashes.push(btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest('SHA-256', await new Blob([code]).arrayBuffer())))));
          }
        }
        return hashes;
      }, [entry, shaders.map((input) => (typeof input === 'string' ? { text: input } : { base64: input.toString('base64') }))]);
      assert.deepEqual(got, want, entry);
    }
  });

  test('the worker aborts a running call and goes on', async (t) => {
    const page = await open(t, `${await serve(t, ROOT, STRICT_POLICY)}/examples/plain/`);
    const outcome = await page.evaluate(async (source) => {
      const worker = await (await import('/js/dist/worker.js')).load({ full: true });
      const aborted = worker.verify(source, source, { signal: AbortSignal.timeout(1) }).catch((error) => error.name);
      return [await aborted, (await worker.optimize(source, { minify: true })).code];
    }, DUNES);
    assert.deepEqual(outcome, ['TimeoutError', MINIFIED]);
  });

  const bundlers = {
    vite: (root) => vite.build({ root, logLevel: 'error' }),
    async webpack(root) {
      const stats = await promisify(webpack)({ mode: 'production', context: root, entry: './main.js', output: { path: join(root, 'dist') }, performance: false });
      assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings].map(String), []);
    },
    // esbuild alone does not follow a worker's URL, so its script is a second entry point.
    esbuild: (root) => esbuild.build({ absWorkingDir: root, entryPoints: { main: 'main.js', 'worker-main': 'shaderopt/worker-main' }, bundle: true, format: 'esm', outdir: 'dist' }),
  };
  for (const [name, bundle] of Object.entries(bundlers)) {
    test(`bundled by ${name} with no configuration`, async (t) => {
      const main = `
        import { load } from 'shaderopt';
        import { load as loadWorker } from 'shaderopt/worker';
        window.results = Promise.all([load, loadWorker].map(async (start) => (await (await start()).optimize(${JSON.stringify(DUNES)}, { minify: true })).code));`;
      const root = project(t, { 'main.js': main, 'index.html': PAGE, 'dist/index.html': PAGE });
      await bundle(root);
      const modules = readdirSync(join(root, 'dist'), { recursive: true }).filter((path) => path.endsWith('.wasm'));
      assert.ok(modules.length <= 1, `the page ships ${modules.join(' and ')}`);
      const page = await open(t, await serve(t, join(root, 'dist'), STRICT_POLICY));
      assert.deepEqual(await page.evaluate(() => window.results), [MINIFIED, MINIFIED]);
    });
  }

  test("Vite's server reloads a shader, and shows an error at its line", async (t) => {
    const root = project(t, { 'index.html': PAGE, 'main.js': "import code from './a.wgsl'; document.body.append(code);", 'a.wgsl': 'fn first() {}' });
    const server = await vite.createServer({ root, logLevel: 'silent', plugins: [shaderopt()], server: { host: '127.0.0.1', port: 0 } });
    t.after(() => server.close());
    const page = await open(t, (await server.listen()).resolvedUrls.local[0]);
    await page.getByText('fn first').waitFor();
    writeFileSync(join(root, 'a.wgsl'), 'fn second() {}');
    await page.getByText('fn second').waitFor();
    writeFileSync(join(root, 'a.wgsl'), '\n\n@fragment fn third() { let x = 1 + true; }');
    assert.match(await page.locator('vite-error-overlay .file').textContent(), /a\.wgsl:3:33/);
  });

  test('the Vite example draws', async (t) => {
    const page = await open(t, await buildAndServe(t, 'examples/vite'));
    assert.equal(await page.getByText('Drawn by').textContent(), `Drawn by ${native(DUNES, '-O', '--minify', '--keep-names=module').length} bytes of WGSL.`);
  });

  test('the three.js example compiles less than it generates', async (t) => {
    const page = await open(t, await buildAndServe(t, 'examples/three'));
    const [generated, compiled] = (await page.getByText('generated').textContent()).match(/\d+/g).map(Number);
    assert.ok(compiled > 0 && compiled < generated / 2, `${generated} became ${compiled}`);
  });

  test('three.js and TensorFlow.js give the same results through the hook', async (t) => {
    const root = project(t, { 'index.html': PAGE });
    await esbuild.build({ entryPoints: { main: join(ROOT, 'js/test/engines.mjs') }, bundle: true, format: 'esm', outdir: root });
    const origin = await serve(t, root);
    for (const engine of ['three', 'tensorflow']) {
      const run = async (options) => {
        const page = await open(t, origin);
        return page.evaluate((args) => window.runEngine(...args), [engine, options]).finally(() => page.close());
      };
      const plain = await run(null);
      assert.ok(new Set(plain.values).size > 8, `${engine} computed nothing`);
      for (const options of [{}, { minify: true }]) {
        const { values, optimized, refused } = await run(options);
        assert.ok(optimized >= 4);
        assert.deepEqual(refused, []);
        assert.equal(values.filter((value, i) => value !== plain.values[i]).length, 0, `${engine} with ${JSON.stringify(options)}`);
      }
    }
  });
});
