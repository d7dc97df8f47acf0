// -Os keeps a function that is called often, and drops the parameter that never varies.
// flags: -Os
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;
fn mix3(x: i32, k: i32) -> i32 { return ((x * k + 7) ^ (x >> 3u)) * (x | 5) - (x & 12) * x; }

@compute @workgroup_size(1)
fn main() {
  a[0] = mix3(u.x, 9);
  a[1] = mix3(u.y, 9);
  a[2] = mix3(u.z, 9);
}
