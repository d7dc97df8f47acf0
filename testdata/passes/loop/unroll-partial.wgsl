// Seven trips are one residual trip and three rounds of two. An unknown count keeps every test.
// flags: --ssa-rewrite --loop-unroll-partial=2
// flags: --ssa-rewrite --loop-unroll-partial=2 --only-loop=2
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  let n = u.x & 31;
  for (var i = 0; i < 7; i++) { a[i] += i; }
  for (var i = 0; i < n; i++) { b[i] += i; }
}
