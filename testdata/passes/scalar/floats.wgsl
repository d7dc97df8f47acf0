// Only --fast-math may drop a zero or regroup constants.
// flags: -O
// flags: -O --fast-math
@group(0) @binding(0) var<storage, read_write> v: array<vec4f, 8>;

@compute @workgroup_size(1)
fn main() {
  let x = v[0];
  v[1] = x * 1.0 + vec4f(0.0);
  v[2] = x * 3.0 * 5.0;
  v[3] = abs(x) + vec4f(0.0) - -x;
  v[4] = step(x + vec4f(0.0), v[5]);
  v[6].x = length(x - v[7]);
}
