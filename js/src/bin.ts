#!/usr/bin/env node
// Runs the Go command line, built for GOOS=js. Node supplies its files and processes.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { compile } from './compile.js';
import { GO_ENVIRONMENT } from './protocol.js';

/** Called by cmd/shaderopt/process_js.go. A timeout of 0 means none. */
function shaderoptSpawn(done: (succeeded: boolean, failure: string) => void, timeout: number, program: string, ...args: string[]): void {
  let failure = '';
  spawn(program, args, { stdio: 'ignore', timeout, killSignal: 'SIGKILL' })
    .on('error', (error) => { failure = error.message; })
    .on('close', (status) => { done(status === 0, failure); });
}

Object.assign(globalThis, { fs, path, shaderoptSpawn }); // wasm_exec.js looks for these as it loads
await import('./wasm_exec.js');

const go = new Go();
go.argv = ['shaderopt', ...process.argv.slice(2)];
go.env = { ...GO_ENVIRONMENT, TMPDIR: (await import('node:os')).tmpdir() };
go.exit = (status) => process.exit(status);
const module = await compile(new URL('./shaderopt-cli.wasm', import.meta.url), 'resume');
await go.run(await WebAssembly.instantiate(module, go.importObject));
