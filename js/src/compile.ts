import { ANYTHING, BOOLEAN, checkOptions } from './expected.js';
import { decoder, messageOf } from './protocol.js';
import type { LoadOptions, WasmSource } from './types.js';

const ADVICE = 'Use load({ wasm }) to say where the module is.';

/** Imports one of Node's modules, out of the sight of bundlers. */
export async function importNode<T>(name: string): Promise<T> {
  const specifier = `node:${name}`;
  return (await import(/* webpackIgnore: true */ /* @vite-ignore */ specifier)) as T;
}

const lean = () => new URL('./shaderopt.wasm', import.meta.url);

/**
 * Where the package's modules are. Vite and webpack recognise the form of the lean one's URL, and copy that file.
 * They do not see the full one unless the page imports shaderopt/full.
 */
export const locations: Record<'lean' | 'full', () => WasmSource> = { lean, full: () => new URL('shaderopt-full.wasm', lean()) };

/** Every `load` takes all of these, so that one object can serve them all. */
export const LOAD_OPTIONS = { wasm: ANYTHING, full: BOOLEAN, worker: ANYTHING };

/** Compiles the reactor that options ask for. From a disk nothing is saved by the lean one. */
export async function compileReactor(options: LoadOptions): Promise<WebAssembly.Module> {
  checkOptions(options, LOAD_OPTIONS);
  const { wasm, full } = options;
  let source = wasm ?? locations[full ? 'full' : 'lean']();
  if (!wasm && full === undefined && isFile(source)) source = locations.full();
  const advice = full && !wasm ? `With Vite or webpack, add import 'shaderopt/full'. ${ADVICE}` : ADVICE;
  return compile(source, 'reserve', advice);
}

/** Compiles a module, and checks that it is the expected one by the name of an export. */
export async function compile(source: WasmSource, expectedExport: string, advice = ADVICE): Promise<WebAssembly.Module> {
  let name = 'the given module';
  try {
    let found = await source;
    if (typeof found === 'string' && found.startsWith('file:')) found = new URL(found);
    if (typeof found === 'string' || found instanceof URL) {
      name = String(found);
      found = isFile(found) ? await compileFile(found) : await fetch(found);
    } else if (isResponse(found)) {
      name = found.url || 'the given response';
    }
    const module = found instanceof WebAssembly.Module ? found : isResponse(found) ? await compileResponse(found) : await WebAssembly.compile(checked(found));
    if (!WebAssembly.Module.exports(module).some((entry) => entry.name === expectedExport)) {
      throw new Error('it is not the WebAssembly module that this entry point needs');
    }
    return module;
  } catch (cause) {
    throw new Error(`shaderopt could not load ${name}: ${messageOf(cause)}. ${advice}`, { cause });
  }
}

function isFile(source: unknown): source is URL & { protocol: 'file:' } {
  return source instanceof URL && source.protocol === 'file:' && 'process' in globalThis;
}

// Merely naming Response makes Node load its whole HTTP client.
function isResponse(source: object): source is Response {
  return 'bodyUsed' in source;
}

async function compileResponse(response: Response): Promise<WebAssembly.Module> {
  const type = response.headers.get('content-type');
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  if (type === 'application/wasm') return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(checked(await response.arrayBuffer(), type ?? undefined));
}

// WebAssembly.compile would hand each step to another thread, and take a fifth longer.
async function compileFile(file: URL): Promise<WebAssembly.Module> {
  const { readFile } = await importNode<typeof import('node:fs/promises')>('fs/promises');
  return new WebAssembly.Module(checked(await readFile(file)));
}

function checked(source: ArrayBuffer | ArrayBufferView, type = 'data'): BufferSource {
  const bytes = ArrayBuffer.isView(source) ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength) : new Uint8Array(source);
  const start = decoder.decode(bytes.subarray(0, 32));
  if (!start.startsWith('\0asm')) {
    throw new Error(`it is not WebAssembly, but ${bytes.length} bytes of ${type} starting with ${JSON.stringify(start)}`);
  }
  return bytes as BufferSource;
}
