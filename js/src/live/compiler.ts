import { ShaderError } from '../error.js';
import type { UniformAdvice } from '../types.js';
import { load, type ShaderoptWorker, type WorkerLoadOptions } from '../worker.js';

/** A worker that has had nothing to do for this long gives its memory back. */
const IDLE_MILLISECONDS = 5000;

/** A word of a uniform buffer that is worth expecting. */
export interface Member {
  name: string;
  group: number;
  binding: number;
  word: number;
  scalar: string;
}

/** What there is to gain in an entry point. */
export interface Plan {
  entryPoint: string;
  members: Member[];
  /** How many bind groups its automatic layout has. */
  groups: number;
}

function membersOf({ name, buffer, offset, scalar, lanes, reasons }: UniformAdvice): Member[] {
  // A driver may round a division by a constant in another way, and results are to stay as they were.
  const onlyDividesFloats = scalar === 'f32' && reasons.every((reason) => reason === 'divisor');
  if (!buffer || !scalar.endsWith('32') || onlyDividesFloats) return [];
  return Array.from({ length: lanes }, (_, lane) => ({
    name: lanes > 1 ? `${name}.${'xyzw'.charAt(lane)}` : name, ...buffer, word: offset / 4 + lane, scalar,
  }));
}

/** Asks which members of an entry point's uniforms are worth expecting. */
export async function plan(worker: ShaderoptWorker, code: string, named: string | undefined): Promise<Plan | undefined> {
  const { entryPoints, bindings } = await worker.reflect(code);
  const entry = entryPoints.find(({ name, stage }) => stage === 'compute' && name === (named ?? name));
  const used = bindings.filter((_, i) => entry?.bindings.includes(i));
  if (!entry || !used.some(({ kind }) => kind === 'uniform')) return undefined;
  const [cost] = await worker.cost(code, { entryPoint: entry.name });
  const groups = 1 + Math.max(...used.map(({ group }) => group));
  return { entryPoint: entry.name, members: cost?.uniforms.flatMap(membersOf) ?? [], groups };
}

/** The code of a variant. One that expects no values serves all. */
export interface Draft {
  code: string;
  values: Record<string, number>;
  gain: number;
}

/** A smaller predicted gain is within the cost model's error. */
const LEAST_GAIN = 1.1;

/**
 * Writes a variant for some values, if that pays.
 *
 * SwiftShader, the driver that Chromium falls back on, never skips code: it runs an arm that is not taken with its lanes
 * switched off, and a loop in it once. There the general version is part of a variant's cost. Its compiler also leaves so much
 * undone that code which is only optimized is worth having, so that is the other choice.
 */
export async function draft(
  worker: ShaderoptWorker, source: string, entryPoint: string, values: Record<string, number>, runsBothArms: boolean,
): Promise<Draft | undefined> {
  const { code, costs: [cost] } = await worker.optimize(source, { entryPoint, expect: values, cost: true });
  if (!cost) return undefined;
  const { before, after } = cost;
  if (!runsBothArms) return before.cycles >= LEAST_GAIN * after.cycles ? { code, values, gain: before.cycles / after.cycles } : undefined;

  const { code: plain } = await worker.optimize(source, { entryPoint });
  const [general = before] = await worker.cost(plain, { expect: values });
  const both = after.cycles + general.cyclesOnce;
  if (Math.min(before.cycles, general.cycles) >= LEAST_GAIN * both) return { code, values, gain: before.cycles / both };
  return before.cycles > general.cycles ? { code: plain, values: {}, gain: before.cycles / general.cycles } : undefined;
}

/** Does the jobs of one or more devices in turn, with a worker that lives only while there are any. */
export class Compiler {
  readonly #options: () => Promise<WorkerLoadOptions>;
  #worker?: Promise<ShaderoptWorker>;
  #last: Promise<void> = Promise.resolve();
  #timer?: ReturnType<typeof setTimeout>;
  #hasWarned = false;

  constructor(options: () => Promise<WorkerLoadOptions>) {
    this.#options = options;
  }

  /** A job that fails leaves its pipeline as it is. */
  add(job: (worker: ShaderoptWorker) => Promise<void>, onError: (error: ShaderError) => void): void {
    this.#last = this.#last.then(async () => {
      clearTimeout(this.#timer);
      try {
        await job(await (this.#worker ??= this.#options().then(load)));
      } catch (error) {
        if (error instanceof ShaderError) queueMicrotask(() => { onError(error); });
        else this.#warn(error);
      }
      this.#timer = setTimeout(() => { this.#close(); }, IDLE_MILLISECONDS);
      if (typeof this.#timer === 'object') this.#timer.unref(); // in Node, it must not keep the process alive
    });
  }

  #warn(error: unknown): void {
    if (!this.#hasWarned) console.warn('shaderopt could not specialize a pipeline:', error);
    this.#hasWarned = true;
  }

  #close(): void {
    this.#worker?.then((worker) => { worker.close(); }, () => undefined);
    this.#worker = undefined;
  }
}
