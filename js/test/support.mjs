import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const example = (name) => readFileSync(join(ROOT, 'examples/shaders', name), 'utf8');

/** Runs the native command line on standard input, as the reference for every other interface. */
export const native = (input, ...args) => execFileSync(join(ROOT, 'bin/shaderopt'), [...args, '-', '-o', '-'], { input, maxBuffer: 1 << 26 });

export const RAYMARCH = native(example('raymarch.spvasm'), '-O0', '--to=spv');

export const bytesOf = (code) => (typeof code === 'string' ? Buffer.from(code) : Buffer.from(code.buffer, code.byteOffset, code.byteLength));

/** WGSL whose comments would run as code if they were ever pasted into a page or a script. */
export const MARKUP = '// <img src=x onerror="window.injected=1"> </script><script>window.injected=1</script> `${window.injected=1}` \\\n';

/** Shaders that every interface must agree on: the examples, and a share of the corpus if there is one. */
export function sampleShaders(share) {
  const corpus = process.env.SHADEROPT_CORPUS;
  const paths = corpus ? readdirSync(corpus, { recursive: true }).filter((path) => path.endsWith('.spv')).sort() : [];
  const modules = paths.filter((_, i) => i % share === 0).map((path) => [path, readFileSync(join(corpus, path))]);
  return [['raymarch.spv', RAYMARCH], ['dunes.wgsl', example('dunes.wgsl')], ['blur.wgsl', example('blur.wgsl')], ...modules];
}

/** A folder with these files and the package installed, removed after the test. */
export function project(t, files) {
  const folder = mkdtempSync(join(tmpdir(), 'shaderopt-'));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/shaderopt'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function findProgram(...names) {
  return names.flatMap((name) => process.env.PATH.split(':').map((folder) => join(folder, name))).find(existsSync);
}
