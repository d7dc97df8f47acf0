// flags: --eliminate-dead-code-aggressive
@group(0) @binding(0) var near: texture_2d<f32>;
@group(0) @binding(1) var far: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;
@group(0) @binding(3) var sharply: sampler;
@group(0) @binding(4) var<uniform> scale: f32;

fn look(image: texture_2d<f32>, how: sampler) -> vec4f { return textureSample(image, how, vec2f(scale)); }
fn blurred(image: texture_2d<f32>) -> vec4f { return look(image, smoothly); }
fn background() -> vec4f { return blurred(far); }

@fragment
fn both() -> @location(0) vec4f {
  let dead = textureSample(near, sharply, vec2f());
  return background() + blurred(near);
}

@fragment
fn neither() -> @location(0) vec4f {
  let dead = background();
  return vec4f();
}
