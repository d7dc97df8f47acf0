// The loop may end before the cut, in a trip that has already asked which side it is on.
// flags: --ssa-rewrite --loop-split
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  var i = 0;
  loop {
    if (i < u.y) { a[i] = 1; } else { b[i] = 2; }
    if (i >= 3) { break; }
    i++;
  }
}
