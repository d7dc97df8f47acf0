// Half precision, in arithmetic and in memory. Every expect holds.
enable f16;
@group(0) @binding(0) var<storage, read_write> results: array<u32, 64>;
var<private> count: u32;
fn expect(holds: bool) { results[count] = u32(holds); count++; }

struct Halves { a: f16, v: vec3h, m: mat2x3h }
@group(0) @binding(1) var<storage, read_write> stored: Halves;

@compute @workgroup_size(1)
fn main() {
  var one = 1h;
  stored = Halves(one, vec3(2, 3, 4), mat2x3h(mat2x3f(1, 2, 3, 4, 5, f32(one))));
  expect(all(stored.m * vec2(stored.a, 2) == vec3(9, 12, 5)) && dot(stored.v, stored.v) == 29);
  expect(bitcast<u32>(vec2(one, -2)) == 0xc0003c00 && bitcast<vec4h>(vec2(u32(one) * 0x4000, 0)).x == 2);
  expect(i32(one * 65504) == 65504 && u32(-one) == 0 && f32(one * 0.1) == 0.0999755859375);
}
