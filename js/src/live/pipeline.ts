import type { ShaderError } from '../error.js';
import type { ShaderoptWorker } from '../worker.js';
import { draft, plan, type Compiler, type Member, type Plan } from './compiler.js';
import { Twins, type Owner } from './groups.js';
import { quietly } from './patch.js';
import { Shapes, type Shape, type Uniforms } from './shapes.js';
import type { Specialization } from './specialization.js';

/** The dispatches after which a pipeline is looked at. */
const HOT = 4;
/** The dispatches with the same values after which those get a variant. */
const STEADY = 8;
/** A shape that found no room asks again after this many, and may then replace a variant that was not used in as many. */
const RETRY = 256;
/** The dispatches that are remembered while the worker looks for the members, so that a short burst is not lost. */
const MOST_REMEMBERED = 64;
const MOST_VARIANTS_OF_PIPELINE = 16;
const MOST_VARIANTS_OF_DEVICE = 256;

export interface Variant {
  pipeline: GPUComputePipeline;
  /** Only with `layout: 'auto'`. */
  twins?: Twins;
  groups: number;
}

/** What the pipelines of a device share. */
export interface Context {
  device: GPUDevice;
  /** The device's own methods, which the hook does not see. */
  own: Pick<GPUDevice, 'createShaderModule' | 'createComputePipelineAsync'>;
  compiler: Compiler;
  variants: number;
  isDestroyed: boolean;
  runsBothArms: boolean;
  onSpecialize?: (specialization: Specialization) => void;
  onError: (error: ShaderError, shader: Shader) => void;
}

/** What a shader module was made from. */
export interface Shader {
  code: string;
  label?: string;
}

/** What a pipeline was made from. */
export interface Recipe {
  shader: Shader;
  label: string;
  layout: GPUPipelineLayout | 'auto';
  entryPoint: string | undefined;
  constants: Record<string, number>;
}

/** A pipeline's part of its device's variants. It is given back when the pipeline has been collected. */
interface Share {
  context: WeakRef<Context>;
  variants: number;
}

function change(share: Share, variants: number): void {
  share.variants += variants;
  const context = share.context.deref();
  if (context) context.variants += variants;
}

const collected = new FinalizationRegistry<Share>((share) => { change(share, -share.variants); });

/** Watches the dispatches of one of the app's pipelines, and has variants made for the values that keep coming back. */
export class Pipeline {
  readonly owner: Owner = { isWatched: true };
  readonly #context: Context;
  readonly #recipe: Recipe;
  readonly #share: Share;
  #dispatches = 0;
  #remembered: Uniforms[] = [];
  /** The variant that expects nothing, if one has been made. */
  #plain?: Variant;
  #watch?: { plan: Plan; shapes: Shapes<Variant> };

  constructor(context: Context, recipe: Recipe) {
    this.#context = context;
    this.#recipe = recipe;
    this.#share = { context: new WeakRef(context), variants: 0 };
    collected.register(this, this.#share);
  }

  /** Counts a dispatch, and returns the variant for its values if there is one. */
  choose(uniforms: Uniforms & { copy(): Uniforms }): Variant | undefined {
    if (!this.owner.isWatched) return undefined;
    this.#dispatches++;
    if (this.#watch) return this.#observe(uniforms);
    if (this.#dispatches === HOT) this.#addJob((worker) => this.#start(worker));
    if (this.#dispatches >= HOT && this.#remembered.length < MOST_REMEMBERED) this.#remembered.push(uniforms.copy());
    return undefined;
  }

  #addJob(job: (worker: ShaderoptWorker) => Promise<void>): void {
    const context = this.#context;
    context.compiler.add(async (worker) => {
      try {
        if (!context.isDestroyed && this.owner.isWatched) await job(worker);
      } catch (error) {
        this.#giveUp();
        throw error;
      }
    }, (error) => { context.onError(error, this.#recipe.shader); });
  }

  async #start(worker: ShaderoptWorker): Promise<void> {
    const found = await plan(worker, this.#recipe.shader.code, this.#recipe.entryPoint);
    this.#watchMembers(found, found?.members ?? []);
    for (const uniforms of this.#remembered.splice(0)) this.#observe(uniforms);
  }

  /** Drops all variants, and starts afresh on some members. */
  #watchMembers(found: Plan | undefined, members: Member[]): void {
    change(this.#share, -this.#share.variants);
    this.#watch = found && members.length > 0 ? { plan: found, shapes: new Shapes(members) } : undefined;
    this.owner.isWatched = this.#watch !== undefined;
  }

  #giveUp(): void {
    this.#watchMembers(undefined, []);
    this.#remembered = [];
    this.#plain = undefined;
  }

  #observe(uniforms: Uniforms): Variant | undefined {
    if (!this.#watch) return undefined;
    const { plan: found, shapes } = this.#watch;
    const shape = shapes.count(uniforms);
    if (!shape) return undefined;
    shape.lastSeen = this.#dispatches;
    if (shapes.isFull) {
      this.#watchMembers(found, shapes.steadyMembers());
    } else if (!shape.isAsked && (shape.count === STEADY || shape.count % RETRY === 0) && this.#makeRoom(shapes)) {
      shape.isAsked = true;
      change(this.#share, 1);
      this.#addJob((worker) => this.#build(worker, found, shapes, shape));
    }
    return shape.variant;
  }

  #makeRoom(shapes: Shapes<Variant>): boolean {
    if (this.#share.variants < MOST_VARIANTS_OF_PIPELINE && this.#context.variants < MOST_VARIANTS_OF_DEVICE) return true;
    const stale = shapes.find((shape) => shape.variant !== undefined && shape.lastSeen < this.#dispatches - RETRY);
    if (!stale) return false;
    Object.assign(stale, { variant: undefined, isAsked: false, count: STEADY });
    change(this.#share, -1);
    return true;
  }

  async #build(worker: ShaderoptWorker, { entryPoint, groups }: Plan, shapes: Shapes<Variant>, shape: Shape<Variant>): Promise<void> {
    const { device, onSpecialize, runsBothArms } = this.#context;
    const { shader, label, layout } = this.#recipe;
    const isWanted = () => this.#watch?.shapes === shapes && !this.#context.isDestroyed;
    if (!isWanted()) return;
    const drafted = await draft(worker, shader.code, entryPoint, shapes.valuesOf(shape), runsBothArms);
    const isPlain = drafted !== undefined && Object.keys(drafted.values).length === 0;
    const known = isPlain ? this.#plain : undefined;
    const pipeline = drafted && !known && isWanted() ? await this.#create(drafted.code, entryPoint) : undefined;
    if (!isWanted()) return;
    if (!drafted || !pipeline) {
      shape.variant = known;
      if (!known) change(this.#share, -1);
      return;
    }
    shape.variant = { pipeline, groups, twins: layout === 'auto' ? new Twins(device, pipeline) : undefined };
    if (isPlain) this.#plain = shape.variant;
    queueMicrotask(() => onSpecialize?.({ label, entryPoint, values: drafted.values, gain: drafted.gain }));
  }

  /** The variant has the app's labels, so that an error in a dispatch reads the same. It fails if the app's pipeline is invalid. */
  async #create(code: string, entryPoint: string): Promise<GPUComputePipeline | undefined> {
    const { device, own } = this.#context;
    const { shader, label, layout, constants } = this.#recipe;
    const module = quietly(device, () => own.createShaderModule({ code, label: shader.label }));
    return own.createComputePipelineAsync({ label, layout, compute: { module, entryPoint, constants } }).catch(() => undefined);
  }
}
