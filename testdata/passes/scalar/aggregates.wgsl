// A structure becomes values, but for the member with a computed index.
// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;
struct S { count: i32, items: array<i32, 4> }

@compute @workgroup_size(1)
fn main() {
  var s: S;
  s.count = u.x;
  s.items[u.y & 3] = 5;
  if (u.z > 0) { s.count += 1; }
  a[0] = s.count + s.items[u.w & 3];
}
