// The boundary with the Go package wasm/dispatch.

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Request {
  /** The operation and its flags, separated by zero bytes. */
  header: string;
  /** Up to two shaders. Text crosses as UTF-8. */
  inputs: (string | Uint8Array)[];
}

export interface Reply {
  ok: boolean;
  code: Bytes;
  json: string;
}

/** One running copy of the module. It throws if the module traps, and is then of no further use. */
export interface Instance {
  call(request: Request): Reply;
  /** Whether its memory, which cannot shrink, has grown too large to keep. */
  readonly bloated: boolean;
}

export type Instantiate = (module: WebAssembly.Module) => Instance;

/** Collect rarely until memory gets scarce, and all at once: with one thread, a concurrent collection only keeps write barriers on. */
export const GO_ENVIRONMENT = { GOGC: '400', GOMEMLIMIT: '2GiB', GODEBUG: 'gcstoptheworld=1' };

export const MAX_IDLE_BYTES = 256 << 20;

export const encoder = new TextEncoder();
export const decoder = new TextDecoder();

/** A reply for a failure outside the module. */
function internalFault(message: string): Reply {
  const diagnostic = { type: 'error', message, lineNum: 0, linePos: 0, offset: 0, length: 0, source: '' };
  return { ok: false, code: new Uint8Array(), json: JSON.stringify({ kind: 'internal', diagnostics: [diagnostic] }) };
}

export type Send = (request: Request) => Reply;

/** Answers requests with one instance, and replaces it after it has run out of memory or stack. */
export function connect(module: WebAssembly.Module, instantiate: Instantiate): Send {
  let instance: Instance | undefined = instantiate(module);
  return (request) => {
    try {
      instance ??= instantiate(module);
      const reply = instance.call(request);
      if (instance.bloated) instance = undefined;
      return reply;
    } catch (error) {
      instance = undefined;
      return internalFault(`the WebAssembly module stopped: ${messageOf(error)}`);
    }
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
