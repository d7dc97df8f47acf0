// Right: the result grows at most linearly with the trips (under about 200 lines), not by one assignment for each element at each exit.
@group(0) @binding(0) var<storage, read_write> data: array<f32>;

fn ramp(t: f32, count: u32) -> array<f32, 32> {
  var r: array<f32, 32>;
  for (var i = 0u; i < count; i++) { r[i] = t * f32(i); }
  return r;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) lane: u32) {
  let r = ramp(data[lane], min(u32(abs(data[8]) * 4.0), 32u));
  data[lane] = r[lane] + r[lane * 3u];
}
