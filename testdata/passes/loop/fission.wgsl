// The first loop splits; in the second, a dependence runs backward.
// flags: --ssa-rewrite --loop-fission
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  for (var i = 0; i < 16; i++) { a[i] = a[i] * 3; b[i] = a[i] + b[i]; }
  for (var i = 1; i < 16; i++) { a[i] = b[i - 1]; b[i] = a[i + 20] * 2; }
}
