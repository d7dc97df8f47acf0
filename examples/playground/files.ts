import { isBinary } from './assembly.js';
import { loadOptimizer } from './optimizer.js';

const LARGEST_FILE = 64 << 20;

/** A file's shader as text. Its content decides the language, whatever its name says. */
export async function readShader(file: File, signal: AbortSignal): Promise<string> {
  if (file.size > LARGEST_FILE) throw new Error('It is larger than 64 MiB.');
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (isBinary(bytes)) return (await loadOptimizer()).disassemble(bytes, { signal });
  if (bytes.includes(0)) throw new Error('It is neither SPIR-V nor UTF-8 text.');
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === '') throw new Error('It is empty.');
  return text;
}

/** "blur.frag.spv" gives "blur.frag.opt.spv", so that the download never takes its input's place. */
export function outputName(inputName: string, extension: string): string {
  const stem = inputName.replace(/\.(wgsl|spv|spvasm)$/i, '');
  return stem ? `${stem}.opt.${extension}` : `optimized.${extension}`;
}

export function download(file: File): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(file);
  link.download = file.name;
  link.click();
  // Some browsers read the address only after the click has returned.
  setTimeout(() => { URL.revokeObjectURL(link.href); }, 60_000);
}

/** Takes dropped files as their events come down, before CodeMirror would paste them as text. */
export function onFileDropped(open: (file: File) => void): void {
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle('dropping', type === 'dragover');
      const file = event.dataTransfer.files[0];
      if (type === 'drop' && file) open(file);
    }, { capture: true });
  }
}
