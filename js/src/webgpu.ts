import { compileReactor, LOAD_OPTIONS } from './compile.js';
import { ShaderError } from './error.js';
import { ANYTHING, BOOLEAN, check, checkOptions, FUNCTION, isObject, NUMBER, type Expected } from './expected.js';
import { OPTIONS } from './flags.js';
import { load, type Shaderopt } from './index.js';
import { Compiler } from './live/compiler.js';
import { specializeOn } from './live/device.js';
import type { Specialization } from './live/specialization.js';
import { reportInSource } from './origins.js';
import type { Input, Options, Result, SourceMap } from './types.js';
import type { WorkerLoadOptions } from './worker.js';

export { ShaderError };
export type { Specialization };

/** What the hook reads of a `GPUShaderModuleDescriptor`. `code` may also be SPIR-V. */
export interface ShaderDescriptor {
  code: Input;
  label?: string;
}

export interface DeviceOptions extends Omit<Options, 'to'>, WorkerLoadOptions {
  /**
   * Specialize compute pipelines on the values in their uniform buffers, in the background.
   * `createShaderModule` then optimizes WGSL only if an option of `optimize`, such as `level`, is given too.
   */
  specialize?: boolean;
  /** Called for each variant of a pipeline that is put to use. */
  onSpecialize?: (specialization: Specialization) => void;
  /** An instance to use, rather than loading one. */
  shaderopt?: Shaderopt;
  /** How many results to remember. The default is 256. */
  cacheSize?: number;
  /** Called for each shader that is refused, which the browser then gets unchanged. The default logs a warning. */
  onError?: (error: ShaderError, descriptor: ShaderDescriptor) => void;
  /** Called for each shader that is optimized or found in the cache. */
  onResult?: (result: Result<string>, descriptor: ShaderDescriptor) => void;
}

/** What the hook needs of a `GPUDevice`. */
export interface Device {
  createShaderModule(descriptor: never): unknown;
}

/** What the hook needs of `navigator.gpu`. */
export interface DeviceSource {
  requestAdapter(options?: never): Promise<{ requestDevice(descriptor?: never): Promise<Device> } | null>;
}

/** A device whose `createShaderModule` also takes SPIR-V. */
export type OptimizingDevice<D extends Device> = D & {
  createShaderModule(descriptor: ShaderDescriptor): ReturnType<D['createShaderModule']>;
};

const DEVICE_OPTIONS = {
  ...OPTIONS,
  ...LOAD_OPTIONS,
  specialize: BOOLEAN,
  onSpecialize: FUNCTION,
  shaderopt: ANYTHING,
  cacheSize: NUMBER,
  onError: FUNCTION,
  onResult: FUNCTION,
};

const DEVICE: Expected = { words: 'a GPUDevice', accepts: (value) => isObject(value) && 'createShaderModule' in value };
const GPU: Expected = {
  words: 'the navigator.gpu of a browser that has WebGPU',
  accepts: (value) => isObject(value) && 'requestAdapter' in value,
};

function warn(error: ShaderError, { label = 'a shader' }: ShaderDescriptor): void {
  console.warn('shaderopt left %s unchanged: %s', label, error.message);
}

/** WebGPU turns any `code` into a string. Only SPIR-V is left as it is. */
function sourceOf(code: unknown): Input {
  const isBinary = ArrayBuffer.isView(code) || Object.prototype.toString.call(code) === '[object ArrayBuffer]';
  return isBinary ? (code as Input) : String(code);
}

/** A descriptor with other code. WebGPU also reads what a descriptor inherits, which spreading would lose. */
function withCode(descriptor: ShaderDescriptor, code: string): ShaderDescriptor {
  const { label, compilationHints } = descriptor as ShaderDescriptor & { compilationHints?: unknown };
  const inherited = Object.entries({ label, compilationHints }).filter(([, value]) => value !== undefined);
  return { ...descriptor, ...Object.fromEntries(inherited), code };
}

/** The options and what has been loaded for them, which may serve several devices. */
class Hook {
  /** Settles when the module has been loaded. Until then shaders reach the browser as they are. */
  readonly ready: Promise<void>;
  readonly #settings: DeviceOptions;
  readonly #options: Options;
  readonly #compiler: Compiler | undefined;
  /** Optimizing takes time before the first frame, which specializing alone must not do. */
  readonly #optimizesWGSL: boolean;
  readonly #cache = new Map<string, Result<string> | ShaderError>(); // least recently used first
  #shaderopt: Shaderopt | undefined;

