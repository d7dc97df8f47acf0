import './module.js';

export * from '../worker.js';
