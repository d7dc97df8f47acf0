// Times the JavaScript interfaces: node time.mjs FOLDER [full]
// It reads the name of an operation from each line of its input, and answers with a line of JSON.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { launch, serve, skip } from '../../js/test/chromium.mjs';
import { timer } from './measure.mjs';

const folder = process.argv[2];
const full = process.argv[3] === 'full';
const shaders = readdirSync(folder).sort().map((name) => readFileSync(join(folder, name), name.endsWith('.wgsl') ? 'utf8' : null));
const cleanUp = [];

async function chromiumTimer() {
  const browser = await launch();
  cleanUp.push(() => browser.close());
  // Isolation gives the page a clock that is exact to 5 microseconds.
  const isolated = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
  const page = await browser.newPage();
  await page.goto(`${await serve({ after: (step) => cleanUp.push(step) }, '.', isolated)}/examples/plain/`);
  const timers = await page.evaluateHandle(async ([encoded, full, text]) => {
    const { timer, browserTimer } = await import('/tools/bench/measure.mjs');
    const shaders = text ? encoded : encoded.map((base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
    const ours = await timer('Chromium', await import('/js/dist/index.js'), shaders, full);
    return text ? [ours, await browserTimer(shaders)] : [ours];
  }, [shaders.map((shader) => shader.toString('base64')), full, typeof shaders[0] === 'string']);
  return (operation) => timers.evaluate(async (timers, operation) => {
    const timings = [];
    for (const time of timers) timings.push(...(await time(operation)));
    return timings;
  }, operation);
}

try {
  if (skip) console.error(`No timings in a browser: ${skip}.`);
  const timers = [
    await timer('Node', await import('shaderopt'), shaders, full),
    ...(skip ? [] : [await chromiumTimer()]),
    await timer('Node, GOOS=js', await import('shaderopt/gojs'), shaders, full),
  ];
  for await (const operation of createInterface({ input: process.stdin })) {
    const timings = [];
    for (const time of timers) timings.push(...(await time(operation)));
    console.log(JSON.stringify(timings));
  }
} finally {
  for (const step of cleanUp) await step();
}
