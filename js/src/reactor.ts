import { decoder, encoder, MAX_IDLE_BYTES, type Instance, type Reply, type Request } from './protocol.js';
import { wasi } from './wasi.js';

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  reserve(size: number): number;
  call(header: number, a: number, b: number): number;
}

/** A started copy of the Go package wasm/reactor. */
class Reactor implements Instance {
  readonly #exports: Exports;
  #stderr = '';
  #request = 0;
  #room = 0;

  constructor(module: WebAssembly.Module) {
    const instance = new WebAssembly.Instance(module, {
      wasi_snapshot_preview1: wasi(module, () => this.#memory, (text) => { this.#stderr += text; }),
      shaderopt: { cancelled: () => 0 }, // nothing can happen on this thread during a call
    });
    this.#exports = instance.exports as unknown as Exports;
    this.#exports._initialize();
  }

  /** Growing the memory replaces its buffer, so never keep this across a call into Go. */
  get #memory(): ArrayBuffer {
    return this.#exports.memory.buffer;
  }

  get bloated(): boolean {
    return this.#memory.byteLength > MAX_IDLE_BYTES;
  }

  call({ header, inputs }: Request): Reply {
    try {
      const [headerLength = 0, a = 0, b = 0] = this.#write([header, ...inputs]);
      return this.#read(this.#exports.call(headerLength, a, b) >>> 0);
    } catch (trap) {
      const cause = /fatal error: (.*)/.exec(this.#stderr)?.[1];
      throw cause ? new Error(cause) : trap;
    }
  }

  /** Copies the parts of a request straight into Go's memory, and returns their lengths. */
  #write(parts: Request['inputs']): number[] {
    const size = parts.reduce((sum, part) => sum + part.length * (typeof part === 'string' ? 3 : 1), 0);
    if (size > this.#room) {
      this.#room = Math.max(size, 2 * this.#room, 1 << 16);
      this.#request = this.#exports.reserve(this.#room) >>> 0;
    }
    let free = new Uint8Array(this.#memory, this.#request, this.#room);
    return parts.map((part) => {
      let length = part.length;
      if (typeof part === 'string') length = encoder.encodeInto(part, free).written;
      else free.set(part);
      free = free.subarray(length);
      return length;
    });
  }

  #read(address: number): Reply {
    const memory = this.#memory;
    const fields = new Uint32Array(memory, address, 5);
    return {
      ok: fields[0] === 1,
      code: new Uint8Array(memory, fields[1], fields[2]).slice(),
      json: decoder.decode(new Uint8Array(memory, fields[3], fields[4])),
    };
  }
}

export function startReactor(module: WebAssembly.Module): Instance {
  return new Reactor(module);
}
