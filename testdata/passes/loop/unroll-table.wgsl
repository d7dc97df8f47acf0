// Unrolling turns the indices into constants, so that the table and the array disappear.
// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;
const weights = array(3, 5, 7);

@compute @workgroup_size(1)
fn main() {
  var sums: array<i32, 3>;
  for (var i = 0; i < 3; i++) { sums[i] = a[i] * weights[i]; }
  b[0] = sums[0] + sums[1] + sums[2];
}
