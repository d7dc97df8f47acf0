// The workgroup's size bounds an invocation's id, which fixes the trips of the first loop but not of the second.
// flags: --to=spv -O
@group(0) @binding(0) var<storage, read_write> a: array<u32, 256>;

@compute @workgroup_size(4, 2)
fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
  for (var i = index; i < 16u; i += 8u) { a[i] += 1u; }
  for (var i = index; i < 15u; i += 8u) { a[16u + i] += 2u; }
  if (id.y < 2u) { a[32u + index] = 3u; }
  if (id.x < 3u) { a[48u + index] = 4u; }
}
