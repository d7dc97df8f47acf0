import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { example, native, project, RAYMARCH, ROOT } from './support.mjs';

const bin = (args, options) => spawnSync(process.execPath, [join(ROOT, 'js/dist/bin.js'), ...args], options);

test('the bin optimizes a folder, and reports a bad file', (t) => {
  const cwd = project(t, { 'in/a.spv': RAYMARCH, 'in/deep/b.WGSL': example('dunes.wgsl'), 'in/bad.wgsl': 'fn f( {' });
  const { status, stderr } = bin(['--minify', 'in', '-o', 'out'], { cwd, encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, /^in\/bad\.wgsl:1:7: error: .*\n[^]*2 shaders.*1 failed\n$/);
  assert.deepEqual(readFileSync(join(cwd, 'out/a.spv')), native(RAYMARCH, '--minify'));
  assert.deepEqual(readFileSync(join(cwd, 'out/deep/b.WGSL')), native(example('dunes.wgsl'), '--minify'));
});

test('the bin works in a pipe, with more output than a pipe holds', () => {
  const input = Array.from({ length: 20_000 }, (_, i) => `fn function${i}() -> i32 { return ${i}; }`).join('\n');
  assert.ok(bin(['-', '-o', '-'], { input, maxBuffer: 1 << 24 }).stdout.equals(native(input)));
});

test("the bin has the package's version, and refuses bad usage", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
  assert.equal(bin(['--version']).stdout.toString(), `shaderopt ${version}\n`);
  assert.equal(bin(['--polish']).status, 2);
});
