// Runs the input and the output on the visitor's GPU: their times, and for a fragment shader their pictures.
import type { CostChange, EntryPointCost, Loop, Resource } from 'shaderopt';
import { isAssembly } from '../assembly.js';
import { button, byId, counted, cover, messageOf, show, uncover } from '../dom.js';
import { describeFailure } from '../optimizer.js';
import { showFigure } from '../report.js';
import type { Pin, Run } from '../run.js';
import { Bindings } from './bindings.js';
import { compare, lostDevices, Stalled, submit, type Pair, type Timing } from './timing.js';
import { createDrawing, createKernel, PICTURE_SIZE, type Shader } from './workload.js';

/** An entry point of a run. */
export interface Subject {
  run: Run;
  cost: CostChange;
  loops: Loop[];
}

const SIDES = ['before', 'after'] as const;
const MOST_FRAMES = 1 << 10;
const MOST_WORKGROUPS = 1 << 22;
/** A picture of a shader that is dearer than this could take a small GPU seconds. */
const MOST_CYCLES = 1_000_000;
/** Times that are closer than this are not told apart. */
const LEAST_RATIO = 1.1;

/** A page cannot interrupt a GPU, and half-typed loops are often endless. So a doubtful shader waits for the visitor's word. */
function findDoubt({ cost, loops }: Subject): string | undefined {
  const endless = loops.findLast((loop) => !loop.ends);
  if (endless) return `The loop on line ${endless.line} may never end, which would freeze the GPU.`;
  return cost.before.cycles > MOST_CYCLES ? 'This shader is so costly that it may freeze the GPU.' : undefined;
}

async function requestDevice(): Promise<GPUDevice | undefined> {
  const adapter = await (navigator.gpu as GPU | undefined)?.requestAdapter();
  return adapter?.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });
}

/** WGSL goes to the browser as it stands. SPIR-V is translated with no pass, which may move the buffers that pins are in. */
async function toShader({ shaderopt, options, pins }: Run, text: string, { name, stage }: EntryPointCost) {
  const { signal } = options;
  const translated = isAssembly(text) ? await shaderopt.optimize(text, { level: 'none', to: 'wgsl', signal }) : undefined;
  const code = translated?.code ?? text;
  const { entryPoints, constants, bindings } = await shaderopt.reflect(code, { signal });
  const ofStage = entryPoints.filter((entry) => entry.stage === stage);
  const entry = ofStage.find((other) => other.name === name) ?? ofStage[0];
  if (!entry) throw new Error(`WGSL has no ${stage} shader for ${name}.`);
  const pushConstants = translated?.movedBindings.find((moved) => moved.kind === 'push-constant')?.to ?? null;
  const placed = pins.map((pin) => ({ ...pin, place: pin.place && { ...pin.place, buffer: pin.place.buffer ?? pushConstants } }));
  return { shader: { code, entry, overrides: constants }, resources: bindings, pins: placed };
}

/** What it makes is destroyed when the signal aborts. */
async function createWorkload(device: GPUDevice, shader: Shader, resources: Resource[], pins: Pin[], signal: AbortSignal) {
  const bindings = new Bindings(device, resources, { pins, size: PICTURE_SIZE, seconds: 0 });
  const workload = await (shader.entry.stage === 'compute' ? createKernel : createDrawing)(device, shader, bindings, pins);
  if (signal.aborted) bindings.destroy();
  signal.throwIfAborted();
  signal.addEventListener('abort', () => { bindings.destroy(); });

  // Work that is not valid takes no time, and would pass for a fast shader.
  const encoder = device.createCommandEncoder();
  workload.encode(encoder, 1);
  device.pushErrorScope('validation');
  encoder.finish();
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return workload;
}

function milliseconds(time: number): string {
  return time.toLocaleString(undefined, { maximumSignificantDigits: 3 });
}

