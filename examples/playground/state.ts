import type { Options } from 'shaderopt';

/** All that a link holds: the source, and the fields of the settings form. */
export type State = URLSearchParams;

export function readState(form: HTMLFormElement, source: string): State {
  return new URLSearchParams([...new FormData(form), ['source', source]] as string[][]);
}

export function fillForm(form: HTMLFormElement, state: State): void {
  form.reset();
  for (const [name, value] of state) {
    const field = form.elements.namedItem(name) as HTMLInputElement | null;
    if (field?.type === 'checkbox') field.checked = true;
    else if (field) field.value = value;
  }
}

export function toOptions(state: State): Options<'wgsl' | 'spvasm' | undefined> {
  const level = state.get('level');
  const to = state.get('to');
  return {
    ...(level === 'minify' ? { level: 'size', minify: true } : { level: level as Options['level'] }),
    to: to === 'wgsl' || to === 'spvasm' ? to : undefined,
    fastMath: state.has('fastMath'),
    flags: state.get('flags')?.match(/\S+/g) ?? [],
  };
}

function through(data: BlobPart, stream: GenericTransformStream): Response {
  return new Response(new Blob([data]).stream().pipeThrough(stream));
}

export async function toHash(state: State): Promise<string> {
  const bytes = new Uint8Array(await through(state.toString(), new CompressionStream('deflate-raw')).arrayBuffer());
  return `#${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`;
}

export async function fromHash(hash: string): Promise<State> {
  const bytes = Uint8Array.from(atob(hash.slice(1)), (character) => character.charCodeAt(0));
  return new URLSearchParams(await through(bytes, new DecompressionStream('deflate-raw')).text());
}

export function isAssembly(shader: string): boolean {
  return /^\s*(;.*\n\s*)*(%|Op[A-Z])/.test(shader);
}
