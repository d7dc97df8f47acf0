import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { load } from 'shaderopt';
import { launch, serve, skip } from './chromium.mjs';
import { ROOT } from './support.mjs';

const SCENE = `
  struct Camera { view: mat4x4f, near: f32 }
  struct Points { count: u32, items: array<vec3f> }
  struct Vertex { @location(3) at: vec3f, @builtin(instance_index) instance: u32, @location(0) id: u32 }
  @group(0) @binding(0) var<uniform> camera: Camera;
  @group(0) @binding(9) var<storage> points: Points;
  @group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>, 3>;
  @group(0) @binding(5) var<uniform> unused: f32;
  @group(2) @binding(0) var linear: sampler;
  @group(2) @binding(1) var comparing: sampler_comparison;
  @group(2) @binding(2) var colors: texture_2d<f32>;
  @group(2) @binding(3) var heights: texture_2d_array<f32>;
  @group(2) @binding(4) var shadows: texture_depth_cube_array;
  @group(2) @binding(5) var ids: texture_3d<u32>;
  @group(2) @binding(6) var samples: texture_multisampled_2d<i32>;
  @group(2) @binding(7) var video: texture_external;
  @group(3) @binding(0) var written: texture_storage_2d_array<rgba8unorm, write>;
  @group(3) @binding(1) var both: texture_storage_1d<r32float, read_write>;
  @group(3) @binding(2) var seen: texture_storage_3d<rg32uint, read>;

  @vertex fn vertex(in: Vertex, @location(1) cell: vec2i) -> @builtin(position) vec4f {
    return camera.view * vec4f(in.at + points.items[in.id], 1) + textureLoad(colors, cell, 0) + textureLoad(heights, cell, 0, 0);
  }
  fn sample(image: texture_2d<f32>) -> vec4f { return textureSample(image, linear, vec2f(camera.near)); }
  @fragment fn fragment() -> @location(0) vec4f {
    atomicAdd(&counts[textureLoad(ids, vec3i(), 0).x], u32(textureLoad(samples, vec2i(), 0).x));
    return sample(colors) * textureSampleCompare(shadows, comparing, vec3f(), 0, 0) + textureLoad(video, vec2i());
  }
  @compute @workgroup_size(1) fn compute() {
    textureStore(written, textureLoad(seen, vec3i()).xy, points.count, textureLoad(both, 0));
  }`;

/** Runs in the page. Makes each pipeline with a layout, and returns the first error. */
async function createPipelines({ code, layouts, vertexBuffer }) {
  window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  const { device } = window;
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  const layout = device.createPipelineLayout({ bindGroupLayouts: layouts.map((group) => device.createBindGroupLayout(group)) });
  device.createComputePipeline({ layout, compute: { module } });
  const fragment = { module, targets: [{ format: 'rgba8unorm' }] };
  device.createRenderPipeline({ layout, vertex: { module, buffers: [vertexBuffer] }, fragment });
  return (await device.popErrorScope())?.message;
}

describe('a real device', { skip }, () => {
  let browser;
  before(async () => { browser = await launch(); });
  after(() => browser?.close());

  async function open(t) {
    const page = await browser.newPage();
    await page.goto(`${await serve(t, ROOT)}/package.json`);
    return page;
  }

  test('takes the reflected layouts, and none that is any smaller', async (t) => {
    const page = await open(t);
    const { bindGroupLayouts, entryPoints: [{ vertexBuffer }] } = (await load()).reflect(SCENE);
    const errorWith = (layouts) => page.evaluate(createPipelines, { code: SCENE, layouts, vertexBuffer });
    assert.equal(await errorWith(bindGroupLayouts), undefined);
    const attributes = vertexBuffer.attributes.map(({ format, offset }) => `${format}@${offset}`);
    assert.deepEqual(attributes, ['float32x3@0', 'uint32@12', 'sint32x2@16']);

    const reductions = [
      ...[1, 2, 4].map((stage) => (entry) => entry.visibility & stage && (entry.visibility &= ~stage, true)),
      (entry) => entry.buffer && (entry.buffer.minBindingSize -= 1),
      (entry) => entry.texture?.sampleType === 'float' && (entry.texture.sampleType = 'unfilterable-float'),
    ];
    for (const [group, { entries }] of bindGroupLayouts.entries()) {
      for (const index of entries.keys()) {
        for (const reduce of reductions) {
          const layouts = structuredClone(bindGroupLayouts);
          if (reduce(layouts[group].entries[index])) assert.ok(await errorWith(layouts), JSON.stringify(layouts[group].entries[index]));
        }
      }
    }
    assert.equal(bindGroupLayouts[2].entries[3].texture.sampleType, 'unfilterable-float');
  });

  test("reports through the hook on the author's lines", async (t) => {
    const code = `diagnostic(warning, derivative_uniformity);
      // é 😀
      fn slope(x: f32) -> f32 {
        /* 😀 */ return dpdx(x);
      }
      @fragment fn main(@location(0) x: f32) -> @location(0) vec4f {
        if x > 0 { return vec4f(slope(x)); }
        return vec4f();
      }`;
    const page = await open(t);
    for (const options of [{}, { minify: true }]) {
      const [first] = await page.evaluate(async ([code, options]) => {
        const { wrapDevice } = await import('/js/dist/webgpu.js');
        const device = await wrapDevice(await (await navigator.gpu.requestAdapter()).requestDevice(), options);
        return (await device.createShaderModule({ code }).getCompilationInfo()).messages;
      }, [code, options]);
      assert.deepEqual([first.type, first.lineNum, first.linePos, first.offset], ['warning', 4, 25, code.indexOf('dpdx')]);
    }
  });
});
