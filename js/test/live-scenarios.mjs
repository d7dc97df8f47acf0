// Apps for live.test.mjs, which run in Chromium and on Dawn for Node. Each runs on a plain device and on a hooked one,
// and must log the same on both.
import { wrapDevice, wrapGPU } from '../dist/webgpu.js';

const UNIFORM = 0x40 | 0x8;
const STORAGE = 0x80 | 0x8 | 0x4;
const COMPUTE = 4;

const CODE = `
struct Params { time: f32, trips: u32, divisor: u32, frame: u32 }
override offset = 0u;
@group(0) @binding(0) var<storage, read_write> results: array<u32>;
@group(1) @binding(2) var<uniform> params: Params;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
  tile[id] = id * 977;
  workgroupBarrier();
  if id == 63 { return; }
  var sum = offset + bitcast<u32>(params.time);
  for (var i = 0u; i < params.trips; i++) { sum += (tile[(id + i) % 64] + i) / params.divisor; }
  if params.frame % 2 == 1 { sum++; }
  results[id] = sum;
}`;

const params = (trips, divisor, time = 0, frame = 0) => new Uint32Array([time, trips, divisor, frame]);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function check(holds, message) {
  if (!holds) throw new Error(message);
}

/** The steps that the apps share. */
class App {
  log = [];
  variants = [];
  /** How often a pipeline that the app has not made was set. */
  swaps = 0;
  pipelines = new WeakSet();

  constructor(device, isHooked) {
    Object.assign(this, { device, isHooked, results: device.createBuffer({ size: 256, usage: STORAGE }) });
    device.addEventListener('uncapturederror', ({ error }) => this.log.push(`uncaptured: ${error.message}`));
  }

  descriptor(layout = 'auto', constants = {}) {
    return { label: 'sum', layout, compute: { module: this.device.createShaderModule({ code: CODE, label: 'kernel' }), constants } };
  }

  own(pipeline) {
    this.pipelines.add(pipeline);
    return pipeline;
  }

  pipeline(...args) {
    return this.own(this.device.createComputePipeline(this.descriptor(...args)));
  }

  uniform(values, size = 16) {
    const buffer = this.device.createBuffer({ size, usage: UNIFORM });
    this.device.queue.writeBuffer(buffer, 0, values);
    return buffer;
  }

  groups(pipeline, range, results = this.results) {
    return [[0, { buffer: results }], [2, range]].map(([binding, resource], index) => this.device.createBindGroup({
      label: `group ${index}`, layout: pipeline.getBindGroupLayout(index), entries: [{ binding, resource }],
    }));
  }

  encode(pipeline, groups, dispatch = (pass) => pass.dispatchWorkgroups(1), ...offsets) {
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, groups[0]);
    pass.setBindGroup(1, groups[1], ...offsets);
    dispatch(pass);
    pass.end();
    return encoder.finish();
  }

  run(...args) {
    this.device.queue.submit([this.encode(...args)]);
  }

  /** Repeats a step until it is hot, and waits until there are so many variants. */
  async warm(step, variants = 1) {
    for (let i = 0; i < 16; i++) step(i);
    for (let waited = 0; this.isHooked && this.variants.length < variants; waited += 10) {
      check(waited < 60000, `only ${this.variants.length} of ${variants} variants came`);
      await pause(10);
    }
  }

  /** Logs the results of a step, which must or must not have run a variant. */
  async note(step, isSwapped = true, results = this.results) {
    const before = this.swaps;
    step();
    check(!this.isHooked || this.swaps > before === isSwapped, `step ${this.log.length} ${isSwapped ? 'ran no' : 'ran a'} variant`);
    const copy = this.device.createBuffer({ size: 256, usage: 0x1 | 0x8 });
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(results, 0, copy, 0, 256);
    this.device.queue.submit([encoder.finish()]);
    await copy.mapAsync(1);
    this.log.push(new Uint32Array(copy.getMappedRange()).join());
  }

  async noteError(step) {
    this.device.pushErrorScope('validation');
    step();
    const error = await this.device.popErrorScope();
    check(error, `step ${this.log.length} gave no error`);
    this.log.push(error.message);
  }

  copyOnGPU(from, to) {
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(from, 0, to, 0, 16);
    this.device.queue.submit([encoder.finish()]);
  }
}

