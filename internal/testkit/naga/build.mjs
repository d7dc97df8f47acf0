// Runs in Deno. Reads shaders and their pipelines as JSON, and prints a line with the first error of each. See naga.go.
const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });

function build(module, { stage, entryPoint, attributes, varyings }) {
  if (stage === 'compute') return device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint } });
  const depthStencil = { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'always' };
  if (stage === 'vertex') {
    const vertex = { module, entryPoint, buffers: [{ arrayStride: 16, attributes }] };
    return device.createRenderPipeline({ layout: 'auto', vertex, depthStencil });
  }
  const code = `${/f16/.test(varyings) ? 'enable f16;' : ''}
    struct Out { @builtin(position) position: vec4f, ${varyings} }
    @vertex fn main() -> Out { return Out(); }`;
  const vertex = { module: device.createShaderModule({ code }) };
  return device.createRenderPipeline({ layout: 'auto', vertex, fragment: { module, entryPoint, targets: [] }, depthStencil });
}

for (const { code, pipelines } of await new Response(Deno.stdin.readable).json()) {
  device.pushErrorScope('internal');
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  for (const pipeline of pipelines) build(module, pipeline);
  const [invalid, internal] = [await device.popErrorScope(), await device.popErrorScope()];
  console.log(JSON.stringify((invalid ?? internal)?.message ?? ''));
}
