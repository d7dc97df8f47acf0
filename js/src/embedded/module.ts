// esbuild does not copy the files that URLs name, so under it the default module travels inside the bundle.
import { locations } from '../compile.js';

locations.lean = async () => (await import('../shaderopt.wasm', { with: { type: 'bytes' } })).default;
