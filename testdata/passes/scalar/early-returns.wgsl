// The second call must not inherit what the first one's early return ruled out.
// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

fn pick(c: bool, i: i32) -> i32 {
  if (c) { b[i] += 1; return b[i + 8]; }
  b[i] -= 1;
  return 7;
}

@compute @workgroup_size(1)
fn main() {
  let c = u.x > 0;
  a[0] = pick(c, 1);
  if (u.y > 0) { a[1] = pick(c, 2); }
}
