import blur from '../shaders/blur.wgsl?raw';
import convolution from '../shaders/convolution.wgsl?raw';
import dunes from '../shaders/dunes.wgsl?raw';
import raymarch from '../shaders/raymarch.spvasm?raw';
import { BLANK, type State } from './state.js';

export const OPENING: State = {
  ...BLANK,
  source: convolution,
  pins: new Map([['shape.size', '128, 128'], ['shape.channels', '16'], ['shape.kernel', '3']]),
};

export const EXAMPLES = new Map<string, State>([
  ['Convolution', OPENING],
  ['Blur', { ...BLANK, source: blur, flags: '--set radius=3' }],
  ['Dunes, minified', { ...BLANK, source: dunes, level: 'minify' }],
  ['Ray marcher, SPIR-V', { ...BLANK, source: raymarch, level: 'size' }],
]);

/** The name of the example that has this source, or an empty string. */
export function exampleName(source: string): string {
  return [...EXAMPLES].find(([, example]) => example.source === source)?.[0] ?? '';
}
