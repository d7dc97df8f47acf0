import { wrapDevice } from 'shaderopt/webgpu';
import { createScene } from './scene.js';

const device = await (await navigator.gpu.requestAdapter()).requestDevice();

let before = 0;
let after = 0;
await wrapDevice(device, {
  minify: true,
  onResult({ stats }) {
    before += stats.inputBytes;
    after += stats.outputBytes;
  },
});

const { renderer, scene, camera } = await createScene(device, document.querySelector('canvas'));
renderer.render(scene, camera);
document.querySelector('p').textContent = `three.js generated ${before} bytes of WGSL, and the browser compiled ${after}.`;
