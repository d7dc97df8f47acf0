// Stand-ins for the buffers, textures and samplers that an entry point uses.
import type { BindGroupLayoutEntry, EntryPoint, Resource } from 'shaderopt';
import { contentsOf, type Surroundings } from './data.js';

// TypeScript's library has WebGPU's types, but not its flags.
const BUFFER = { COPY_DST: 0x08, UNIFORM: 0x40, STORAGE: 0x80 };
export const TEXTURE = { COPY_DST: 0x02, BINDING: 0x04, STORAGE: 0x08, ATTACHMENT: 0x10 };

const STORAGE_BYTES = 4 << 20;
const TEXELS = 64;
const STORAGE_TEXELS = 512;
const FORMATS = {
  float: 'rgba8unorm', 'unfilterable-float': 'rgba8unorm', uint: 'rgba8uint', sint: 'rgba8sint', depth: 'depth16unorm',
} as const;
const CHECKS = Uint32Array.from({ length: TEXELS * TEXELS }, (_, i) => (((i >> 3) ^ (i >> 9)) & 1 ? 0xff2c53d9 : 0xffeff3f5));

export class Bindings {
  readonly groups: GPUBindGroup[] = [];
  readonly #owned: (GPUBuffer | GPUTexture)[] = [];
  readonly #uniforms = new Map<GPUBuffer, Resource>();

  /** `resources` are the input's, even for the output, whose names may be minified. */
  constructor(private readonly device: GPUDevice, private readonly resources: Resource[], private readonly surroundings: Surroundings) {}

  bind(pipeline: GPUPipelineBase, { bindGroupLayouts = [] }: EntryPoint): void {
    for (const [group, layout] of bindGroupLayouts.entries()) {
      const entries = layout.entries.map((entry) => ({ binding: entry.binding, resource: this.#standIn(group, entry) }));
      this.groups.push(this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
    }
  }

  setClock(seconds: number): void {
    for (const [buffer, resource] of this.#uniforms) {
      this.device.queue.writeBuffer(buffer, 0, contentsOf(resource, buffer.size, { ...this.surroundings, seconds }));
    }
  }

  destroy(): void {
    for (const owned of this.#owned) owned.destroy();
  }

  #standIn(group: number, { binding, buffer, sampler, texture, storageTexture }: BindGroupLayoutEntry): GPUBindingResource {
    const resource = this.resources.find((other) => other.group === group && other.binding === binding);
    if (!resource) throw new Error(`The input has nothing at group ${group}, binding ${binding}.`);
    if (buffer) return { buffer: this.#buffer(resource) };
    if (sampler?.type === 'comparison') return this.device.createSampler({ compare: 'less' });
    if (sampler) return this.device.createSampler({ magFilter: 'linear', addressModeU: 'repeat', addressModeV: 'repeat' });
    if (storageTexture) {
      const { format, viewDimension } = storageTexture;
      return this.#texture(format, viewDimension, STORAGE_TEXELS, TEXTURE.STORAGE).createView({ dimension: viewDimension });
    }
    if (!texture || texture.multisampled) throw new Error(`There is no stand-in for ${resource.name}, a ${resource.type}.`);
    const made = this.#texture(FORMATS[texture.sampleType], texture.viewDimension, TEXELS, TEXTURE.BINDING | TEXTURE.COPY_DST);
    if (texture.sampleType !== 'depth') {
      this.device.queue.writeTexture({ texture: made }, CHECKS, { bytesPerRow: 4 * TEXELS }, [made.width, made.height]);
    }
    return made.createView({ dimension: texture.viewDimension });
  }

  #buffer(resource: Resource): GPUBuffer {
    const isUniform = resource.kind === 'uniform';
    const size = Math.max(Math.ceil((resource.size ?? 0) / 16) * 16, isUniform ? 16 : STORAGE_BYTES);
    if (size > this.device.limits.maxStorageBufferBindingSize) throw new Error(`${resource.name} is larger than this GPU allows.`);
    const buffer = this.device.createBuffer({ size, usage: (isUniform ? BUFFER.UNIFORM : BUFFER.STORAGE) | BUFFER.COPY_DST });
    this.#owned.push(buffer);
    if (isUniform) this.#uniforms.set(buffer, resource);
    this.device.queue.writeBuffer(buffer, 0, contentsOf(resource, size, this.surroundings));
    return buffer;
  }

  #texture(format: GPUTextureFormat, view: GPUTextureViewDimension, side: number, usage: number): GPUTexture {
    const dimension = view === '1d' || view === '3d' ? view : '2d';
    const size = view === '1d' ? [side] : [side, side, view === '2d' ? 1 : 6];
    const texture = this.device.createTexture({ size, dimension, format, usage });
    this.#owned.push(texture);
    return texture;
  }
}
