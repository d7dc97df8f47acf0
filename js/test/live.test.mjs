import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch, serve, skip } from './chromium.mjs';
import { scenarios } from './live-scenarios.mjs';
import { ROOT } from './support.mjs';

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

test('live specialization on Dawn for Node and lavapipe', { skip: skipDawn }, async (t) => {
  const folder = execFileSync(mesa, { encoding: 'utf8' }).trim();
  const command = ['lvp', process.execPath, '--expose-gc', join(ROOT, 'js/test/live-dawn.mjs'), folder];
  const outcomes = JSON.parse(execFileSync(join(folder, 'with'), command, { stdio: 'pipe', timeout: 240_000 }));
  for (const name of Object.keys(scenarios)) await t.test(name, () => assertSame(outcomes[name]));
});
