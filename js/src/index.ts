import { createShaderopt, type Shaderopt } from './api.js';
import { compileReactor } from './compile.js';
import { startReactor } from './reactor.js';
import type { LoadOptions } from './types.js';

export { ShaderError } from './error.js';
export type { Shaderopt };
export type * from './types.js';

/** Fetches and starts the WebAssembly module. Load once: the operations are then synchronous. */
export async function load(options: LoadOptions = {}): Promise<Shaderopt> {
  return createShaderopt(await compileReactor(options), startReactor);
}
