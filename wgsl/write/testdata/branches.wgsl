// flags: --inline-entry-points-exhaustive --ssa-rewrite
@group(0) @binding(0) var<storage, read_write> data: array<u32, 8>;

fn find(wanted: u32) -> u32 {
  for (var i = 0u; i < data[7]; i++) {
    if data[i] == wanted { return i; }
  }
  return 9;
}

@compute @workgroup_size(1)
fn main() {
  var kind = 0u;
  if data[0] < 3 { kind = data[1]; } else if data[0] < 9 { kind = data[2]; } else if data[3] > 4 { kind = data[4]; }
  var v = vec3(kind);
  switch kind {
    case 1, 2: { v.y += data[5]; }
    case 3, default: { if data[6] > 1 { break; } v = v.zxy * data[1]; data[2] = 0; }
  }
  data[0] = find(v.x + v.y);
}
