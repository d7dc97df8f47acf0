// Lanes come together again, and dead ones go.
// flags: -Os
@group(0) @binding(0) var<storage, read_write> v: array<vec4f, 8>;

@compute @workgroup_size(1)
fn main() {
  let p = v[0];
  let q = v[1];
  v[2] = vec4f(p.x * q.x + 1.0, p.y * q.y + 2.0, p.z * q.z + 3.0, p.w * q.w + 4.0);
  var r = p;
  r.x = q.w;
  r.y = sin(q.x);
  v[3] = r.xzzw;
}
