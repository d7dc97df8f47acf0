// Only an upper bound is known, and there is a side exit; a level leaves such a loop alone.
// flags: --ssa-rewrite --loop-unroll
// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  var s = 0;
  for (var i = 0; i < (u.x & 3); i++) {
    if (a[i] < 0) { break; }
    s = s * 3 + a[i];
  }
  b[0] = s;
}
