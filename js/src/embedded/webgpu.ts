import './module.js';

export * from '../webgpu.js';
