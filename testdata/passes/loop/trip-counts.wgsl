// Every kind of count that the analysis knows.
// flags: loops
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  for (var i = 0; i < 8; i++) { a[i] += 1; }
  for (var i = 10; 0 <= i; i -= 3) { a[i] += 1; }
  for (var i = 0u; i != 9u; i += 3u) { a[i] += 1; }
  for (var i = 4294967290u; i > 5u; i += 4u) { a[0] += 1; }
  for (var i = 1; i < 40; i *= 3) { a[i] += 1; }
  for (var i = 32u; i > 0u; i >>= 1u) { a[i] += 1; }
  for (var x = 0.0; x < 1.0; x += 0.1) { a[0] += i32(x * 8.0); }
  var k = 0;
  loop { a[k] += 1; k++; continuing { break if k == 6; } }
  for (var i = 0; i < 16; i++) { if (a[i] > 3) { break; } }
  for (var i = 0; i < u.x; i += 2) {
    for (var j = 0; j <= i; j++) { b[0] += j; }
  }
  for (var i = 2; i < 32; i++) { a[i] = a[i - 2]; }
  while (a[0] > 0) { a[0] /= 2; }
}
