// The playground's pictures and timings, on a WebGPU device.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { skip } from './chromium.mjs';
import { hashOf, servePlayground } from './playground.mjs';

const TIMES = /[\d.]+ → [\d.]+ ms$/;
const STALLED = 'The GPU was reset, or had not finished after 4 seconds.';

/** Red is the share of the steps that were made, and blue is the clock. */
const SWATCH = `struct Frame { steps: u32, time: f32 }
@group(0) @binding(0) var<uniform> frame: Frame;
@fragment fn main() -> @location(0) vec4f {
  var red = 0.0;
  for (var i = 0u; i < frame.steps; i++) { red += 0.2; }
  return vec4f(red, 0, fract(frame.time), 1);
}`;

const ENDLESS = `@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
  var x = p.x;
  while x > -2.0 { x = sin(x); }
  return vec4f(x);
}`;

/** The red, green and blue that a visitor sees in the middle of a canvas. */
async function colourOf(page, id) {
  const { x, y, width, height } = await page.locator(id).boundingBox();
  const png = await page.screenshot({ clip: { x: x + width / 2, y: y + height / 2, width: 1, height: 1 } });
  return page.evaluate(async (bytes) => {
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  }, [...png]);
}

const SUBMITTED = 'submitted to the GPU';

/** Counts what the page gives the GPU, in window.submissions. The first submission is also announced on the console. */
function countSubmissions({ page }) {
  return page.addInitScript((announcement) => {
    const { submit } = GPUQueue.prototype;
    window.submissions = 0;
    GPUQueue.prototype.submit = function (commands) {
      submit.call(this, commands);
      window.submissions++;
      if (window.submissions === 1) console.log(announcement);
    };
  }, SUBMITTED);
}

/** Ways for the first device that the page uses to fail. Each runs in the page. */
const FAILURES = {
  'never says that its work is done': () => {
    const { onSubmittedWorkDone } = GPUQueue.prototype;
    let stalled;
    GPUQueue.prototype.onSubmittedWorkDone = function () {
      stalled ??= this;
      return this === stalled ? Promise.withResolvers().promise : onSubmittedWorkDone.call(this);
    };
  },
  'is lost, and says that all its work is done': () => {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      GPUAdapter.prototype.requestDevice = requestDevice;
      const device = await this.requestDevice(descriptor);
      device.queue.onSubmittedWorkDone = async () => {
        device.destroy();
        await device.lost;
      };
      return device;
    };
  },
};

/** How much is submitted over the next ten frames. */
function submissionsSoon(page) {
  return page.evaluate(async () => {
    const frames = async (count) => { while (count--) await new Promise(requestAnimationFrame); };
    await frames(10); // for a frame that is under way
    const before = window.submissions;
    await frames(10);
    return window.submissions - before;
  });
}

/** A real driver resets a GPU that hangs. SwiftShader never does, so this ends the GPU process of the test's own browser. */
async function resetGPU(browser) {
  const session = await browser.newBrowserCDPSession();
  const gpuProcess = async () => (await session.send('SystemInfo.getProcessInfo')).processInfo.find(({ type }) => type === 'GPU')?.id;
  const hung = await gpuProcess();
  process.kill(hung, 'SIGKILL');
  while ([hung, undefined].includes(await gpuProcess())) await setTimeout(50);
}

describe('the playground on a GPU', { skip }, () => {
  const visit = servePlayground({ webgpu: true });
  const swatch = { hash: hashOf({ source: SWATCH, level: 'minify', 'pin:frame.steps': '3' }), prepare: countSubmissions };

  test('it times compute shaders', async (t) => {
    const visitor = await visit(t);
    const { page } = visitor;
    await visitor.sees('#measured', TIMES);
    await visitor.sees('#workload', /\d workgroups/);
    assert.ok(await page.isVisible('#after-bar'));
    assert.ok(await page.isHidden('#animate'));

    await visitor.paste(`@group(0) @binding(0) var source: texture_2d<f32>;
      @group(2) @binding(0) var copy: texture_storage_2d<rgba8unorm, write>;
      override gain: f32;
      @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(copy, id.xy, gain * textureLoad(source, id.xy, 0));
      }`);
    await visitor.sees('#preview-cover', 'cannot be run here');
    await page.fill('#flags', '--set gain=2 --to=spv');
    await visitor.sees('#measured', TIMES);
  });

  test('both pictures are drawn with the pinned values, and Animate starts and stops them', async (t) => {
    const visitor = await visit(t, swatch);
    const { page } = visitor;
    await visitor.sees('#after-time', 'ms');
    await visitor.sees('#measured', TIMES);
    assert.deepEqual([await colourOf(page, '#before'), await colourOf(page, '#after')], [[153, 0, 0], [153, 0, 0]]);
    assert.equal(await submissionsSoon(page), 0);

    await page.check('#animate');
    const blues = new Set();
    for (let look = 0; look < 50 && blues.size < 3; look++) blues.add((await colourOf(page, '#after'))[2]);
    assert.equal(blues.size, 3);
    await page.uncheck('#animate');
    assert.equal(await submissionsSoon(page), 0);
    assert.deepEqual(await colourOf(page, '#before'), await colourOf(page, '#after'));
  });

  test('an error takes a moving picture away, and mending it brings the new one', async (t) => {
    const visitor = await visit(t, { ...swatch, reducedMotion: 'no-preference' });
    const { page } = visitor;
    await page.locator('#after').waitFor();
    await visitor.paste(SWATCH.replace('0.2', 'missing'));
    await visitor.reach('failed');
    await page.locator('#after').waitFor({ state: 'hidden' });
    assert.equal(await page.textContent('#measured'), 'No output.');
    assert.equal(await submissionsSoon(page), 0);
    await visitor.paste(SWATCH.replace('0.2', '0.4 / 3'));
    await page.locator('#after').waitFor();
    assert.deepEqual([(await colourOf(page, '#before'))[0], (await colourOf(page, '#after'))[0]], [102, 102]);
  });

  for (const [name, fail] of Object.entries(FAILURES)) {
    test(`a device that ${name} gives no times, and the next shader gets a new one`, async (t) => {
      const visitor = await visit(t, { ...swatch, prepare: ({ page }) => page.addInitScript(fail) });
      await visitor.sees('#preview-cover', STALLED);
      assert.equal(await visitor.page.textContent('#measured'), 'Not run.');
      await visitor.paste(SWATCH.replace('0.2', '0.1'));
      await visitor.sees('#measured', TIMES);
    });
  }

  test('a fragment shader that never ends runs only on request, and the page outlives it', async (t) => {
    const visitor = await visit(t, { hash: hashOf({ source: ENDLESS }), prepare: countSubmissions });
    const { page } = visitor;
    await visitor.sees('#preview-cover', 'The loop on line 3 may never end');
    assert.equal(await page.evaluate(() => window.submissions), 0);

    // The GPU that hangs also draws the page, so the page may not answer from the submission until the reset.
    const submitted = page.waitForEvent('console', (message) => message.text() === SUBMITTED);
    const clicked = page.getByRole('button', { name: 'Run anyway' }).click();
    await submitted;
    await setTimeout(500); // for the work to reach the GPU
    await resetGPU(page.context().browser());
    await clicked;
    await visitor.sees('#preview-cover', STALLED);
    await visitor.paste(SWATCH);
    await visitor.sees('#measured', TIMES);
  });
});
