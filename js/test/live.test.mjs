import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'vite';
import { launch, serve, skip } from './chromium.mjs';
import { scenarios } from './live-scenarios.mjs';
import { project, ROOT } from './support.mjs';

const mesa = join(process.env.SHADEROPT_TOOLS ?? '', 'mesa');
const skipDawn = !existsSync(mesa) && 'set SHADEROPT_TOOLS to a folder with the script that installs Mesa and Dawn';

function assertSame(outcome) {
  assert.ok(Array.isArray(outcome), outcome);
  const [plain, hooked] = outcome;
  assert.ok(plain.length > 0);
  assert.deepEqual(hooked, plain);
}

test('live specialization in Chromium', { skip }, async (t) => {
  const browser = await launch(['--js-flags=--expose-gc']);
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${await serve(t, ROOT)}/LICENSE`);
  for (const name of Object.keys(scenarios)) {
    await t.test(name, async () => {
      assertSame(await page.evaluate(async (name) => (await import('/js/test/live-scenarios.mjs')).play(navigator.gpu, name), name));
    });
  }
});

test('the TensorFlow.js example gets variants, and equal results', { skip }, async (t) => {
  const outDir = join(project(t, {}), 'dist');
  await build({ root: join(ROOT, 'examples/tensorflow'), base: './', logLevel: 'error', build: { outDir } });
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(await serve(t, outDir));
  const status = await page.getByRole('status').filter({ hasNotText: '…' }).textContent({ timeout: 180_000 });
  t.diagnostic(status);
  assert.match(status, /^With [1-9]\d* variants, .* The results are equal\.$/);
});

test('live specialization on Dawn for Node and lavapipe', { skip: skipDawn }, async (t) => {
  const folder = execFileSync(mesa, { encoding: 'utf8' }).trim();
  const command = ['lvp', process.execPath, '--expose-gc', join(ROOT, 'js/test/live-dawn.mjs'), folder];
  const outcomes = JSON.parse(execFileSync(join(folder, 'with'), command, { stdio: 'pipe', timeout: 240_000 }));
  for (const name of Object.keys(scenarios)) await t.test(name, () => assertSame(outcomes[name]));
});
