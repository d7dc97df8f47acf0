// Loads are forwarded past stores to other elements, and overwritten stores go.
// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  a[0] = u.x;
  a[1] = u.y;
  a[0] = a[0] + a[1];
  a[u.z & 63] = 3;
  b[0] = a[1];
  b[1] = b[1];
}
