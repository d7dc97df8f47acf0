// Runs any fragment or compute shader, with made-up inputs.
import type { Constant, EntryPoint } from 'shaderopt';
import type { Pin } from '../run.js';
import { TEXTURE, type Bindings } from './bindings.js';
import { numberOf } from './data.js';

export const PICTURE_SIZE: [number, number] = [400, 300];

/** A dispatch has at most this many invocations, so that one vector for each fits in a storage buffer's stand-in. */
const MOST_INVOCATIONS = 1 << 18;

export interface Shader {
  /** WGSL. */
  code: string;
  entry: EntryPoint;
  overrides: Constant[];
}

export interface Workload {
  /** Encodes an amount of work, in frames or in workgroups. Frames go to the target, or else to a texture that nobody sees. */
  encode(encoder: GPUCommandEncoder, amount: number, target?: GPUTexture): void;
  bindings: Bindings;
}

/** A triangle that covers the target, and passes its coordinates to each of the fragment shader's inputs. */
function vertexShader({ inputs }: EntryPoint): string {
  const varyings = inputs.filter((input) => input.location !== undefined);
  const fields = varyings.map(({ location = 0, interpolation = 'perspective', type }, i) => (
    `@location(${location}) @interpolate(${interpolation}) v${i}: ${type},`
  ));
  const values = varyings.map(({ type }) => `${type}(vec4f(uv, 1, 1).${'xyzw'.slice(0, Number(/^vec(\d)/.exec(type)?.[1] ?? 1))}),`);
  return `struct Out { @builtin(position) position: vec4f, ${fields.join(' ')} }
    @vertex fn main(@builtin(vertex_index) i: u32) -> Out {
      let uv = vec2f(f32(i & 1) * 2, f32(i >> 1) * 2);
      return Out(vec4f(uv * 2 - 1, 0, 1), ${values.join(' ')});
    }`;
}

/** The input is given the values of the overrides that are pinned in the output. */
function stageOf(device: GPUDevice, { code, entry, overrides }: Shader, pins: Pin[]): GPUProgrammableStage {
  const constants: Record<string, number> = {};
  for (const { name, id, type } of overrides) {
    const text = pins.find((pin) => pin.name === name || pin.name === String(id))?.scalars[0];
    if (text) constants[id ?? name] = numberOf(text, type);
  }
  return { module: device.createShaderModule({ code }), entryPoint: entry.name, constants };
}

export async function createDrawing(device: GPUDevice, shader: Shader, bindings: Bindings, pins: Pin[]): Promise<Workload> {
  const format = navigator.gpu.getPreferredCanvasFormat();
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: { module: device.createShaderModule({ code: vertexShader(shader.entry) }) },
    fragment: { ...stageOf(device, shader, pins), targets: [{ format }] },
  });
  bindings.bind(pipeline, shader.entry);
  const unseen = device.createTexture({ size: PICTURE_SIZE, format, usage: TEXTURE.ATTACHMENT });
  return {
    bindings,
    encode(encoder, frames, target = unseen) {
      const view = target.createView();
      // Each frame has a pass of its own, since within one a GPU may skip what is drawn over.
      for (let frame = 0; frame < frames; frame++) {
        const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
        pass.setPipeline(pipeline);
        bindings.groups.forEach((group, i) => { pass.setBindGroup(i, group); });
        pass.draw(3);
        pass.end();
      }
    },
  };
}

/** The workgroups of one dispatch, as a power of two. A size that only the pipeline knows is taken as 64. */
function mostWorkgroups([x, y, z]: [number, number, number]): number {
  const fitting = MOST_INVOCATIONS / (x * y * z || 64);
  return Math.min(2 ** Math.floor(Math.log2(fitting)), 1 << 15);
}

/** The amounts are powers of two. Workgroups that have rows are laid out in a square, and others in a line. */
export async function createKernel(device: GPUDevice, shader: Shader, bindings: Bindings, pins: Pin[]): Promise<Workload> {
  const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: stageOf(device, shader, pins) });
  bindings.bind(pipeline, shader.entry);
  const size = shader.entry.workgroupSize ?? [1, 1, 1];
  return {
    bindings,
    encode(encoder, workgroups) {
      const each = Math.min(workgroups, mostWorkgroups(size));
      const rows = size[1] > 1 ? 2 ** Math.floor(Math.log2(each) / 2) : 1;
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      bindings.groups.forEach((group, i) => { pass.setBindGroup(i, group); });
      for (let done = 0; done < workgroups; done += each) pass.dispatchWorkgroups(each / rows, rows);
      pass.end();
    },
  };
}
