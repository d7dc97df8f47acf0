// Importing this makes Vite and webpack copy the full module, which is too large to ship with every page.
import { locations } from './compile.js';

locations.full = () => new URL('./shaderopt-full.wasm', import.meta.url);
