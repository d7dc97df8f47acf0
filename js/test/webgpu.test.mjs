import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load } from 'shaderopt';
import { ShaderError, wrapDevice } from 'shaderopt/webgpu';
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
});
