import type { Buffers } from './buffers.js';
import type { Groups } from './groups.js';
import type { Pipeline, Variant } from './pipeline.js';
import type { Uniforms } from './shapes.js';

/** What the passes of a device look things up in. */
export interface Records {
  buffers: Buffers;
  groups: Groups;
  pipelines: WeakMap<GPUComputePipeline, Pipeline>;
}

/** As much as a uniform binding can be by default. */
const MOST_COPIED_WORDS = 16384;

type Offsets = ArrayLike<number> | undefined;
type Method = (this: GPUComputePassEncoder, ...args: unknown[]) => undefined;
type Methods = Record<'setPipeline' | 'setBindGroup' | 'dispatchWorkgroups' | 'dispatchWorkgroupsIndirect' | 'end', Method>;

/**
 * Swaps variants into a compute pass. Each of the app's calls goes to the real pass at once, and so gives the errors that it
 * always did. Only at a dispatch are both the pipeline and its uniforms known. Then the variant and its bind groups are set
 * over the app's, or the app's are put back.
 */
export class Pass implements Uniforms {
  readonly #records: Records;
  readonly #pass: GPUComputePassEncoder;
  readonly #setPipeline: Method;
  readonly #setBindGroup: Method;

  // What the app has set.
  #pipeline: GPUComputePipeline | undefined;
  #groups: (GPUBindGroup | null | undefined)[] = [];
  #offsets: Offsets[] = [];
  // What has been set over that.
  #variant: Variant | undefined;
  #twins: (GPUBindGroup | undefined)[] = [];

  constructor(records: Records, pass: GPUComputePassEncoder) {
    const methods = pass as unknown as Methods;
    const { setPipeline, setBindGroup, dispatchWorkgroups, dispatchWorkgroupsIndirect, end } = methods;
    this.#records = records;
    this.#pass = pass;
    this.#setPipeline = setPipeline;
    this.#setBindGroup = setBindGroup;

    methods.setPipeline = (...args) => {
      setPipeline.apply(pass, args);
      this.#pipeline = args[0] as GPUComputePipeline;
      this.#variant = undefined;
    };
    methods.setBindGroup = (...args) => {
      setBindGroup.apply(pass, args);
      this.#noteGroup(Number(args[0]) >>> 0, args[1] as GPUBindGroup | null, args[2] as Offsets, args[3] as number, args[4] as number);
    };
    methods.dispatchWorkgroups = (...args) => {
      this.#prepare();
      dispatchWorkgroups.apply(pass, args);
    };
    methods.dispatchWorkgroupsIndirect = (...args) => {
      this.#prepare();
      dispatchWorkgroupsIndirect.apply(pass, args);
    };
    methods.end = () => {
      this.#pipeline = this.#variant = undefined;
      this.#groups = [];
      this.#twins = [];
      end.call(pass);
    };
  }

  #noteGroup(index: number, group: GPUBindGroup | null, offsets: Offsets, start = 0, length?: number): void {
    this.#groups[index] = group;
    this.#offsets[index] = offsets?.length ? Array.prototype.slice.call(offsets, start, start + (length ?? offsets.length)) : undefined;
    if (index < this.#twins.length) this.#twins[index] = undefined;
  }

  words(index: number, binding: number): Int32Array | undefined {
    const group = this.#records.groups.get(this.#groups[index]);
    const entry = group?.entries.find((candidate) => candidate.binding === binding);
    if (!group || !entry) return undefined;
    const offset = entry.offset + (this.#offsets[index]?.[group.layout.dynamic.indexOf(binding)] ?? 0);
    const words = this.#records.buffers.words(entry.resource);
    if (!words || offset / 4 >= words.length) return undefined;
    return offset === 0 ? words : words.subarray(offset / 4);
  }

  /** The present guesses, in a form that holds none of the app's objects. */
  copy(): Uniforms {
    const copies: Map<number, Int32Array | undefined>[] = [];
    this.#groups.forEach((group, index) => {
      const entries = this.#records.groups.get(group)?.entries ?? [];
      copies[index] = new Map(entries.map(({ binding, size = Infinity }) => [
        binding, this.words(index, binding)?.slice(0, Math.min(size / 4, MOST_COPIED_WORDS)),
      ]));
    });
    return copied(copies);
  }

  #prepare(): void {
    const app = this.#pipeline;
    if (!app) return;
    const watched = this.#records.pipelines.get(app);
    let variant = watched?.choose(this);
    if (watched && variant?.twins && !this.#owns(watched, variant.groups)) variant = undefined;
    if (variant !== this.#variant) this.#setPipeline.call(this.#pass, variant?.pipeline ?? app);
    this.#variant = variant;

    const twinned = variant?.twins ? variant.groups : 0;
    for (let index = 0; index < Math.max(twinned, this.#twins.length); index++) {
      const group = index < twinned ? this.#records.groups.get(this.#groups[index]) : undefined;
      const twin = group && variant?.twins?.of(group);
      if (twin !== this.#twins[index]) this.#setBindGroup.call(this.#pass, index, twin ?? this.#groups[index]);
      this.#twins[index] = twin;
    }
  }

  /** Whether each of the first groups that is set was made for the pipeline's automatic layout, and so can have a twin. */
  #owns(pipeline: Pipeline, count: number): boolean {
    for (let index = 0; index < count; index++) {
      const group = this.#groups[index];
      if (group && this.#records.groups.get(group)?.layout.owner !== pipeline.owner) return false;
    }
    return true;
  }
}

/** A closure that was made in a method would keep the pass alive. */
function copied(copies: Map<number, Int32Array | undefined>[]): Uniforms {
  return { words: (group, binding) => copies[group]?.get(binding) };
}
