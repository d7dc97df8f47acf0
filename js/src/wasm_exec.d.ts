// Go's own wasm_exec.js, which the build copies beside these scripts.
export {};

declare global {
  class Go {
    argv: string[];
    env: Record<string, string>;
    exit: (status: number) => void;
    importObject: WebAssembly.Imports;
    run(instance: WebAssembly.Instance): Promise<void>;
  }
}
