import { after, quietly } from './patch.js';

const COMPUTE_STAGE = 4;

/** Stands for a pipeline with `layout: 'auto'` in the layouts that it has given out, without keeping it alive. */
export interface Owner {
  isWatched: boolean;
}

interface Layout {
  /** The bindings that take a dynamic offset, in the order of the offsets. */
  dynamic: readonly number[];
  owner?: Owner;
  /** Which of its owner's layouts it is. */
  index: number;
}

interface Entry {
  binding: number;
  resource: object;
  /** Whether the resource is a buffer that was given with a range. */
  isRange: boolean;
  offset: number;
  size: number | undefined;
}

/** A copy of a bind group's descriptor, since the app may change its own. */
export interface Group {
  layout: Layout;
  label: string | undefined;
  entries: Entry[];
}

function toEntry({ binding, resource }: GPUBindGroupEntry): Entry {
  const { buffer, offset = 0, size } = resource as Partial<GPUBufferBinding>;
  return { binding, resource: buffer ?? resource, isRange: buffer !== undefined, offset: buffer ? offset : 0, size };
}

function fromEntry({ binding, resource, isRange, offset, size }: Entry): GPUBindGroupEntry {
  return { binding, resource: (isRange ? { buffer: resource, offset, size } : resource) as GPUBindingResource };
}

/**
 * Remembers what is in the bind groups that a compute pipeline may use. A list in a descriptor is only read if it is an array,
 * since any other may have been used up. A group that is not known keeps the app's own pipeline in place.
 */
export class Groups {
  readonly #layouts = new WeakMap<GPUBindGroupLayout, Layout>();
  readonly #pipelineLayouts = new WeakMap<GPUPipelineLayout, (Layout | undefined)[]>();
  readonly #groups = new WeakMap<GPUBindGroup, Group>();

  constructor(device: GPUDevice) {
    after(device, 'createBindGroupLayout', (layout, { entries }) => {
      if (!Array.isArray(entries) || !entries.some((entry) => entry.buffer && entry.visibility & COMPUTE_STAGE)) return;
      const dynamic = entries.filter((entry) => entry.buffer?.hasDynamicOffset).map((entry) => entry.binding);
      this.#layouts.set(layout, { dynamic: dynamic.sort((a, b) => a - b), index: 0 });
    });
    after(device, 'createPipelineLayout', (layout, { bindGroupLayouts }) => {
      if (!Array.isArray(bindGroupLayouts)) return;
      this.#pipelineLayouts.set(layout, bindGroupLayouts.map((inner) => (inner ? this.#layouts.get(inner) : undefined)));
    });
    after(device, 'createBindGroup', (group, descriptor) => {
      const layout = this.#layouts.get(descriptor.layout);
      if (!layout || layout.owner?.isWatched === false || !Array.isArray(descriptor.entries)) return;
      this.#groups.set(group, { layout, label: descriptor.label, entries: descriptor.entries.map(toEntry) });
    });
  }

  get(group: GPUBindGroup | null | undefined): Group | undefined {
    return group ? this.#groups.get(group) : undefined;
  }

  /** Follows the layouts that a pipeline gives out. */
  watch(pipeline: GPUComputePipeline, layout: GPUPipelineLayout | 'auto', owner: Owner): void {
    const explicit = layout === 'auto' ? undefined : (this.#pipelineLayouts.get(layout) ?? []);
    after(pipeline, 'getBindGroupLayout', (given, index) => {
      const known = explicit ? explicit[index] : { dynamic: [], owner, index };
      if (known) this.#layouts.set(given, known);
    });
  }
}

/** A step on the way to the twins that have some resources. */
interface Branch {
  next?: WeakMap<object, Branch>;
  twins?: Map<number, { group: Group; twin: GPUBindGroup }>;
}

const MOST_TWINS = 1024;

function isSame(a: Group, b: Group): boolean {
  return a.layout.index === b.layout.index && a.label === b.label && a.entries.every((entry, i) => {
    const other = b.entries[i];
    return entry.binding === other?.binding && entry.offset === other.offset && entry.size === other.size;
  });
}

/**
 * A bind group that was made for an automatic layout fits no other pipeline, so a variant needs a twin of it.
 * Libraries make a new group for each dispatch, from pooled buffers. So twins are found by their resources, through
 * a tree of weak maps, and each goes when any of its resources does.
 */
export class Twins {
  readonly #device: GPUDevice;
  readonly #pipeline: GPUComputePipeline;
  #root: Branch = {};
  #count = 0;

  constructor(device: GPUDevice, pipeline: GPUComputePipeline) {
    this.#device = device;
    this.#pipeline = pipeline;
  }

  of(group: Group): GPUBindGroup {
    let branch = this.#root;
    let hash = group.layout.index;
    for (const { resource, offset, size = 0 } of group.entries) {
      let next = (branch.next ??= new WeakMap()).get(resource);
      if (!next) {
        next = {};
        branch.next.set(resource, next);
      }
      branch = next;
      hash = (Math.imul(hash, 31) + Math.imul(offset, 0x9e3779b1) + size) & 0x3fffffff;
    }
    const found = branch.twins?.get(hash);
    if (found && isSame(found.group, group)) return found.twin;

    const twin = this.#create(group);
    (branch.twins ??= new Map()).set(hash, { group, twin });
    this.#count = (this.#count + 1) % MOST_TWINS;
    if (this.#count === 0) this.#root = {};
    return twin;
  }

  /** If the app's group is invalid, so is its twin, and the app has had its error. */
  #create({ layout, label, entries }: Group): GPUBindGroup {
    return quietly(this.#device, () => this.#device.createBindGroup({
      label, layout: this.#pipeline.getBindGroupLayout(layout.index), entries: entries.map(fromEntry),
    }));
  }
}
