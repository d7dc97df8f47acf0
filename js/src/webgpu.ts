import { ShaderError } from './error.js';
import { load, type Shaderopt } from './index.js';
import type { Input, LoadOptions, Options, Result } from './types.js';

export { ShaderError };

/** What the hook reads of a `GPUShaderModuleDescriptor`. `code` may also be SPIR-V. */
export interface ShaderDescriptor {
  code: Input;
  label?: string;
}

export interface DeviceOptions extends Omit<Options, 'to'>, LoadOptions {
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

/** A device whose `createShaderModule` also takes SPIR-V. */
export type OptimizingDevice<D extends Device> = D & {
  createShaderModule(descriptor: ShaderDescriptor): ReturnType<D['createShaderModule']>;
};

function warn(error: ShaderError, { label = 'a shader' }: ShaderDescriptor): void {
  console.warn('shaderopt left %s unchanged: %s', label, error.message);
}

/**
 * Makes `device.createShaderModule` optimize its shaders, and returns the device.
 * The device itself is changed, because the browser would refuse a proxy in its place.
 */
export async function wrapDevice<D extends Device>(device: D, deviceOptions: DeviceOptions = {}): Promise<OptimizingDevice<D>> {
  const { shaderopt: given, wasm, full, cacheSize = 256, onError = warn, onResult, ...options } = deviceOptions;
  const shaderopt = given ?? (await load({ wasm, full: full ?? options.verify }));
  shaderopt.passes(options); // fails now for a bad option, not later inside the engine
  const cache = new Map<string, Result<string> | ShaderError>(); // least recently used first

  function attempt(code: Input): Result<string> | ShaderError {
    try {
      return shaderopt.optimize(code, { ...options, to: 'wgsl' });
    } catch (error) {
      if (error instanceof ShaderError) return error;
      throw error;
    }
  }

  function lookUp(code: Input): Result<string> | ShaderError {
    const key = typeof code === 'string' ? code : `\0${(ArrayBuffer.isView(code) ? code : new Uint8Array(code)).join()}`;
    const outcome = cache.get(key) ?? attempt(code);
    cache.delete(key);
    cache.set(key, outcome);
    for (const oldest of cache.keys()) {
      if (cache.size <= cacheSize) break;
      cache.delete(oldest);
    }
    return outcome;
  }

  const create = device.createShaderModule.bind(device) as (descriptor: ShaderDescriptor) => unknown;
  device.createShaderModule = (descriptor: ShaderDescriptor) => {
    const outcome = lookUp(descriptor.code);
    if (outcome instanceof ShaderError) {
      onError(outcome, descriptor);
      return create(descriptor);
    }
    onResult?.(outcome, descriptor);
    return create({ ...descriptor, code: outcome.code });
  };
  return device as OptimizingDevice<D>;
}
