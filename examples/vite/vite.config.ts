import shaderopt from 'shaderopt/vite';
import { defineConfig } from 'vite';

export default defineConfig({ plugins: [shaderopt({ inline: true })] });
