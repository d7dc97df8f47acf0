// Runs in Node and in Chromium.

/** The best of three runs of each shader, after at least one that warms up, for so many milliseconds. */
async function timeEach(shaders, run, warmUp) {
  const deadline = performance.now() + warmUp;
  do for (const shader of shaders) await run(shader);
  while (performance.now() < deadline);

  const best = shaders.map(() => Infinity);
  for (let pass = 0; pass < 3; pass++) {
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

/** Says how long to warm an operation up. An engine needs a second to optimize the code, but only once. */
function warmer() {
  const warm = new Set();
  return (operation) => {
    const milliseconds = warm.has(operation) ? 0 : 1000;
    warm.add(operation);
    return milliseconds;
  };
}

/** Returns a function that gives a list with one timing of an operation: a flag of optimize, or the name of another method. */
export async function timer(name, { load, ShaderError }, shaders, full) {
  const shaderopt = await load({ full });
  const excuse = (error) => {
    if (error !== enough && !(error instanceof ShaderError && error.kind === 'input')) throw error;
  };
  const warmUp = warmer();
  return async (operation) => {
    const [method, options] = operation.startsWith('-') ? ['optimize', { flags: [operation] }] : [operation, {}];
    const inputs = method === 'assemble' ? shaders.map((shader) => shaderopt.disassemble(shader)) : shaders;
    const run = (shader) => {
      if (method === 'reduce') return shaderopt.reduce(shader, keepsHalf(shader)).catch(excuse);
      try {
        shaderopt[method](shader, method === 'verify' ? shader : options);
      } catch (error) {
        excuse(error);
      }
    };
    return [{ interface: name, operation, milliseconds: await timeEach(inputs, run, warmUp(operation)) }];
  };
}

/** The same for the browser's own front end, which is the peer of -O. Its cache knows a shader by its text, so each gets a new comment. */
export async function browserTimer(shaders) {
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  let serial = 0;
  const compile = (code) => device.createShaderModule({ code: `${code}\n//${serial++}` });
  const length = shaders.join('').length;
  const warmUp = warmer();
  return async (operation) => {
    if (!device || operation !== '-O') return [];
    // Each answer is a trip to another process, so time all shaders together and share the time out by size.
    const [total] = await timeEach([shaders], (all) => all.map(compile).at(-1).getCompilationInfo(), warmUp(operation));
    const milliseconds = shaders.map((code) => (total * code.length) / length);
    return [{ interface: "Chromium's createShaderModule", operation, peer: true, milliseconds }];
  };
}
