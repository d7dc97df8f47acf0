import { Buffers } from './buffers.js';
import { Groups } from './groups.js';
import { Pass, type Records } from './pass.js';
import { after } from './patch.js';
import { Pipeline, type Context, type Recipe, type Shader } from './pipeline.js';

const watched = new WeakSet<GPUDevice>();

/**
 * Makes a device specialize its compute pipelines on the values in their uniform buffers.
 *
 *     writeBuffer ──> a guess at each uniform ──┐
 *     dispatch ─────> counts for each pipeline ─┴─> hot and steady? ─> worker: optimize with `expect` ─> a variant
 *
 * A variant tests the values itself, so a wrong guess costs time and never a result.
 * All records hang on the app's objects by weak maps, and go with them.
 */
export function specializeOn(device: GPUDevice, settings: Pick<Context, 'compiler' | 'onSpecialize' | 'onError'>): void {
  if (watched.has(device)) return;
  watched.add(device);
  const own = {
    createShaderModule: device.createShaderModule.bind(device),
    createComputePipelineAsync: device.createComputePipelineAsync.bind(device),
  };
  const runsBothArms = (device.adapterInfo as GPUAdapterInfo | undefined)?.architecture === 'swiftshader';
  const context: Context = { ...settings, device, own, runsBothArms, variants: 0, isDestroyed: false };
  const records: Records = { buffers: new Buffers(device), groups: new Groups(device), pipelines: new WeakMap() };
  const shaders = new WeakMap<GPUShaderModule, Shader>();

  /** The descriptor is read at once, since the app may change it before an asynchronous pipeline is ready. */
  function recipeOf({ label = '', layout, compute }: GPUComputePipelineDescriptor): Recipe | undefined {
    const shader = shaders.get(compute.module);
    return shader && { shader, label, layout, entryPoint: compute.entryPoint, constants: { ...compute.constants } };
  }

  function watch(pipeline: GPUComputePipeline, recipe: Recipe | undefined): GPUComputePipeline {
    if (recipe) {
      const record = new Pipeline(context, recipe);
      records.pipelines.set(pipeline, record);
      records.groups.watch(pipeline, recipe.layout, record.owner);
    }
    return pipeline;
  }

  after(device, 'createShaderModule', (module, { code, label }) => {
    if (typeof code === 'string' && code.includes('compute')) shaders.set(module, { code, label });
  });
  after(device, 'createComputePipeline', (pipeline, descriptor) => watch(pipeline, recipeOf(descriptor)));
  device.createComputePipelineAsync = async (descriptor) => {
    const created = own.createComputePipelineAsync(descriptor);
    let recipe: Recipe | undefined;
    try {
      recipe = recipeOf(descriptor);
    } catch {
      // The descriptor is malformed, which the device's own promise says.
    }
    return watch(await created, recipe);
  };
  after(device, 'createCommandEncoder', (encoder) => {
    after(encoder, 'beginComputePass', (pass) => new Pass(records, pass));
  });
  after(device, 'destroy', () => { context.isDestroyed = true; });
}
