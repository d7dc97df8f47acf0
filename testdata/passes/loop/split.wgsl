// The cut may lie before, inside or after the range.
// flags: --ssa-rewrite --loop-split
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  let n = u.x & 31;
  for (var i = 0; i < n; i++) { if (i < u.y) { a[i] = 1; } else { b[i] = 2; } }
}
