// A return from two loops deep, once inlined, needs one flag for each loop.
// flags: -Os
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

fn find(x: i32) -> i32 {
  for (var i = 0; i < 8; i++) {
    for (var j = 0; j < 8; j++) { if (b[i * 8 + j] == x) { return i; } }
    b[i] += 1;
  }
  return -1;
}

@compute @workgroup_size(1)
fn main() {
  a[0] = find(u.x) + 1;
}
