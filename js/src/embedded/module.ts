// esbuild does not copy the files that URLs name, so under it the default module travels inside the bundle.
import { locations } from '../compile.js';
import bytes from '../shaderopt.wasm' with { type: 'bytes' };

locations.lean = () => bytes;
