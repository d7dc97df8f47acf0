import './wasm_exec.js';
import { createShaderopt, type Shaderopt } from './api.js';
import { compile, LOAD_OPTIONS } from './compile.js';
import { checkOptions } from './expected.js';
import { encoder, GO_ENVIRONMENT, MAX_IDLE_BYTES, type Bytes, type Instance } from './protocol.js';
import type { LoadOptions } from './types.js';

export { ShaderError } from './error.js';
export type { Shaderopt };
export type * from './types.js';

/** The function of the Go package wasm/gojs. A string is its own failure, and undefined is Go's exit. */
type Dispatch = (...parts: Uint8Array[]) => [ok: boolean, code: Bytes, json: string] | string | undefined;

const HANDOVER = 'shaderoptReady';

function startGo(module: WebAssembly.Module): Instance {
  const go = new Go();
  go.argv = ['shaderopt', HANDOVER];
  go.env = GO_ENVIRONMENT;
  const instance = new WebAssembly.Instance(module, go.importObject);
  let dispatch: Dispatch = () => 'it did not start';
  Reflect.set(globalThis, HANDOVER, (given: Dispatch) => { dispatch = given; });
  go.run(instance).catch(() => undefined); // runs main until it blocks; a failure shows at the first call
  Reflect.deleteProperty(globalThis, HANDOVER);
  return {
    get bloated() {
      return (instance.exports.mem as WebAssembly.Memory).buffer.byteLength > MAX_IDLE_BYTES;
    },
    call({ header, inputs: [a = '', b = ''] }) {
      const reply = dispatch(...[header, a, b].map((part) => (typeof part === 'string' ? encoder.encode(part) : part)));
      if (typeof reply !== 'object') throw new Error(reply ?? 'its runtime exited');
      return { ok: reply[0], code: reply[1], json: reply[2] };
    },
  };
}

/** The same as the package's main `load`, with Go's `GOOS=js` build. It always has every operation. */
export async function load(options: LoadOptions = {}): Promise<Shaderopt> {
  checkOptions(options, LOAD_OPTIONS);
  return createShaderopt(await compile(options.wasm ?? new URL('./shaderopt-gojs.wasm', import.meta.url), 'resume'), startGo);
}
