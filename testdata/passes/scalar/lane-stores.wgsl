// Stores to all lanes of a vector become one, but no lane is written that was not.
// flags: -O
@group(0) @binding(0) var<storage, read_write> v: array<vec3f, 8>;
@group(0) @binding(1) var<uniform> u: vec4f;

@compute @workgroup_size(1)
fn main() {
  v[0].z = u.x; v[0].x = u.y; v[0].y = u.w;
  v[1] = u.xyz * 2.0; v[1].y = 1.0;
  v[2].x = u.x; v[2].y = u.y;

  // The store in the middle may be to the same vector.
  v[3].x = u.x; v[3].y = u.y;
  v[u32(u.z) & 7u] = u.wzy;
  v[3].z = u.z;
}
