struct Light { position: vec3f, radius: f32 }
struct Scene { turn: mat3x3f, lights: array<Light, 2> }
struct Varyings { @builtin(position) position: vec4f, @location(1) @interpolate(flat) id: u32 }

@id(3) override width = 64u;
override gain: f32;

@group(1) @binding(2) var<uniform> scene: Scene;
@group(0) @binding(0) var<storage, read_write> points: array<vec2f>;
@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var unused: sampler_comparison;

fn radius() -> f32 { return scene.lights[1].radius * gain; }

@compute @workgroup_size(width, 2)
fn fill(@builtin(global_invocation_id) at: vec3u) { textureStore(image, at.xy, vec4f(points[at.x], 0, 1)); }

@fragment
fn paint(varyings: Varyings) -> @location(0) vec4f { return vec4f(radius()); }
