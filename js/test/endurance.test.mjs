import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { load, ShaderError } from 'shaderopt';
import { ROOT } from './support.mjs';

const SMALL = '@fragment fn main() -> @location(0) vec4f { return vec4f(1 + 2); }';

test('100,000 good and bad calls leave memory flat', async (t) => {
  const instances = t.mock.method(WebAssembly, 'Instance');
  const shaderopt = await load();
  const { memory } = instances.mock.calls[0].result.exports;
  const binary = shaderopt.optimize(SMALL, { to: 'spirv' }).code;
  const calls = (count) => {
    for (let i = 0; i < count; i += 4) {
      shaderopt.optimize(SMALL, { minify: i % 8 === 0 });
      shaderopt.optimize(binary);
      assert.throws(() => shaderopt.optimize(`fn f() { let x = missing${i}; }`), ShaderError);
      assert.throws(() => shaderopt.optimize(binary.subarray(0, 6)), ShaderError);
    }
    return memory.buffer.byteLength;
  };
  const warm = calls(40_000);
  const late = calls(60_000);
  assert.ok(late <= warm * 1.25, `${warm} bytes grew to ${late}`);
  assert.equal(instances.mock.callCount(), 1);
});

/**
 * Optimizes an input that is too much for a Node with these limits, and then a small one.
 * It tries a few times, because Go unwinds WebAssembly's stack whenever its own has to grow.
 */
function exhaust(limit, input) {
  const script = `
    const shaderopt = await (await import('shaderopt')).load();
    try { for (let i = 0; i < 3; i++) shaderopt.optimize(${input}) } catch (error) { console.log(error.kind, error.message) }
    console.log(shaderopt.optimize(${JSON.stringify(SMALL)}).language);`;
  return execFileSync(process.execPath, [limit, '--input-type=module', '-e', script], { cwd: ROOT, encoding: 'utf8' });
}

test('the call after running out of stack works', () => {
  const deep = `fn f(x: f32) -> f32 { return x${' + x'.repeat(500)}; }`;
  assert.match(exhaust('--stack-size=80', JSON.stringify(deep)), /^internal .*stack.*\nwgsl\n$/);
});

test('the call after running out of memory works', () => {
  assert.match(exhaust('--wasm-max-mem-pages=800', 'new Uint8Array(60 << 20)'), /^internal .*out of memory\nwgsl\n$/);
});
