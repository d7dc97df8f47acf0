// What the visitor has entered, and its form in a link.

export interface State {
  source: string;
  /** Of the file that was opened, if any. */
  name: string;
  level: string;
  to: string;
  fastMath: boolean;
  flags: string;
  /** What was typed in each uniform's field. */
  pins: ReadonlyMap<string, string>;
  /** Whether the output tests those values, and keeps the general code for others. */
  expect: boolean;
}

export const BLANK: State = { source: '', name: '', level: 'speed', to: '', fastMath: false, flags: '', pins: new Map(), expect: false };

const TEXTS = ['source', 'name', 'level', 'to', 'flags'] as const;
const SWITCHES = ['fastMath', 'expect'] as const;
const PIN = 'pin:';

/** Firefox refuses addresses that are much longer. */
const LONGEST_HASH = 500_000;

/** Links are this query string, deflated, in base 64. Old links must keep opening, so a key is never renamed and a new one is optional. */
export function toQuery(state: State): string {
  const query = new URLSearchParams();
  for (const key of TEXTS) if (state[key] !== BLANK[key]) query.set(key, state[key]);
  for (const key of SWITCHES) if (state[key]) query.set(key, 'on');
  for (const [name, value] of state.pins) query.set(PIN + name, value);
  return query.toString();
}

export function fromQuery(text: string): State {
  const query = new URLSearchParams(text);
  const pins = [...query].filter(([key]) => key.startsWith(PIN)).map(([key, value]) => [key.slice(PIN.length), value] as const);
  const state = { ...BLANK, pins: new Map(pins) };
  for (const key of TEXTS) state[key] = query.get(key) ?? BLANK[key];
  for (const key of SWITCHES) state[key] = query.has(key);
  return state;
}

function through(data: BlobPart, stream: GenericTransformStream): Response {
  return new Response(new Blob([data]).stream().pipeThrough(stream));
}

/** Gives undefined for a state that is too large for a link. */
export async function toHash(state: State): Promise<string | undefined> {
  const bytes = new Uint8Array(await through(toQuery(state), new CompressionStream('deflate-raw')).arrayBuffer());
  const hash = `#${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`;
  return hash.length <= LONGEST_HASH ? hash : undefined;
}

export async function fromHash(hash: string): Promise<State> {
  // Chat and mail programs escape the "=", "+" and "/" of base 64, sometimes twice, or turn "+" into a space.
  const unescaped = decodeURIComponent(decodeURIComponent(hash.slice(1))).replaceAll(' ', '+');
  // They may also add to its end: the full stop or bracket that followed it, or a parameter of their own.
  const base64 = unescaped.replace(/[^\dA-Za-z+/=\s].*/s, '');
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return fromQuery(await through(bytes, new DecompressionStream('deflate-raw')).text());
}
