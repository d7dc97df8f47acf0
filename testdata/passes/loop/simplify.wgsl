// A closed form, a second counter, a product, a decided test and a single trip.
// flags: --ssa-rewrite --loop-simplify
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  let n = u.x & 31;
  var total = 5;
  for (var i = 0; i < n; i++) { total += 3; }
  var j = u.y & 7;
  for (var i = 0; i < 8; i++) { if (i < 100) { a[j] = i * u.z; } j++; }
  for (var i = 0; i < 1; i++) { b[i] = total; }
}
