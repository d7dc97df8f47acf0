import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load } from 'shaderopt';
import { ShaderError, wrapDevice, wrapGPU } from 'shaderopt/webgpu';
import { example, native, RAYMARCH } from './support.mjs';

/** A device that answers with the descriptor that it was given. */
const echo = () => ({ createShaderModule: (descriptor) => descriptor });

test('the device gets optimized WGSL, from WGSL or SPIR-V', async () => {
  const device = await wrapDevice(echo(), { minify: true });
  const code = example('dunes.wgsl');
  assert.deepEqual(device.createShaderModule({ code, label: 'dunes' }), { code: native(code, '--minify').toString(), label: 'dunes' });
  assert.equal(device.createShaderModule({ code: RAYMARCH }).code, native(RAYMARCH, '--minify', '--to=wgsl').toString());
});

test('a refused shader reaches the device unchanged, and the callback', async (t) => {
  const onError = t.mock.fn();
  const descriptor = { code: '\nfn f( {' };
  assert.equal((await wrapDevice(echo(), { onError })).createShaderModule(descriptor), descriptor);
  const [error, given] = onError.mock.calls[0].arguments;
  assert.ok(error instanceof ShaderError && error.diagnostics[0].lineNum === 2 && given === descriptor);
});

test('the cache keeps the shaders used last', async (t) => {
  const shaderopt = await load();
  const optimize = t.mock.method(shaderopt, 'optimize');
  const device = await wrapDevice(echo(), { shaderopt, cacheSize: 2 });
  for (const name of 'abacab') device.createShaderModule({ code: `fn ${name}() {}` });
  assert.equal(optimize.mock.calls.map((call) => call.arguments[0][3]).join(''), 'abcb');
});

test('a bad option fails at once, not at the first shader', async () => {
  await assert.rejects(wrapDevice(echo(), { minfy: true }), /unknown option/);
  await assert.rejects(wrapDevice(echo(), { onError: true }), /onError must be a function/);
});

test('a device that was not awaited, and a browser without WebGPU, are named', async () => {
  await assert.rejects(wrapDevice(Promise.resolve(echo())), /must be a GPUDevice/);
  await assert.rejects(wrapGPU(undefined), /a browser that has WebGPU, not undefined/);
});

test('code may be anything with a toString, and the label may be inherited', async () => {
  const source = 'fn f() -> i32 { return 1 + 2; }';
  const descriptor = Object.assign(Object.create({ label: 'inherited' }), { code: { toString: () => source } });
  assert.deepEqual((await wrapDevice(echo())).createShaderModule(descriptor), { code: native(source).toString(), label: 'inherited' });
});

test('wrapGPU hooks each device, and a name to pin applies to the shaders that have it', async () => {
  const gpu = { requestAdapter: async (wish) => (wish ? null : { requestDevice: async () => echo() }) };
  assert.equal(await wrapGPU(gpu, { constants: { size: new Float32Array([3, -0]) }, onError: assert.fail }), gpu);
  assert.equal(await gpu.requestAdapter({ forceFallbackAdapter: true }), null);
  const device = await (await gpu.requestAdapter()).requestDevice();
  const code = '@group(0) @binding(0) var<uniform> size: vec2f; @fragment fn main() -> @location(0) vec2f { return size; }';
  assert.match(device.createShaderModule({ code }).code, /return vec2f\(3\.0, -0\.0\);/);
  assert.match(device.createShaderModule({ code: 'fn f() -> i32 { return 1 + 2; }' }).code, /return 3;/);
});
