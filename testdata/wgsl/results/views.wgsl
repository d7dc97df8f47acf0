// Views of untyped buffers. Every expect holds.
@group(0) @binding(0) var<storage, read_write> results: array<u32, 64>;
var<private> count: u32;
fn expect(holds: bool) { results[count] = u32(holds); count++; }

struct Item { a: vec3f, b: i32, m: mat2x2f }
var<workgroup> scratch: buffer<128>;

fn length(p: ptr<workgroup, buffer>) -> u32 { return bufferLength(p); }

@compute @workgroup_size(1)
fn main() {
  var offset = 35;
  *bufferView<Item>(&scratch, offset) = Item(vec3(1, 2, 3), -4, mat2x2f(5, 6, 7, 8));
  let words = bufferView<array<u32>>(&scratch, 0);
  expect(words[7] == 0 && bitcast<f32>(words[9]) == 2 && i32(words[11]) == -4 && bitcast<f32>(words[14]) == 7);
  let pairs = bufferArrayView<array<vec2f>>(&scratch, 48, 24);
  expect(arrayLength(pairs) == 3 && arrayLength(words) == 32 && pairs[1].y == 8 && length(&scratch) == 128);
}
