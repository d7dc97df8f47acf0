// Makes up what a buffer holds.
import type { Layout, Resource } from 'shaderopt';
import type { Pin } from '../run.js';

/** What a shader may expect to be told. */
export interface Surroundings {
  pins: Pin[];
  /** Of the picture, in pixels. */
  size: [number, number];
  seconds: number;
}

/** Integers may be counts or divisors, so they are small and never zero. The cost model also takes an unknown count to be 8. */
const INTEGER = 8;
/** Longer arrays repeat this many elements. */
const DISTINCT_ELEMENTS = 61;

function scalarOf(type: string): string {
  const [, long, short] = /\b(f16|[fiu]32)\b|\d([fhiu])\b/.exec(type) ?? [];
  return long ?? (short === 'h' ? 'f16' : `${short ?? 'u'}32`);
}

/** The number that a pin's text stands for. As on the command line, hexadecimal gives a float's bits. */
export function numberOf(text: string, type: string): number {
  if (text === 'true' || text === 'false') return Number(text === 'true');
  if (!/^0x[\da-f]+$/i.test(text)) return parseFloat(text);
  return scalarOf(type) === 'f32' ? new DataView(Uint32Array.of(Number(text)).buffer).getFloat32(0, true) : Number(text);
}

/** Half floats stay zero. */
function write(view: DataView, offset: number, type: string, values: number[]): void {
  const scalar = scalarOf(type);
  for (const [i, value] of values.entries()) {
    if (scalar === 'f32') view.setFloat32(offset + 4 * i, value, true);
    else if (scalar !== 'f16') view.setUint32(offset + 4 * i, value, true);
  }
}

function invent(path: string, type: string, offset: number, count: number, { pins, size, seconds }: Surroundings): number[] {
  const pin = pins.find(({ name }) => path === name || path.endsWith(`.${name}`));
  if (pin) return pin.scalars.slice(0, count).map((text) => numberOf(text, type));
  const name = path.slice(path.lastIndexOf('.') + 1);
  return Array.from({ length: count }, (_, i) => {
    if (scalarOf(type) !== 'f32') return INTEGER;
    if (/resolution|size/i.test(name)) return size[i] ?? 1;
    return /time/i.test(name) ? seconds : Math.sin(offset + i * 2.4 + 1);
  });
}

function fill(view: DataView, layout: Layout, offset: number, path: string, surroundings: Surroundings): void {
  const { type, size = 4, arrayStride, members } = layout;
  if (arrayStride) {
    const end = /,\s*\d+>$/.test(type) ? offset + size : view.byteLength;
    const distinct = Math.min(Math.floor((end - offset) / arrayStride), DISTINCT_ELEMENTS);
    for (let i = 0; i < distinct; i++) {
      fill(view, { type, size: arrayStride, members }, offset + i * arrayStride, `${path}[${i}]`, surroundings);
    }
    const array = new Uint8Array(view.buffer, offset, end - offset);
    for (let filled = distinct * arrayStride; filled > 0 && filled < array.length; filled *= 2) array.copyWithin(filled, 0, filled);
  } else if (members) {
    for (const member of members) fill(view, member, offset + member.offset, `${path}.${member.name}`, surroundings);
  } else {
    write(view, offset, type, invent(path, type, offset, Math.floor(size / 4), surroundings));
  }
}

/** Pinned values are in their places, so that the input runs on what the output was promised. */
export function contentsOf(resource: Resource, bytes: number, surroundings: Surroundings): ArrayBuffer {
  const view = new DataView(new ArrayBuffer(bytes));
  fill(view, resource, 0, resource.name, surroundings);
  for (const { place, scalars } of surroundings.pins) {
    if (place?.buffer?.group !== resource.group || place.buffer.binding !== resource.binding) continue;
    write(view, place.offset, place.scalar, scalars.map((text) => numberOf(text, place.scalar)));
  }
  return view.buffer;
}