  constructor(deviceOptions: DeviceOptions) {
    checkOptions(deviceOptions, DEVICE_OPTIONS);
    const { shaderopt: given, wasm, full, worker, cacheSize, specialize, onSpecialize, onError, onResult, ...options } = deviceOptions;
    this.#settings = { cacheSize, onSpecialize, onError, onResult };
    this.#options = options;
    this.#optimizesWGSL = !specialize || Object.values<unknown>(options).some((value) => value !== undefined);

    let module: Promise<WebAssembly.Module> | undefined;
    const compiled = () => (module ??= compileReactor({ wasm, full: full ?? options.verify }));
    this.#compiler = specialize ? new Compiler(async () => ({ wasm: await compiled(), worker })) : undefined;
    this.ready = Promise.resolve(given ?? load({ wasm: compiled() })).then((shaderopt) => {
      shaderopt.passes(options); // fails now for a bad option, not later inside the engine
      this.#shaderopt = shaderopt;
    });
  }

  install(device: Device): void {
    const { onSpecialize, onError = warn, onResult } = this.#settings;
    // This comes first, so that it sees the code that the browser gets.
    if (this.#compiler) specializeOn(device as GPUDevice, { compiler: this.#compiler, onSpecialize, onError });

    const create = device.createShaderModule.bind(device) as (descriptor: unknown) => unknown;
    device.createShaderModule = (descriptor?: Partial<ShaderDescriptor>) => {
      const code = descriptor?.code;
      if (code === undefined) return create(descriptor); // which throws WebGPU's own error
      const given = descriptor as ShaderDescriptor;
      const source = sourceOf(code);
      const outcome = this.#lookUp(source);
      if (outcome instanceof ShaderError) {
        onError(outcome, given);
      } else if (outcome) {
        onResult?.(outcome, given);
        const module = create(withCode(given, outcome.code));
        return typeof source === 'string' ? reportInSource(module, source, outcome.code, () => this.#mapOf(source)) : module;
      }
      return create(typeof source === 'string' && source !== code ? withCode(given, source) : given);
    };
  }

  /** What becomes of a shader, or undefined if it is to be left alone. */
  #lookUp(code: Input): Result<string> | ShaderError | undefined {
    if (!this.#shaderopt || (typeof code === 'string' && !this.#optimizesWGSL)) return undefined;
    const { cacheSize = 256 } = this.#settings;
    const cache = this.#cache;
    const key = typeof code === 'string' ? code : `\0${(ArrayBuffer.isView(code) ? code : new Uint8Array(code)).join()}`;
    const outcome = cache.get(key) ?? this.#attempt(this.#shaderopt, code);
    cache.delete(key);
    cache.set(key, outcome);
    for (const oldest of cache.keys()) {
      if (cache.size <= cacheSize) break;
      cache.delete(oldest);
    }
    return outcome;
  }

  /** Optimizes a shader once more, for its source map. Few shaders have messages, so few pay for one. */
  #mapOf(source: string): SourceMap | undefined {
    const outcome = this.#shaderopt && this.#attempt(this.#shaderopt, source, { sourceMap: true, verify: false });
    return outcome instanceof ShaderError ? undefined : outcome?.sourceMap;
  }

  #attempt(shaderopt: Shaderopt, code: Input, more?: Options): Result<string> | ShaderError {
    try {
      // A device compiles many shaders, and a name to pin applies to those that have it.
      return shaderopt.optimize(code, { skipMissing: true, ...this.#options, ...more, to: 'wgsl' });
    } catch (error) {
      if (error instanceof ShaderError) return error;
      throw error;
    }
  }
}

/**
 * Makes a device optimize its shaders, or with `specialize` its compute pipelines, and returns the device.
 * The device itself is changed, because the browser would refuse a proxy in its place.
 */
export async function wrapDevice<D extends Device>(device: D, options: DeviceOptions = {}): Promise<OptimizingDevice<D>> {
  check('the device', device, DEVICE);
  const hook = new Hook(options);
  hook.install(device);
  await hook.ready;
  return device as OptimizingDevice<D>;
}

/** Does what `wrapDevice` does to each device that is requested through `gpu` from now on, and returns `gpu`. */
export async function wrapGPU<G extends DeviceSource>(gpu: G, options: DeviceOptions = {}): Promise<G> {
  check('gpu', gpu, GPU);
  const hook = new Hook(options);
  const requestAdapter = gpu.requestAdapter.bind(gpu);
  gpu.requestAdapter = async (...wishes) => {
    const adapter = await requestAdapter(...wishes);
    if (!adapter) return adapter;
    const requestDevice = adapter.requestDevice.bind(adapter);
    adapter.requestDevice = async (...needs) => {
      const device = await requestDevice(...needs);
      hook.install(device);
      return device;
    };
    return adapter;
  };
  await hook.ready;
  return gpu;
}
