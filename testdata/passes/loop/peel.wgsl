// The first trip of one loop and the last of another are special.
// flags: --ssa-rewrite --loop-peeling
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  let n = u.x & 31;
  for (var i = 0; i < n; i++) { if (i == 0) { a[0] = 7; } else { a[i] = a[i - 1] + 1; } }
  for (var i = 0; i < n; i++) { if (i == n - 1) { b[i] = 0; } else { b[i] = b[i + 1]; } }
}
