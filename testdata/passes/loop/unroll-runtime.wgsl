// A step that does not divide, counting down.
// flags: --ssa-rewrite --loop-unroll-runtime=2
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  let n = u.x & 31;
  for (var i = n; i >= 0; i -= 3) { a[i] += i; }
}
