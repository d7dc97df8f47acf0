// A bound goes where the value is known to be within it, and stays where it is one short.
// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<u32, 16>;

@compute @workgroup_size(1)
fn main() {
  let x = a[0] >> 28u;
  a[1] = min(x, 15u) + min(x, 14u);
  a[2] = (x & 15u) + (x & 7u) + (x & 23u);
  a[3] = x % 16u + x % 15u;
  a[4] = max(x + 2u, 2u) + max(x + 2u, 3u);
  let y = i32(x) - 8;
  a[5] = u32(min(y, 7) + min(y, 6) + max(y, -8) + max(y, -7)) + min(u32(y), 7u);
}
