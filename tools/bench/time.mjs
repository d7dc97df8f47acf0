// Prints the timings of the JavaScript interfaces as JSON: node time.mjs FOLDER OPERATION...
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch, serve, skip } from '../../js/test/chromium.mjs';
import { measure } from './measure.mjs';

const [folder, ...operations] = process.argv.slice(2);
const shaders = readdirSync(folder).sort().map((name) => readFileSync(join(folder, name), name.endsWith('.wgsl') ? 'utf8' : null));

async function inChromium() {
  const browser = await launch();
  const cleanUp = [() => browser.close()];
  try {
    // Isolation gives the page a clock that is exact to 5 microseconds.
    const isolated = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
    const page = await browser.newPage();
    await page.goto(`${await serve({ after: (step) => cleanUp.push(step) }, '.', isolated)}/examples/plain/`);
    return await page.evaluate(async ([encoded, operations, text]) => {
      const { measure, measureBrowser } = await import('/tools/bench/measure.mjs');
      const shaders = text ? encoded : encoded.map((base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
      return [...(await measure('Chromium', await import('/js/dist/index.js'), shaders, operations)), ...(text ? await measureBrowser(shaders) : [])];
    }, [shaders.map((shader) => shader.toString('base64')), operations, typeof shaders[0] === 'string']);
  } finally {
    for (const step of cleanUp) await step();
  }
}

if (skip) console.error(`No timings in a browser: ${skip}.`);
console.log(JSON.stringify([
  ...(await measure('Node', await import('shaderopt'), shaders, operations)),
  ...(await measure('Node, GOOS=js', await import('shaderopt/gojs'), shaders, operations)),
  ...(skip ? [] : await inChromium()),
]));
