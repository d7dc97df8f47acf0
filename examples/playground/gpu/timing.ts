// Times work on the GPU by the page's clock. A submission has a fixed cost, so the work is grown until that is small beside it.
import type { Workload } from './workload.js';

/** In milliseconds. */
const LONG_ENOUGH = 25;
const BUDGET = 1000;
const PATIENCE = 4000;

const FEWEST_ROUNDS = 5;
const MOST_ROUNDS = 9;

export type Pair = [before: Workload, after: Workload];

/** The GPU has not come back from its work, or its driver has given up on it. */
export class Stalled extends Error {
  constructor() {
    super(`The GPU was reset, or had not finished after ${PATIENCE / 1000} seconds. This shader may never end, so it is not shown.`);
  }
}

/** A lost device may report all work as done at once, which would pass for a fast shader. */
export const lostDevices = new WeakSet<GPUDevice>();

/** Runs some work, and returns how many milliseconds the device took to finish it. */
export async function submit(device: GPUDevice, workload: Workload, amount: number, target?: GPUTexture): Promise<number> {
  const encoder = device.createCommandEncoder();
  workload.encode(encoder, amount, target);
  const commands = encoder.finish();
  const start = performance.now();
  device.queue.submit([commands]);
  await new Promise((resolve, reject) => {
    const giveUp = () => { reject(new Stalled()); };
    const timer = setTimeout(giveUp, PATIENCE);
    device.queue.onSubmittedWorkDone().then(resolve, giveUp).finally(() => { clearTimeout(timer); });
  });
  if (lostDevices.has(device)) throw new Stalled();
  return performance.now() - start;
}

export interface Timing {
  /** The frames or workgroups that were timed. */
  amount: number;
  /** The milliseconds that each side took for them. The best round counts, since other work on the machine only ever adds time. */
  times: [before: number, after: number];
  /** Whether the two differ by more than noise explains. */
  isClear: boolean;
}

/** Whether even the best of some rounds is slower than the usual one of others. */
function isSlower(rounds: number[], others: number[]): boolean {
  const median = others.toSorted((a, b) => a - b)[others.length >> 1] ?? 0;
  return Math.min(...rounds) > median;
}

/** The sides take turns, so that a change in the GPU's clock or load reaches both. */
export async function compare(device: GPUDevice, [before, after]: Pair, most: number, signal: AbortSignal): Promise<Timing> {
  const time = (workload: Workload, amount: number) => {
    signal.throwIfAborted();
    return submit(device, workload, amount);
  };
  // One slow submission may be a hiccup, so it takes two to stop the growth.
  const isLongEnough = async (amount: number) => await time(before, amount) >= LONG_ENOUGH && await time(before, amount) >= LONG_ENOUGH;
  let amount = 1;
  while (amount < most && !await isLongEnough(amount)) amount *= 2;

  const befores: number[] = [];
  const afters: number[] = [];
  const deadline = performance.now() + BUDGET;
  for (let round = 0; round < MOST_ROUNDS && (round < FEWEST_ROUNDS || performance.now() < deadline); round++) {
    befores.push(await time(before, amount));
    afters.push(await time(after, amount));
  }
  signal.throwIfAborted();
  return { amount, times: [Math.min(...befores), Math.min(...afters)], isClear: isSlower(befores, afters) || isSlower(afters, befores) };
}
