// The accumulator stays out of memory; the load that the loop overwrites stays in the loop.
// flags: --ssa-rewrite --loop-invariant-code-motion
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  for (var i = 0; i < 8; i++) { b[0] += a[i] * (u.x + u.y); }
  for (var i = 0; i < 8; i++) { a[i] = a[3] + 1; }
}
