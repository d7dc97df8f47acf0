import { decoder, encoder, GO_ENVIRONMENT } from './protocol.js';

const SUCCESS = 0;
const BAD_FILE = 8;

const environment = Object.entries(GO_ENVIRONMENT).map(([name, value]) => encoder.encode(`${name}=${value}\0`));

/** The little of WASI that Go's runtime uses: no arguments and no files. */
export function wasi(module: WebAssembly.Module, memory: () => ArrayBuffer, onError: (text: string) => void): WebAssembly.ModuleImports {
  const view = () => new DataView(memory());
  const store = (address: number, ...values: number[]) => {
    values.forEach((value, i) => { view().setUint32(address + 4 * i, value, true); });
    return SUCCESS;
  };
  const unused = WebAssembly.Module.imports(module).map(({ name }) => [name, () => BAD_FILE] as const);
  return {
    ...Object.fromEntries(unused),
    args_sizes_get: (count: number, size: number) => store(count, 0) | store(size, 0),
    environ_sizes_get: (count: number, size: number) =>
      store(count, environment.length) | store(size, environment.reduce((sum, entry) => sum + entry.length, 0)),
    environ_get(pointers: number, text: number) {
      environment.forEach((entry, i) => {
        store(pointers + 4 * i, text);
        new Uint8Array(memory()).set(entry, text);
        text += entry.length;
      });
      return SUCCESS;
    },
    clock_time_get(_clock: number, _precision: bigint, result: number) {
      view().setBigUint64(result, BigInt(Math.round(performance.now() * 1e6) + 1), true); // Go refuses a time of zero
      return SUCCESS;
    },
    random_get(address: number, length: number) {
      crypto.getRandomValues(new Uint8Array(memory(), address, length));
      return SUCCESS;
    },
    poll_oneoff: (_subscriptions: number, _events: number, _count: number, ready: number) => store(ready, 0),
    sched_yield: () => SUCCESS,
    // Go's runtime writes one piece at a time, and only as it dies.
    fd_write(_file: number, pieces: number, _count: number, written: number) {
      const length = view().getUint32(pieces + 4, true);
      onError(decoder.decode(new Uint8Array(memory(), view().getUint32(pieces, true), length)));
      return store(written, length);
    },
    proc_exit(status: number) {
      throw new Error(`exit status ${status}`);
    },
  };
}
