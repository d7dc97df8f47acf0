import { WebGPUBackend } from '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { wrapDevice } from 'shaderopt/webgpu';
import { createModel } from './model.js';

const ROUNDS = 7;
const say = (text) => { document.querySelector('[role=status]').textContent = text; };
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let variants = 0;
function onSpecialize({ label, values, gain }) {
  const item = document.querySelector('ul').appendChild(document.createElement('li'));
  item.textContent = `${label}: ${Object.keys(values).length} values expected, predicted to be ${gain.toFixed(1)} times as fast`;
  variants++;
}

/**
 * Sets the model up on a device of its own, and returns a function that runs it once.
 * An app that needs no comparison only calls `wrapGPU(navigator.gpu, { specialize: true })` before TensorFlow.js starts.
 */
async function start(name, prepare) {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('This browser has no WebGPU.');
  const device = await prepare(await adapter.requestDevice());
  tf.registerBackend(name, () => new WebGPUBackend(device, adapter.info));
  for (const kernel of tf.getKernelsForBackend('webgpu')) tf.registerKernel({ ...kernel, backendName: name });
  await tf.setBackend(name);
  const model = createModel();
  // A real GPU needs a batch to be kept busy.
  const images = model.createImages(adapter.info.isFallbackAdapter ? 1 : 128);

  return async () => {
    await tf.setBackend(name);
    const begin = performance.now();
    const output = model.predict(images);
    const scores = await output.data();
    output.dispose();
    return { scores, milliseconds: performance.now() - begin };
  };
}

async function compare() {
  const runs = {
    plain: await start('plain', (device) => device),
    hooked: await start('hooked', (device) => wrapDevice(device, { specialize: true, onSpecialize })),
  };

  say('Warming up…');
  await runs.plain();
  for (let quiet = 0; quiet < 16; quiet++) {
    const before = variants;
    await runs.hooked();
    await pause(50);
    if (variants > before) quiet = 0;
  }

  say('Measuring…');
  const best = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(runs)) {
      const result = await run();
      if (result.milliseconds < (best[name]?.milliseconds ?? Infinity)) best[name] = result;
      document.getElementById(name).textContent = `${best[name].milliseconds.toFixed(1)} ms`;
    }
  }
  const { plain, hooked } = best;
  const difference = Math.max(...plain.scores.map((score, i) => Math.abs(score - hooked.scores[i])));
  say(`With ${variants} variants, the model takes ${(hooked.milliseconds / plain.milliseconds).toFixed(2)} of the time. `
    + (difference === 0 ? 'The results are equal.' : `The results differ by at most ${difference.toPrecision(2)}.`));
}

compare().catch((error) => say(error.message));
