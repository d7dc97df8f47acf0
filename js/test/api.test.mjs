import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { load, ShaderError } from 'shaderopt';
import { load as loadGo } from 'shaderopt/gojs';
import { load as loadWorker } from 'shaderopt/worker';
import { bytesOf, example, native, RAYMARCH, sampleShaders } from './support.mjs';

const LEVELS = { none: '-O0', speed: '-O', size: '-Os' };
const expected = sampleShaders(40).flatMap(([name, input]) =>
  Object.entries(LEVELS).map(([level, flag]) => ({ name, input, level, bytes: native(input, flag) })));

for (const [build, start] of Object.entries({ reactor: load, gojs: loadGo, worker: loadWorker })) {
  describe(build, async () => {
    const shaderopt = await start();
    const failure = async (call) => {
      try {
        await call();
      } catch (error) {
        return error;
      }
      assert.fail('no error');
    };

    test('gives the same bytes as native Go', async () => {
      for (const { name, input, level, bytes } of expected) {
        assert.ok(bytesOf((await shaderopt.optimize(input, { level })).code).equals(bytes), `${name} at ${level}`);
      }
    });

    test('links a pipeline, and verifies it', async () => {
      const vertex = `struct O { @builtin(position) p: vec4f, @location(0) a: vec4f, @location(1) b: f32 }
        @vertex fn main(@location(0) p: vec4f) -> O { return O(p, p * 2, p.x); }`;
      const fragment = '@fragment fn main(@location(0) a: vec4f) -> @location(0) vec4f { return a; }';
      const { stages, stats } = await shaderopt.link([vertex, fragment], { to: 'spirv' });
      assert.deepEqual([stats.inputVaryings, stats.outputVaryings], [2, 1]);
      const linked = await shaderopt.link(stages.map((stage) => stage.code), { to: 'wgsl' });
      assert.deepEqual(linked.stages.map((stage) => stage.entryPoint), ['vertex_main', 'fragment_main']);
      assert.deepEqual([linked.requiredFeatures, linked.requiredLimits], [[], {}]);
      assert.equal((await shaderopt.verifyPipelines([vertex, fragment], [linked.code])).verdict, 'same');
      const { diagnostics } = await failure(() => shaderopt.link([vertex, '/* é */ fn f( {}']));
      assert.deepEqual([diagnostics[0].shader, diagnostics[0].offset], [2, 14]);
    });

    test('takes SPIR-V in any view, and leaves it alone', async () => {
      const padded = new Uint8Array(RAYMARCH.length + 4);
      padded.set(RAYMARCH, 4);
      const want = native(RAYMARCH, '-O', '--strip-debug');
      for (const input of [padded.subarray(4), new Uint32Array(padded.buffer, 4), padded.buffer.slice(4), Buffer.from(RAYMARCH)]) {
        const { code, stats } = await shaderopt.optimize(input, { stripDebug: true, flags: ['--scalar-block-layout'] });
        assert.ok(code instanceof Uint32Array && bytesOf(code).equals(want));
        assert.deepEqual([input.byteLength, stats.inputBytes, stats.outputBytes], [RAYMARCH.length, RAYMARCH.length, want.length]);
      }
    });

    test('has every operation', async () => {
      const text = await shaderopt.disassemble(RAYMARCH);
      assert.equal((await shaderopt.assemble(text)).byteLength, RAYMARCH.length);
      await shaderopt.validate(RAYMARCH);
      assert.match((await failure(() => shaderopt.validate(text.replace('OpReturn', 'OpNop')))).message, /^\d+:\d+: /);
      const dunes = example('dunes.wgsl');
      assert.deepEqual((await shaderopt.loops(dunes)).map((loop) => loop.tripCount).sort(), [4, 6]);
      assert.equal((await shaderopt.reflect(dunes)).entryPoints[0].stage, 'fragment');
      assert.equal((await shaderopt.verify(dunes, (await shaderopt.optimize(dunes, { to: 'spirv' })).code)).verdict, 'same');
      assert.equal((await shaderopt.verify(dunes, dunes.replace('color, 1.0', 'color, 0.5'))).verdict, 'different');
      assert.ok((await shaderopt.passes()).some((pass) => pass.name === 'strip-debug'));
    });

    test('estimates costs, and leaves passes out', async () => {
      const dunes = example('dunes.wgsl');
      const [before] = await shaderopt.cost(dunes);
      assert.ok(before.cycles > before.lines[0].cycles && before.lines[0].cycles > 0);
      assert.deepEqual((await shaderopt.optimize(dunes, { cost: true })).costs[0].before, before);
      const { code } = await shaderopt.optimize(dunes, { disable: ['loop-unroll'] });
      assert.equal(code, native(dunes, '--disable', 'loop-unroll').toString());
      assert.equal(code.match(/\bfor \(/g).length >= 2, true);
    });

    test('pins constants', async () => {
      const { code } = await shaderopt.optimize(example('blur.wgsl'), { constants: { radius: 1 } });
      assert.equal(code, native(example('blur.wgsl'), '--set', 'radius=1').toString());
      assert.doesNotMatch(code, /\b(for|loop|while)\b/);
      assert.equal((await shaderopt.optimize(example('blur.wgsl'), { constants: new Map([['radius', 1]]) })).code, code);
    });

    test('places an error as the browser does', async () => {
      const source = '\ufeff// é😀\r\nfn f() { /* 😀 */ let x = missing; }';
      const error = await failure(() => shaderopt.optimize(source));
      const [{ type, lineNum, linePos, offset, length }] = error.diagnostics;
      assert.ok(error instanceof ShaderError);
      assert.deepEqual([type, lineNum, linePos, source.slice(offset, offset + length)], ['error', 2, 27, 'missing']);
    });

    test('names each mistake, and goes on working', async () => {
      const mistakes = [
        [RAYMARCH.subarray(0, 40), {}, /^word \d+: .*truncated/],
        [new Uint8Array(), {}, /not a SPIR-V module/],
        [Buffer.from('\ufefffn f() {}', 'utf16le'), {}, /UTF-16/],
        [example('raymarch.frag'), {}, /GLSL/],
        [Buffer.from('DXBC\0\0\0\0'), {}, /DXIL/],
        [new Uint8Array(65 << 20), {}, /limit of 64 MiB/],
        [RAYMARCH, { passes: ['polish'] }, /unknown flag --polish/],
        [RAYMARCH, { minfy: true }, /unknown option "minfy"/],
        [RAYMARCH, { level: 'fast' }, /level must be/],
        [RAYMARCH, { fastMath: 'false' }, /^fastMath must be true or false, not "false"$/],
        [RAYMARCH, { flags: '--minify' }, /^flags must be an array of strings/],
        [RAYMARCH, { constants: ['radius=3'] }, /^constants must be an object or a Map/],
        [RAYMARCH, { constants: { size: { x: 1 } } }, /^the value of size must be a number/],
        [RAYMARCH, { entryPoint: 'main\0--minify' }, /U\+0000/],
        [RAYMARCH, 'size', /^the options must be an object, not "size"$/],
        [Buffer.from('fn f() {}   '), {}, /WGSL and assembly must be strings/],
        [undefined, {}, /a shader must be/],
      ];
      for (const [input, options, message] of mistakes) {
        assert.match((await failure(() => shaderopt.optimize(input, options))).message, message);
        assert.ok(bytesOf((await shaderopt.optimize(RAYMARCH)).code).equals(expected[1].bytes));
      }
    });
  });
}

const LEAN = new URL(import.meta.resolve('shaderopt/shaderopt.wasm'));

test('load takes the module in every form', async () => {
  const bytes = readFileSync(LEAN);
  const typed = new Response(bytes, { headers: { 'content-type': 'application/wasm' } });
  for (const wasm of [LEAN, LEAN.href, bytes, typed, Promise.resolve(new Response(bytes)), await WebAssembly.compile(bytes)]) {
    assert.ok(bytesOf((await load({ wasm })).optimize(RAYMARCH).code).equals(expected[1].bytes));
  }
});

test('load refuses an option that it does not have', async () => {
  await assert.rejects(load({ ful: true }), /unknown option "ful"/);
  await assert.rejects(load('shaderopt.wasm'), /the options must be an object/);
});

test('a failed load says what was fetched and what came back', async () => {
  await assert.rejects(load({ wasm: new URL('missing.wasm', LEAN) }), /could not load file:.*missing\.wasm: ENOENT/);
  await assert.rejects(load({ wasm: new Response('', { status: 404, statusText: 'Not Found' }) }), /answered 404 Not Found/);
  const page = new Response('<!doctype html>', { headers: { 'content-type': 'text/html' } });
  await assert.rejects(load({ wasm: page }), /15 bytes of text\/html starting with "<!doctype html>"/);
  await assert.rejects(loadGo({ wasm: LEAN }), /not the WebAssembly module that this entry point needs/);
});

test('the default module says which operations need the full one', async () => {
  const lean = await load({ full: false });
  assert.throws(() => lean.verify(RAYMARCH, RAYMARCH), /load the full one/);
});

test('the default module links and translates as the full one does', async () => {
  const [lean, full] = await Promise.all([load({ full: false }), load({ full: true })]);
  assert.deepEqual(lean.link([RAYMARCH], { to: 'wgsl' }), full.link([RAYMARCH], { to: 'wgsl' }));
});

test('aborting one call of a worker spares the others', async () => {
  const worker = await loadWorker();
  const [running, waiting] = [new AbortController(), new AbortController()];
  const calls = [
    worker.verify(RAYMARCH, RAYMARCH, { signal: running.signal }),
    worker.optimize(RAYMARCH, { signal: waiting.signal }),
    worker.optimize(RAYMARCH, { signal: AbortSignal.abort('early') }),
    worker.optimize(RAYMARCH),
  ];
  setImmediate(() => [waiting.abort('waiting'), running.abort('running')]);
  const settled = await Promise.allSettled(calls);
  assert.deepEqual(settled.map(({ reason }) => reason), ['running', 'waiting', 'early', undefined]);
  assert.ok(bytesOf(settled[3].value.code).equals(expected[1].bytes));
  worker.close();
  await assert.rejects(worker.optimize(RAYMARCH), /closed/);
});

test('reductions may take turns, and say when the input is not interesting', async () => {
  const { reduce, disassemble } = await load();
  const has = (word) => async (code) => (typeof code === 'string' ? code : disassemble(code)).includes(word);
  const [text, words] = await Promise.all([reduce(example('dunes.wgsl'), has('mix(')), reduce(RAYMARCH, has('OpFMul'))]);
  assert.match(text, /^.{0,80}mix\(.{0,40}$/s);
  assert.ok(words.byteLength < 400 && await has('OpFMul')(words));
  await assert.rejects(reduce(RAYMARCH, () => false), /not interesting/);
  await assert.rejects(reduce(RAYMARCH, () => true, { signal: AbortSignal.abort() }), { name: 'AbortError' });
});
