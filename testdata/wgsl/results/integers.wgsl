// The results that WGSL defines and SPIR-V does not. Every expect holds.
@group(0) @binding(0) var<storage, read_write> results: array<u32, 64>;
var<private> count: u32;
fn expect(holds: bool) { results[count] = u32(holds); count++; }

@compute @workgroup_size(1)
fn main() {
  var zero = 0;
  var lowest = -2147483647 - 1;
  var big = 3e38;
  var bits = 0x00f0ff80u;
  expect(7 / zero == 7 && 7 % zero == 0 && 7u / u32(zero) == 7 && 7u % u32(zero) == 0);
  expect(lowest / -1 == lowest && lowest % (zero - 1) == 0 && -7 % (zero + 2) == -1);
  expect(all(vec2(8, 9) / vec2(zero, 2) == vec2(8, 4)) && all(9 % vec2(zero, 2) == vec2(0, 1)));
  expect(1 << u32(zero + 33) == 2 && lowest >> u32(zero + 63) == -1 && bits >> u32(zero + 36) == 0xf0ff8);
  expect(i32(big) == 2147483520 && i32(-big) == lowest && u32(big) == 4294967040 && u32(-big) == 0);
  expect(clamp(5, zero + 9, 2) == 2 && clamp(5u, 9, u32(zero)) == 0 && abs(lowest) == lowest);
  expect(extractBits(bits, u32(zero + 20), 40) == 0xf && extractBits(i32(bits), 4, 4) == -8);
  expect(insertBits(0u, bits, u32(zero + 24), 99) == 0x80000000 && extractBits(bits, 40, u32(zero + 1)) == 0);
  expect(countLeadingZeros(bits) == 8 && countLeadingZeros(zero) == 32 && countLeadingZeros(lowest) == 0);
  expect(countTrailingZeros(bits) == 7 && countTrailingZeros(zero) == 32 && countOneBits(bits) == 13);
  expect(firstLeadingBit(zero - 1) == -1 && firstTrailingBit(bits) == 7 && reverseBits(bits) == 0x01ff0f00);
  expect(all(unpack4xI8(bits) == vec4(-128, -1, -16, 0)) && all(unpack4xU8(bits) == vec4(128, 255, 240, 0)));
  expect(pack4xI8(vec4(zero - 128, -1, 0x1f0, 0)) == bits && pack4xU8(unpack4xU8(bits)) == bits);
  expect(pack4xI8Clamp(vec4(lowest, -1, 300, 0)) == 0x007fff80 && pack4xU8Clamp(vec4(bits, 1, 2, 3)) == 0x030201ff);
  expect(dot4I8Packed(bits, 0x01010102) == -273 && dot4U8Packed(bits, 0x01010102) == 751);
  expect(dot(vec3(zero + 1, 2, 3), vec3(4, -5, 6)) == 12 && bool(bits) && !bool(f32(zero)) && f32(zero == 0) == 1);
  expect(smoothstep(2, f32(zero), 0.5) == 0.84375 && saturate(big) == 1);
  expect(frexp(f32(zero + 12)).exp == 4 && modf(f32(zero) - 1.5).whole == -1 && ldexp(0.75, zero + 4) == 12);

  // A let is no constant, even if its value is known.
  let none = 0u;
  let far = 33u;
  let pair = vec2(0, 2);
  let steps = vec2(bits, bits);
  expect(bits / none == bits && bits % none == 0 && all(vec2(lowest, 8) / pair == vec2(lowest, 4)));
  expect(bits << far == bits * 2 && clamp(bits, far, none) == 0);
  expect(steps[far] == bits || steps[far] == 0);
}
