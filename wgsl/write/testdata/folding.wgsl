// flags: --ssa-rewrite
override divisor = 0;
override scale = 1e30;
@group(0) @binding(0) var<storage, read_write> ints: array<i32, 8>;
@group(0) @binding(1) var<storage, read_write> floats: array<f32, 8>;

@compute @workgroup_size(1)
fn main() {
  var zero = 0;
  var wide = 33u;
  var outside = 8;
  var infinite = 0x7f800000u;
  var late = divisor;
  var large = scale;
  ints[0] = ints[1] / zero + (ints[2] << wide) + clamp(ints[3], outside, 2) + extractBits(ints[4], 30, wide);
  ints[1] = ints[2] % late + late * 2;
  floats[0] = min(large * large, 1) + f32(floats[1] < bitcast<f32>(infinite));
  floats[2] = 3.4028234e38 * floats[3] + 1e-7 * floats[4] + 0.1;
  if ints[5] == 1234567 { ints[outside] = -2147483648; }
}
