// Rows do not overlap, so both levels fuse.
// flags: --ssa-rewrite --loop-fusion
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  for (var i = 0; i < 4; i++) { for (var j = 0; j < 8; j++) { a[i * 8 + j] = i + j; } }
  for (var i = 0; i < 4; i++) { for (var j = 0; j < 8; j++) { b[i * 8 + j] = a[i * 8 + j] * 2; } }
}
