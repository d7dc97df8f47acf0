// Transpositions cancel or swap factors, also those that are written lane by lane.
// flags: -O
struct Rows { rows: array<vec4f, 4> }
@group(0) @binding(0) var<storage, read_write> v: array<vec4f, 8>;
@group(0) @binding(1) var<uniform> a: Rows;
@group(0) @binding(2) var<uniform> b: mat4x2f;
@group(0) @binding(3) var<uniform> c: mat3x4f;

fn unpack(m: Rows) -> mat4x3f {
  let r = m.rows;
  return mat4x3f(r[0].x, r[1].x, r[2].x, r[0].y, r[1].y, r[2].y, r[0].z, r[1].z, r[2].z, r[0].w, r[1].w, r[2].w);
}

@compute @workgroup_size(1)
fn main() {
  v[1] = v[0].xyz * unpack(a);
  v[2] = vec4f(transpose(c) * transpose(b) * v[0].xy, transpose(c)[3][1]);
  // Not a transposition: the lanes differ within a column.
  v[3] = vec4f(mat2x2f(v[4].x, v[5].y, v[4].y, v[5].x) * v[0].xy, 0.0, 1.0);
}
