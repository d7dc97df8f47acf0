// Runs in the browser: an engine's work, with or without the device hook.
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { wrapDevice } from 'shaderopt/webgpu';
import { RenderTarget } from 'three/webgpu';
import { createScene } from '../../examples/three/scene.js';

const ENGINES = {
  async three(hook) {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    await hook(device);
    const { renderer, scene, camera } = await createScene(device, Object.assign(document.createElement('canvas'), { width: 64, height: 64 }));
    const target = new RenderTarget(64, 64);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    return renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 64);
  },

  // A small convolutional classifier with seeded weights.
  async tensorflow(hook) {
    tf.env().set('WEBGPU_CPU_FORWARD', false);
    await tf.setBackend('webgpu');
    await hook(tf.backend().device);
    let seed = 1;
    const random = (...shape) => tf.randomUniform(shape, -1, 1, 'float32', seed++);
    const features = tf.maxPool(tf.relu(tf.conv2d(random(2, 12, 12, 3), random(3, 3, 3, 4), 1, 'same')), 2, 2, 'valid');
    const hidden = tf.tanh(tf.mul(tf.matMul(tf.reshape(features, [2, 144]), random(144, 16)), 0.05));
    return tf.softmax(tf.add(tf.matMul(hidden, random(16, 10)), random(10))).data();
  },
};

window.runEngine = async (engine, options) => {
  const report = { optimized: 0, refused: [] };
  const callbacks = { onResult: () => report.optimized++, onError: (error) => report.refused.push(error.message) };
  const values = await ENGINES[engine]((device) => options && wrapDevice(device, { ...options, ...callbacks }));
  return { ...report, values: [...values] };
};
