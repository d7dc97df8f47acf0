// Plays the scenarios on Dawn for Node, and prints their logs. The argument is a folder that has the package `webgpu`.
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { play, scenarios } from './live-scenarios.mjs';

const { create, globals } = await import(createRequire(`${process.argv[2]}/`).resolve('webgpu'));
Object.assign(globalThis, globals, { Worker }); // ONNX Runtime Web makes that a global too
const gpu = create(['backend=vulkan']);
const outcomes = {};
for (const name of Object.keys(scenarios)) outcomes[name] = await play(gpu, name).catch((error) => error.stack);
process.stdout.write(JSON.stringify(outcomes), () => process.exit());
