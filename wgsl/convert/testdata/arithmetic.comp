#version 450
// has: modf(
// has: frexp(
// has: determinant(
layout(local_size_x = 1) in;
layout(constant_id = 0) const int step = -3;
layout(constant_id = 1) const bool wide = true;
const uint mixed = uint(step % 5) + (wide ? 2u : 9u);
layout(binding = 0) readonly buffer In { mat4 m; vec4 x, y; ivec2 i, j; uvec2 u, v; };
layout(binding = 1) writeonly buffer Out { mat4 m4; mat3 m3; mat2 m2; mat2x4 outer; vec4 f[5]; ivec2 n[6]; uvec2 w[8]; };
void main() {
  mat4 regular = m * 0.01 + mat4(4);
  m4 = inverse(regular), m3 = inverse(mat3(regular)), m2 = inverse(mat2(regular)), outer = outerProduct(x, y.xy);
  vec4 whole;
  ivec4 exponent;
  f[0] = mod(x, y), f[1] = modf(x, whole) * whole, f[2] = frexp(y, exponent) + exponent;
  f[3] = vec4(normalize(x.x), reflect(x.y, y.y), faceforward(x.z, y.z, y.w), refract(0.5, -1.0, 0.75) * x.w);
  f[4] = vec4(isnan(x.x / y.x), isinf(x.y / y.y), !(x.z < y.z), x.w != y.w);
  uvec2 a = u * 0x9e3779b9u, b = v * 0x85ebca6bu, high, low;
  ivec2 top, bottom;
  w[0] = uaddCarry(a, b, high), w[1] = high, w[2] = usubBorrow(a, b, high), w[3] = high;
  umulExtended(a, b, high, low), w[4] = high, w[5] = low;
  imulExtended(ivec2(a), ivec2(b), top, bottom), n[0] = top, n[1] = bottom;
  n[2] = i % (j | 1), n[3] = findMSB(a) + bitCount(b), n[4] = i >> (u & 7), n[5] = bitfieldExtract(i, step & 7, 3);
  w[6] = -u + mixed, w[7] = uvec2(abs(i));
}
