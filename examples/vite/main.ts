import code from '../shaders/dunes.wgsl';
import reflection from '../shaders/dunes.wgsl?reflect';

const TRIANGLE = /* wgsl */ `@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}`;
const UNIFORM_AND_COPY_DST = 0x40 | 0x08;

async function draw(canvas: HTMLCanvasElement): Promise<string> {
  const { requiredFeatures, requiredLimits } = reflection;
  const adapter = await (navigator.gpu as GPU | undefined)?.requestAdapter();
  const device = await adapter?.requestDevice({ requiredFeatures, requiredLimits });
  if (!device) return 'This browser has no WebGPU.';
  const context = canvas.getContext('webgpu') as unknown as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const bindGroupLayouts = (reflection.bindGroupLayouts ?? []).map((group) => device.createBindGroupLayout(group));
  const pipeline = await device.createRenderPipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts }),
    vertex: { module: device.createShaderModule({ code: TRIANGLE }) },
    fragment: { module: device.createShaderModule({ code }), entryPoint: reflection.entryPoints[0]?.name, targets: [{ format }] },
  });
  const buffer = device.createBuffer({ size: 16, usage: UNIFORM_AND_COPY_DST });
  device.queue.writeBuffer(buffer, 0, new Float32Array([canvas.width, canvas.height, 0]));

  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({ colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }] });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }] }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return `Drawn by ${code.length} bytes of WGSL.`;
}

const canvas = document.querySelector('canvas');
if (canvas) document.querySelector('p')?.append(await draw(canvas));
