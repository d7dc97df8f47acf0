import type { Reflection, ShaderoptWorker } from 'shaderopt/worker';
import { byId, messageOf, show } from './dom.js';
import { Scene } from './scene.js';
import { isAssembly } from './state.js';

const SIDES = ['before', 'after'];
/** A frame time is the median of this many frames. A still picture draws no more. */
const FRAMES = 9;

async function requestDevice(): Promise<GPUDevice | undefined> {
  return (await (navigator.gpu as GPU | undefined)?.requestAdapter())?.requestDevice();
}

function say(note: string): void {
  show('picture-note', note);
  byId('frames', HTMLElement).hidden = note !== '';
}

/** The input's and the output's fragment shaders, side by side. */
export class Picture {
  readonly #device = requestDevice().catch(() => undefined);
  readonly #animate = byId('animate', HTMLInputElement);

  constructor() {
    this.#animate.checked = !matchMedia('(prefers-reduced-motion)').matches;
  }

  /** Starts to draw, and goes on until the signal aborts. */
  async show(shaderopt: ShaderoptWorker, shaders: [before: string, after: string], signal: AbortSignal): Promise<void> {
    try {
      const device = await this.#device;
      if (!device) throw new Error('This browser has no WebGPU, so there is no picture.');
      const scenes: Scene[] = [];
      let names: Reflection | undefined;
      for (const shader of shaders) {
        // WGSL goes to the browser as it stands; SPIR-V is translated with no pass.
        const code = isAssembly(shader) ? (await shaderopt.optimize(shader, { level: 'none', to: 'wgsl', signal })).code : shader;
        const reflection = await shaderopt.reflect(code, { signal });
        scenes.push(await Scene.create(device, code, reflection, (names ??= reflection)));
      }
      signal.throwIfAborted();
      say('');
      this.#play(device, scenes, signal).catch((error: unknown) => { say(messageOf(error)); });
    } catch (error) {
      signal.throwIfAborted();
      say(messageOf(error));
    }
  }

  async #play(device: GPUDevice, scenes: Scene[], signal: AbortSignal): Promise<void> {
    const sides = scenes.map((scene, i) => {
      const id = SIDES[i] ?? '';
      const context = byId(id, HTMLCanvasElement).getContext('webgpu') as unknown as GPUCanvasContext;
      context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
      return { id, scene, context, times: [] as number[] };
    });
    let seconds = 0;
    for (let frame = 0; !signal.aborted; frame++) {
      const now = await new Promise(requestAnimationFrame);
      if (this.#animate.checked) seconds = now / 1000;
      else if (frame >= FRAMES) continue;
      for (const { id, scene, context, times } of sides) {
        times[frame % FRAMES] = await scene.draw(context, seconds);
        if (frame % FRAMES === FRAMES - 1) show(`${id}-time`, `${times.toSorted((a, b) => a - b)[FRAMES >> 1]?.toFixed(1) ?? ''} ms`);
      }
    }
    for (const scene of scenes) scene.destroy();
  }
}
