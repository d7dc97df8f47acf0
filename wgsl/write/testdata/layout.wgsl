// flags: --inline-entry-points-exhaustive --eliminate-dead-code-aggressive
@group(0) @binding(0) var color: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var shadows: texture_depth_2d_array;
@group(0) @binding(3) var nearer: sampler_comparison;
@group(0) @binding(4) var<storage> unread: array<f32>;
@group(0) @binding(5) var<uniform> unmentioned: f32;

fn look(image: texture_2d<f32>, how: sampler) -> vec4f { return textureSample(image, how, vec2f()); }

@fragment
fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let dead = look(color, smoothly) * textureSampleCompare(shadows, nearer, at.xy, 1, 0.5) * unread[0];
  return textureLoad(color, vec2i(at.xy), 0);
}
