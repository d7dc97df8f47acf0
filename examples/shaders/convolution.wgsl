// A depthwise convolution that wraps at the edges. Its shapes are uniforms,
// which a driver cannot know. Pin them, and the divisions and the loop go.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let channel = id.x % shape.channels;
  let pixel = id.x / shape.channels;
  let centre = vec2u(pixel % shape.size.x, pixel / shape.size.x);
  var sum = 0.0;
  for (var tap = 0u; tap < shape.kernel * shape.kernel; tap++) {
    let offset = vec2u(tap % shape.kernel, tap / shape.kernel);
    let at = (centre + offset + shape.size - shape.kernel / 2) % shape.size;
    let index = (at.y * shape.size.x + at.x) * shape.channels + channel;
    sum += image[index] * weights[tap * shape.channels + channel];
  }
  result[id.x] = max(sum, 0.0);
}

struct Shape {
  size: vec2u,
  channels: u32,
  kernel: u32,
}

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read> image: array<f32>;
@group(0) @binding(2) var<storage, read> weights: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
