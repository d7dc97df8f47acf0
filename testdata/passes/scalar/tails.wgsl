// flags: -O
// flags: -Os
@group(0) @binding(0) var<storage, read_write> a: array<u32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<u32, 64>;

fn pick(kind: u32, x: u32) -> u32 {
  switch (kind) {
    case 0u: { return x + a[9]; }
    case 1u: { return x * a[10]; }
    default: { return x ^ a[11]; }
  }
}

@compute @workgroup_size(1) fn main() {
  let x = a[1];
  let y = a[2];

  // The arms differ in one operand.
  if (a[0] > 3u) { a[3] = a[(x * 5u + 1u) & 63u] ^ 9u; } else { a[3] = a[(y * 5u + 1u) & 63u] ^ 9u; }

  // A pointer cannot be chosen at run time.
  if (a[4] > 3u) { a[5] = x; } else { b[5] = x; }

  // Constant divisors stay constant.
  if (a[6] > 3u) { a[7] = a[x & 63u] / 3u; } else { a[7] = a[x & 63u] / 5u; }

  // One arm uses its load twice, and the other does not.
  if (a[12] > 3u) { let t = a[x & 63u]; a[13] = t * t; } else { let t = a[y & 63u]; a[13] = t * y; }

  // The switch takes over the returns.
  a[8] = pick(x & 3u, y);
}
