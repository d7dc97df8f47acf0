// Prints the milliseconds of a cold start: node start.mjs SHADER, or node start.mjs EMPTY.wasm
import { readFile } from 'node:fs/promises';
import { WASI } from 'node:wasi';
import { load } from 'shaderopt';

const path = process.argv[2];
const input = await readFile(path, path.endsWith('.wgsl') ? 'utf8' : null);
const wasi = new WASI({ version: 'preview1' });
const start = performance.now();
if (path.endsWith('.wasm')) {
  wasi.initialize((await WebAssembly.instantiate(await readFile(path), wasi.getImportObject())).instance);
} else {
  (await load()).optimize(input);
}
console.log(performance.now() - start);
