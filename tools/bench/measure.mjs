// Runs in Node and in Chromium.

/** The best of three runs of each shader, after rounds that let the engine optimize its code. */
async function timeEach(shaders, run) {
  const deadline = performance.now() + 1000;
  do for (const shader of shaders) await run(shader);
  while (performance.now() < deadline);

  const best = shaders.map(() => Infinity);
  for (let round = 0; round < 3; round++) {
    for (const [i, shader] of shaders.entries()) {
      const start = performance.now();
      const pending = run(shader);
      if (pending) await pending;
      best[i] = Math.min(best[i], performance.now() - start);
    }
  }
  return best;
}

const enough = new Error('enough');

/** The predicate of speed.go. */
function keepsHalf(shader) {
  let tests = 0;
  return (candidate) => {
    if (++tests > 20) throw enough;
    return 2 * (candidate.byteLength ?? candidate.length) > shader.length;
  };
}

/** An operation is a flag of optimize, or the name of another method. */
export async function measure(name, { load, ShaderError }, shaders, operations) {
  const shaderopt = await load({ full: operations.length > 1 });
  const excuse = (error) => {
    if (error !== enough && !(error instanceof ShaderError && error.kind === 'input')) throw error;
  };
  const timings = [];
  for (const operation of operations) {
    const [method, options] = operation.startsWith('-') ? ['optimize', { flags: [operation] }] : [operation, {}];
    const inputs = method === 'assemble' ? shaders.map((shader) => shaderopt.disassemble(shader)) : shaders;
    const milliseconds = await timeEach(inputs, (shader) => {
      if (method === 'reduce') return shaderopt.reduce(shader, keepsHalf(shader)).catch(excuse);
      try {
        shaderopt[method](shader, method === 'verify' ? shader : options);
      } catch (error) {
        excuse(error);
      }
    });
    timings.push({ interface: name, operation, milliseconds });
  }
  return timings;
}

/** The browser's own front end. Its cache knows a shader by its text, so each gets a new comment. */
export async function measureBrowser(shaders) {
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  if (!device) return [];
  let serial = 0;
  const compile = (code) => device.createShaderModule({ code: `${code}\n//${serial++}` });
  // Each answer is a trip to another process, so time whole rounds and share the time out by size.
  const [total] = await timeEach([shaders], (all) => all.map(compile).at(-1).getCompilationInfo());
  const length = shaders.join('').length;
  return [{ interface: "Chromium's createShaderModule", operation: '-O', peer: true, milliseconds: shaders.map((code) => (total * code.length) / length) }];
}
