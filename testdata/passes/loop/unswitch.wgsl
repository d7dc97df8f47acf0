// An if and a switch move out, with the loads that they need.
// flags: --ssa-rewrite --loop-unswitch
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  let n = u.x & 31;
  for (var i = 0; i < n; i++) { if (u.y > 0) { a[i] = 1; } else { b[i] = 2; } }
  for (var i = 0; i < n; i++) { switch (u.z & 3) { case 0, 2: { a[i] += 1; } default: { b[i] += 2; } } }
}
