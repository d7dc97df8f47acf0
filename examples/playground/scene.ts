// Draws any fragment shader over a whole target, with made-up inputs and resources.
import type { EntryPoint, Member, Reflection, Resource } from 'shaderopt';

// TypeScript's library has WebGPU's types, but not its flags.
const BUFFER = { COPY_DST: 0x08, UNIFORM: 0x40, STORAGE: 0x80 };
const TEXTURE = { COPY_DST: 0x02, BINDING: 0x04 };
const TEXELS = 64;

/** A triangle that covers the target, and passes its coordinates to each of the fragment shader's inputs. */
function vertexShader({ inputs }: EntryPoint): string {
  const varyings = inputs.filter((input) => input.location !== undefined);
  const fields = varyings.map((v, i) => `@location(${v.location ?? 0}) @interpolate(${v.interpolation ?? 'perspective'}) v${i}: ${v.type},`);
  const values = varyings.map(({ type }) => `${type}(vec4f(uv, 1, 1).${'xyzw'.slice(0, Number(/^vec(\d)/.exec(type)?.[1] ?? 1))}),`);
  return `struct Out { @builtin(position) position: vec4f, ${fields.join(' ')} }
    @vertex fn main(@builtin(vertex_index) i: u32) -> Out {
      let uv = vec2f(f32(i & 1) * 2, f32(i >> 1) * 2);
      return Out(vec4f(uv * 2 - 1, 0, 1), ${values.join(' ')});
    }`;
}

/** Fills the floats that are named like a size or a clock. The input's names serve, since the output's may be minified. */
function fillFloats(floats: Float32Array, members: Member[], size: number[], seconds: number): void {
  for (const { name, offset, type, size: bytes = 4, members: inner } of members) {
    const field = floats.subarray(offset / 4, (offset + bytes) / 4);
    if (inner) fillFloats(field, inner, size, seconds);
    else if (!/f32|\df\b/.test(type)) continue;
    else if (/resolution|size/i.test(name)) field.set(size.slice(0, field.length));
    else if (/time/i.test(name)) field.fill(seconds);
    else field.forEach((_, i) => { field[i] = Math.sin(offset + i * 2.4 + 1); });
  }
}

export class Scene {
  readonly #resources: (GPUBuffer | GPUTexture)[] = [];
  readonly #buffers: [GPUBuffer, Member[]][] = [];
  readonly #groups = new Map<number, GPUBindGroup>();

  private constructor(private readonly device: GPUDevice, private readonly pipeline: GPURenderPipeline) {}

  /** `names` is the reflection of the shader whose members name the uniforms. */
  static async create(device: GPUDevice, code: string, reflection: Reflection, names: Reflection): Promise<Scene> {
    const entry = reflection.entryPoints.find(({ stage }) => stage === 'fragment');
    if (!entry) throw new Error('Only a fragment shader has a picture.');
    const pipeline = await device.createRenderPipelineAsync({
      layout: 'auto',
      vertex: { module: device.createShaderModule({ code: vertexShader(entry) }) },
      fragment: { module: device.createShaderModule({ code }), entryPoint: entry.name, targets: [{ format: navigator.gpu.getPreferredCanvasFormat() }] },
    });
    const scene = new Scene(device, pipeline);
    const used = reflection.bindings.filter((_, i) => entry.bindings.includes(i));
    for (const group of new Set(used.map((resource) => resource.group))) {
      const entries = used.filter((resource) => resource.group === group).map((resource) => {
        const named = names.bindings.find((other) => other.group === group && other.binding === resource.binding);
        return { binding: resource.binding, resource: scene.#invent(resource, named ?? resource) };
      });
      scene.#groups.set(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
    }
    return scene;
  }

  #invent({ kind, type, size = 0, name }: Resource, named: Resource): GPUBindingResource {
    if (kind === 'sampler') return this.device.createSampler({ magFilter: 'linear', addressModeU: 'repeat', addressModeV: 'repeat' });
    if (kind === 'uniform' || kind === 'storage') {
      const buffer = this.device.createBuffer({ size: Math.ceil(size / 16) * 16, usage: BUFFER.UNIFORM | BUFFER.STORAGE | BUFFER.COPY_DST });
      this.#resources.push(buffer);
      this.#buffers.push([buffer, [{ ...named, offset: 0 }]]);
      return { buffer };
    }
    if (type !== 'texture_2d<f32>') throw new Error(`There is no stand-in for ${name}, a ${type}.`);
    const texture = this.device.createTexture({ size: [TEXELS, TEXELS], format: 'rgba8unorm', usage: TEXTURE.BINDING | TEXTURE.COPY_DST });
    const checks = Uint32Array.from({ length: TEXELS * TEXELS }, (_, i) => (((i >> 3) ^ (i >> 9)) & 1 ? 0xff2c53d9 : 0xffeff3f5));
    this.device.queue.writeTexture({ texture }, checks, { bytesPerRow: 4 * TEXELS }, [TEXELS, TEXELS]);
    this.#resources.push(texture);
    return texture.createView();
  }

  /** Draws a frame, and returns how many milliseconds the device took to finish it. */
  async draw(context: GPUCanvasContext, seconds: number): Promise<number> {
    const target = context.getCurrentTexture();
    for (const [buffer, members] of this.#buffers) {
      const floats = new Float32Array(buffer.size / 4);
      fillFloats(floats, members, [target.width, target.height, 1], seconds);
      this.device.queue.writeBuffer(buffer, 0, floats);
    }
    const encoder = this.device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(this.pipeline);
    for (const [group, bindGroup] of this.#groups) pass.setBindGroup(group, bindGroup);
    pass.draw(3);
    pass.end();
    const start = performance.now();
    this.device.queue.submit([encoder.finish()]);
    await this.device.queue.onSubmittedWorkDone();
    return performance.now() - start;
  }

  destroy(): void {
    for (const resource of this.#resources) resource.destroy();
  }
}
