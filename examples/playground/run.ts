// One input, and all that is computed from it. Nothing here touches the page.
import type { CostChange, Diagnostic, Loop, Options, Remark, Result, ShaderoptWorker, UniformAdvice } from 'shaderopt/worker';
import { ShaderError } from 'shaderopt/worker';
import { findLoopLines, isAssembly } from './assembly.js';
import { outputName } from './files.js';
import type { State } from './state.js';

/** A value that the visitor gave to a uniform or an override. */
export interface Pin {
  name: string;
  scalars: string[];
  /** Where it is, if it was given in a field and not in the flags. */
  place?: UniformAdvice;
}

/** An input and its output. Whatever is computed from them passes `options`, whose signal aborts when the input changes. */
export interface Run {
  shaderopt: ShaderoptWorker;
  options: Options & { signal: AbortSignal };
  source: string;
  /** The source as a binary, if it is SPIR-V. */
  sourceWords?: Uint32Array;
  /** The output as text. */
  code: string;
  /** The output as it would ship: SPIR-V is measured and saved as a binary. */
  file: File;
  sourceBytes: number;
  pins: Pin[];
  warnings: Diagnostic[];
  /** What a program that uses the output must do differently. */
  hostNotes: string[];
  remarks: Remark[];
  milliseconds: number;
}

const TIMING_BUDGET = 200;
const MOST_TIMINGS = 10;

/** SPIR-V is asked for as a binary, so that the download has the bytes that the command line writes. */
function settingsOf({ source, level, to, fastMath, flags }: State): Options & { flags: string[] } {
  const isSpirv = to === '' ? isAssembly(source) : to === 'spvasm';
  return {
    ...(level === 'minify' ? { level: 'size', minify: true } : { level: level as Options['level'] }),
    to: isSpirv ? 'spirv' : 'wgsl',
    fastMath,
    flags: flags.match(/\S+/g) ?? [],
  };
}

/** The uniforms that are worth pinning in any entry point. A faulty shader has none, and `optimize` will say what is wrong with it. */
export async function findAdvice(shaderopt: ShaderoptWorker, state: State, signal: AbortSignal): Promise<UniformAdvice[]> {
  const costs = await shaderopt.cost(state.source, { ...settingsOf(state), signal }).catch((error: unknown) => {
    if (error instanceof ShaderError) return [];
    throw error;
  });
  const byName = new Map(costs.flatMap((cost) => cost.uniforms).map((advice) => [advice.name, advice]));
  return [...byName.values()];
}

/** Only a uniform whose field is on the page is pinned, so a value left from another shader does nothing unseen. */
function pinsInFields(state: State, advice: UniformAdvice[]): Pin[] {
  const pins = advice.map((place) => ({ name: place.name, scalars: state.pins.get(place.name)?.match(/[^\s,]+/g) ?? [], place }));
  return pins.filter((pin) => pin.scalars.length > 0);
}

function pinsInFlags({ flags }: State): Pin[] {
  const matches = [...flags.matchAll(/--(?:set|expect)[=\s]+([^=\s]+)=(\S+)/g)];
  return matches.map(([, name = '', value = '']) => ({ name, scalars: value.split(',') }));
}

function describeInterface({ movedBindings, interfaceChanges, requiredFeatures, requiredLimits }: Result): string[] {
  const needs = [...requiredFeatures, ...Object.entries(requiredLimits).map(([limit, value]) => `${limit} of ${value}`)];
  return [
    ...movedBindings.map(({ kind, name, to }) => `${kind} ${name} is now at group ${to.group}, binding ${to.binding}`),
    ...interfaceChanges.map(({ message }) => message),
    ...(needs.length > 0 ? [`the device must have ${needs.join(', ')}`] : []),
  ];
}

export async function optimize(shaderopt: ShaderoptWorker, state: State, advice: UniformAdvice[], signal: AbortSignal): Promise<Run> {
  const { source } = state;
  const settings = settingsOf(state);
  const pins = pinsInFields(state, advice);
  const pinFlags = pins.map(({ name, scalars }) => `--${state.expect ? 'expect' : 'set'}=${name}=${scalars.join()}`);
  const options = { ...settings, flags: [...pinFlags, ...settings.flags], signal };

  const start = performance.now();
  const result = await shaderopt.optimize(source, options);
  const milliseconds = performance.now() - start;
  const { code, language, warnings, remarks } = result;

  const text = typeof code === 'string' ? code : await shaderopt.disassemble(code, { signal });
  const shipped = language === 'spvasm' ? await shaderopt.assemble(text, options) : code; // the flags can ask for text
  const sourceWords = isAssembly(source) ? await shaderopt.assemble(source, options) : undefined;
  return {
    shaderopt, options, source, sourceWords, warnings, remarks, milliseconds,
    code: text,
    hostNotes: describeInterface(result),
    file: new File([shipped], outputName(state.name, language === 'wgsl' ? 'wgsl' : 'spv')),
    sourceBytes: new Blob([sourceWords ?? source]).size,
    pins: [...pins, ...pinsInFlags(state)],
  };
}

/** The fastest of a few runs, since the first ones wait for the browser to compile and to draw. The worker must be idle. */
export async function bestTime({ shaderopt, source, options, milliseconds }: Run): Promise<number> {
  const deadline = performance.now() + TIMING_BUDGET;
  let best = milliseconds;
  for (let round = 0; round < MOST_TIMINGS && performance.now() < deadline && best < 5 * TIMING_BUDGET; round++) {
    const start = performance.now();
    await shaderopt.optimize(source, options);
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

export async function estimate({ shaderopt, source, options }: Run): Promise<CostChange[]> {
  return (await shaderopt.optimize(source, { ...options, cost: true })).costs;
}

/** The input's loops, each with its line in the editor. SPIR-V's own line numbers are those of the GLSL or HLSL behind it. */
export async function findLoops({ shaderopt, source, sourceWords, options }: Run): Promise<Loop[]> {
  const loops = await shaderopt.loops(source, options);
  if (!sourceWords) return loops;
  const lines = findLoopLines(source, sourceWords);
  return loops.map((loop) => ({ ...loop, line: lines.get(loop.id) ?? 0 }));
}