function showTiming({ amount, times, isClear }: Timing, isPicture: boolean): void {
  const [before = 0, after = 0] = times.map((time) => (isPicture ? time / amount : time));
  const detail = `${milliseconds(before)} → ${milliseconds(after)} ms`;
  if (Math.max(before, after) < LEAST_RATIO * Math.min(before, after)) showFigure('measured', 'About equal', detail);
  else if (!isClear) showFigure('measured', 'Too noisy', detail);
  else if (before > after) showFigure('measured', `${(before / after).toFixed(1)}× faster`, detail, 'good');
  else showFigure('measured', `${(after / before).toFixed(1)}× slower`, detail, 'bad');
  for (const [side, time] of [['before', before], ['after', after]] as const) {
    show(`${side}-time`, `${milliseconds(time)} ms`);
    byId(`${side}-bar`, HTMLElement).style.width = `${100 * time / Math.max(before, after)}%`;
  }
  show('workload', `${counted(amount, 'workgroup')} on made-up data. Uniforms hold the values that you give.`);
}

export class Preview {
  readonly #animate = byId('animate', HTMLInputElement);
  #device?: Promise<GPUDevice | undefined>;
  /** The source that the visitor has chosen to run in spite of a doubt. */
  #trusted = '';

  constructor() {
    this.#animate.checked = !matchMedia('(prefers-reduced-motion)').matches;
  }

  clear(why: string): void {
    cover('preview', why);
    show('measured', why);
  }

  /** Goes on until the run's signal aborts. */
  async show(subject: Subject): Promise<void> {
    const { signal } = subject.run.options;
    try {
      await this.#run(subject);
    } catch (error) {
      // A stalled device would keep every later shader waiting.
      if (error instanceof Stalled) this.#device = undefined;
      if (signal.aborted) return;
      this.#decline(error instanceof Stalled ? messageOf(error) : `This shader cannot be run here. ${describeFailure(error)}`);
    }
  }

  #decline(...why: (string | Node)[]): void {
    cover('preview', ...why);
    show('measured', 'Not run.');
  }

  #openDevice(): Promise<GPUDevice | undefined> {
    this.#device ??= requestDevice().then((device) => {
      void device?.lost.then(() => {
        lostDevices.add(device);
        this.#device = undefined;
      });
      return device;
    }, () => undefined);
    return this.#device;
  }

  async #run(subject: Subject): Promise<void> {
    const { run, cost } = subject;
    const { signal } = run.options;
    const isPicture = cost.before.stage === 'fragment';
    const device = await this.#openDevice();
    signal.throwIfAborted();
    show('adapter', device?.adapterInfo.isFallbackAdapter ? 'emulated in software' : '');
    byId('preview', HTMLElement).dataset.stage = cost.before.stage;
    const doubt = run.source === this.#trusted ? undefined : findDoubt(subject);
    if (!device) {
      this.#decline('This browser has no WebGPU, so the shaders are not run.');
    } else if (!isPicture && cost.before.stage !== 'compute') {
      this.#decline('Only fragment and compute shaders are run.');
    } else if (doubt) {
      this.#decline(doubt, button('Run anyway', () => {
        this.#trusted = run.source;
        void this.show(subject);
      }));
    } else {
      this.clear('Timing…');
      const pair = await this.#createPair(device, subject);
      showTiming(await compare(device, pair, isPicture ? MOST_FRAMES : MOST_WORKGROUPS, signal), isPicture);
      if (isPicture) await this.#play(device, pair, signal);
      else uncover('preview');
    }
  }

  async #createPair(device: GPUDevice, { run, cost }: Subject): Promise<Pair> {
    const before = await toShader(run, run.source, cost.before);
    const after = await toShader(run, run.code, cost.after);
    const create = (shader: Shader) => createWorkload(device, shader, before.resources, before.pins, run.options.signal);
    return [await create(before.shader), await create(after.shader)];
  }

  async #play(device: GPUDevice, pair: Pair, signal: AbortSignal): Promise<void> {
    const sides = pair.map((workload, i) => {
      const context = byId(SIDES[i] ?? '', HTMLCanvasElement).getContext('webgpu') as unknown as GPUCanvasContext;
      context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
      return { workload, context };
    });
    let seconds = 0;
    for (;;) {
      const now = await new Promise(requestAnimationFrame);
      signal.throwIfAborted();
      if (this.#animate.checked) seconds = now / 1000;
      await Promise.all(sides.map(({ workload, context }) => {
        workload.bindings.setClock(seconds);
        return submit(device, workload, 1, context.getCurrentTexture());
      }));
      signal.throwIfAborted();
      uncover('preview');
      if (!this.#animate.checked) await new Promise((resolve) => { this.#animate.onchange = resolve; });
    }
  }
}
