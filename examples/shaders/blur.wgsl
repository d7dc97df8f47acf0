// One direction of a Gaussian blur. Pin `radius` to unroll the loop and fold its weights.

override radius: i32 = 3;

@group(0) @binding(0) var<storage, read> source: array<f32>;
@group(0) @binding(1) var<storage, read_write> blurred: array<f32>;

fn weight(offset: i32) -> f32 {
  let sigma = f32(radius) / 2.0;
  return exp(-f32(offset * offset) / (2.0 * sigma * sigma));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let last = i32(arrayLength(&source)) - 1;
  var sum = 0.0;
  var total = 0.0;
  for (var offset = -radius; offset <= radius; offset++) {
    sum += weight(offset) * source[clamp(i32(id.x) + offset, 0, last)];
    total += weight(offset);
  }
  if id.x < arrayLength(&blurred) {
    blurred[id.x] = sum / total;
  }
}
