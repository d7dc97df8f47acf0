// A build script: minifies a folder of shaders and prints the gain.
//
//   node build.mjs [FOLDER [OUTPUT_FOLDER]]
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import { load } from 'shaderopt';

const [folder = fileURLToPath(new URL('../shaders', import.meta.url)), output = 'build/shaders'] = process.argv.slice(2);
const shaderopt = await load();
await mkdir(output, { recursive: true });

const row = (...cells) => console.log(cells.map((cell, i) => (i ? String(cell).padStart(10) : cell.padEnd(18))).join(''));
row('shader', 'bytes', 'minified', 'change', 'behaviour');

for (const name of (await readdir(folder)).filter((name) => /\.(wgsl|spv|spvasm)$/i.test(name))) {
  let input = await readFile(join(folder, name), /\.spv$/i.test(name) ? undefined : 'utf8');
  if (/\.spvasm$/i.test(name)) input = shaderopt.assemble(input);

  const { code, stats } = shaderopt.optimize(input, { minify: true });
  await writeFile(join(output, name.replace(/asm$/i, '')), code);

  const change = Math.round(100 * (stats.outputBytes / stats.inputBytes - 1));
  row(name, stats.inputBytes, stats.outputBytes, `${change}%`, shaderopt.verify(input, code).verdict);
}