export const scenarios = {
  async 'a uniform changes behind the back of the hook'(app) {
    const { device } = app;
    const pipeline = app.pipeline();
    const buffer = app.uniform(params(40, 7));
    const groups = app.groups(pipeline, { buffer });
    const run = () => app.run(pipeline, groups);
    const restore = () => device.queue.writeBuffer(buffer, 0, params(40, 7));
    await app.warm(run);
    await app.note(run);
    if (app.isHooked) {
      const [{ label, entryPoint, values, gain }] = app.variants;
      check(label === 'sum' && entryPoint === 'main' && gain > 1.1, JSON.stringify(app.variants));
      check(JSON.stringify(values) === '{"params.trips":40,"params.divisor":7,"params.frame":0}', JSON.stringify(values));
    }

    await app.note(() => { // written after encoding
      const commands = app.encode(pipeline, groups);
      device.queue.writeBuffer(buffer, 0, params(9, 0));
      device.queue.submit([commands]);
    });
    await app.note(run, false); // and now the hook knows

    restore();
    const source = device.createBuffer({ size: 16, usage: STORAGE });
    device.queue.writeBuffer(source, 0, params(41, 7));
    app.copyOnGPU(source, buffer);
    await app.note(run);

    restore();
    const staging = device.createBuffer({ size: 16, usage: 0x2 | 0x4 });
    await staging.mapAsync(2);
    new Uint32Array(staging.getMappedRange()).set(params(40, 3));
    staging.unmap();
    app.copyOnGPU(staging, buffer);
    await app.note(run);
    check(new Set(app.log).size === 4, 'the values made no difference');
  },

  async 'a buffer that was mapped at creation, overrides, an asynchronous pipeline and indirect dispatch'(app) {
    const { device } = app;
    const descriptor = app.descriptor('auto', { offset: 1000 });
    const pending = device.createComputePipelineAsync(descriptor);
    descriptor.compute.constants.offset = 5; // too late to count
    const pipeline = app.own(await pending);
    const buffer = device.createBuffer({ size: 512, usage: UNIFORM, mappedAtCreation: true });
    new Uint32Array(buffer.getMappedRange(256)).set(params(40, 7));
    buffer.unmap();
    const counts = device.createBuffer({ size: 12, usage: 0x100 | 0x8 });
    device.queue.writeBuffer(counts, 0, new Uint32Array([1, 1, 1]));
    const groups = app.groups(pipeline, { buffer, offset: 256, size: 16 });
    const run = () => app.run(pipeline, groups, (pass) => pass.dispatchWorkgroupsIndirect(counts, 0));
    await app.warm(run);
    await app.note(run);
  },

  async 'an explicit layout with a dynamic offset'(app) {
    const { device } = app;
    const bindGroupLayouts = [[0, { type: 'storage' }], [2, { hasDynamicOffset: true }]].map(([binding, buffer]) =>
      device.createBindGroupLayout({ entries: [{ binding, visibility: COMPUTE, buffer }] }));
    const pipeline = app.pipeline(device.createPipelineLayout({ bindGroupLayouts }));
    const buffer = app.uniform(params(40, 7), 1024);
    device.queue.writeBuffer(buffer, 256, new Uint32Array([9, ...params(50, 3), 9]), 1, 4);
    device.queue.writeBuffer(buffer, 512, params(2, 2).buffer);
    const groups = app.groups(pipeline, { buffer, size: 16 });
    const at = (...offsets) => () => app.run(pipeline, groups, undefined, ...offsets);
    await app.warm(() => [at([0])(), at([256])()], 2);
    await app.note(at([0]));
    await app.note(at(new Uint32Array([0, 256, 512]), 1, 1));
    await app.note(at([512]), false);
  },

  async 'pooled buffers, new bind groups and several shapes in one pass'(app) {
    const pipeline = app.pipeline();
    const pool = [0, 1, 2].map(() => app.uniform(params(0, 0)));
    const other = app.device.createBuffer({ size: 256, usage: STORAGE });
    const frame = (number, shapes) => app.run(pipeline, app.groups(pipeline, { buffer: pool[0] }), (pass) => {
      for (const [i, [trips, divisor]] of shapes.entries()) {
        const buffer = pool[(number + i) % pool.length];
        app.device.queue.writeBuffer(buffer, 0, params(trips, divisor, number));
        const groups = app.groups(pipeline, { buffer }, i === 0 ? other : app.results);
        if (i < 2) pass.setBindGroup(0, groups[0]); // the last dispatch relies on the group that is still set
        pass.setBindGroup(1, groups[1]);
        pass.dispatchWorkgroups(1);
      }
    });
    await app.warm((number) => frame(number, [[40, 7], [48, 5]]), 2);
    await app.note(() => frame(1, [[40, 7], [48, 5]]));
    await app.note(() => frame(2, [[48, 5], [40, 7]]), true, other);
    await app.note(() => frame(3, [[48, 5], [40, 7], [3, 3]]));
  },

  async 'a member that keeps changing is given up on, and the others are not'(app) {
    const pipeline = app.pipeline();
    const buffer = app.uniform(params(0, 0));
    const groups = app.groups(pipeline, { buffer });
    let frame = 0;
    const run = () => {
      app.device.queue.writeBuffer(buffer, 0, params(40, 7, frame, frame++));
      app.run(pipeline, groups);
    };
    await app.warm(() => Array.from({ length: 4 }, run));
    await app.note(run);
    await app.note(run);
    check(!app.isHooked || app.variants.length === 1 && !('params.frame' in app.variants[0].values), JSON.stringify(app.variants));
  },

  async 'the number of variants is bounded'(app) {
    const pipeline = app.pipeline();
    const groups = Array.from({ length: 20 }, (_, i) => app.groups(pipeline, { buffer: app.uniform(params(100, 3 + i)) }));
    const frame = () => groups.forEach((group) => app.run(pipeline, group));
    await app.warm(frame, 0);
    for (let i = 0; app.isHooked && app.variants.length < 16 && i < 1000; i++) {
      frame();
      await pause(50);
    }
    await app.note(frame);
    await pause(app.isHooked ? 500 : 0);
    check(!app.isHooked || app.variants.length === 16, `${app.variants.length} variants`);
  },

  async 'errors are the same, and come once'(app) {
    const pipeline = app.pipeline();
    const buffer = app.uniform(params(40, 7));
    const groups = app.groups(pipeline, { buffer });
    await app.warm(() => app.run(pipeline, groups));
    const foreign = app.groups(app.pipeline(), { buffer });
    await app.noteError(() => app.encode(pipeline, [foreign[0], groups[1]]));
    await app.noteError(() => app.encode(pipeline, groups, (pass) => pass.dispatchWorkgroups(1 << 30)));
    await app.noteError(() => app.encode(pipeline, [null, groups[1]]));
    let invalid;
    await app.noteError(() => { invalid = app.groups(pipeline, { buffer, size: 8 }); });
    await app.noteError(() => app.encode(pipeline, invalid));
    const doomed = app.device.createBuffer({ label: 'doomed', size: 256, usage: STORAGE });
    const commands = app.encode(pipeline, app.groups(pipeline, { buffer }, doomed));
    doomed.destroy();
    await app.noteError(() => app.device.queue.submit([commands]));
    await app.note(() => app.run(pipeline, groups));
  },

  async 'what the app has dropped is collected'(app) {
    const pipeline = app.pipeline();
    const buffer = app.uniform(params(40, 7));
    async function useAndDrop() {
      const dropped = { pipeline: app.pipeline(), results: app.device.createBuffer({ size: 256, usage: STORAGE }) };
      const run = () => [pipeline, dropped.pipeline].forEach((p) => app.run(p, app.groups(p, { buffer }, dropped.results)));
      await app.warm(run, 2);
      await app.note(run, true, dropped.results);
      return Object.entries(dropped).map(([name, object]) => [name, new WeakRef(object)]);
    }
    const references = await useAndDrop();
    const alive = () => references.filter(([, reference]) => reference.deref()).map(([name]) => name);
    for (let i = 0; i < 20 && alive().length > 0; i++) {
      await pause(20);
      globalThis.gc();
    }
    check(alive().length === 0, `still alive: ${alive()}`);
    await app.note(() => app.run(pipeline, app.groups(pipeline, { buffer })));
  },
};

/** Returns the logs of a scenario on a plain device and on a hooked one. The first scenario goes through wrapGPU. */
export async function play(gpu, name) {
  const logs = [];
  const { setPipeline } = GPUComputePassEncoder.prototype;
  for (const isHooked of [false, true]) {
    let app;
    const options = { specialize: true, onSpecialize: (variant) => app.variants.push(variant) };
    const source = { requestAdapter: () => gpu.requestAdapter() };
    const throughGPU = name === Object.keys(scenarios)[0];
    if (isHooked && throughGPU) await wrapGPU(source, options);
    const device = await (await source.requestAdapter()).requestDevice();
    if (isHooked && !throughGPU) await wrapDevice(device, options);
    app = new App(device, isHooked);
    GPUComputePassEncoder.prototype.setPipeline = function (pipeline) {
      if (!app.pipelines.has(pipeline)) app.swaps++;
      setPipeline.call(this, pipeline);
    };
    try {
      await scenarios[name](app);
    } finally {
      GPUComputePassEncoder.prototype.setPipeline = setPipeline;
      device.destroy();
    }
    logs.push(app.log);
  }
  return logs;
}
