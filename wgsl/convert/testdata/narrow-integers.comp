// has: atomicOr
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
struct Block { float16_t scale; int8_t q[5]; uint16_t high; u8vec2 pair; };
layout(binding = 0) readonly buffer A { Block blocks[]; };
layout(binding = 1) buffer B { uint8_t bytes[16]; int16_t shorts[16]; float16_t halves[16]; };
layout(binding = 2) buffer C { int words[]; };
layout(constant_id = 0) const int16_t bias = -3s;
shared int8_t near[4];
void main() {
    uint i = gl_LocalInvocationIndex;
    Block b = blocks[i];
    int8_t q = b.q[i] * int8_t(77);
    near[i] = q;
    barrier();
    bytes[i] = uint8_t(q) / uint8_t(3) + (b.pair.y << 5) - uint8_t(near[3 - i]);
    shorts[i] = max(int16_t(q) * int16_t(b.high) + bias, -300s) >> 2;
    halves[i] = b.scale * float16_t(q);
    i8vec4 parts = unpack8(int(b.high) * 40503);
    words[i] = pack32(parts.wzyx) + int(uint8_t(parts.x) > b.pair.x) + int(float16BitsToInt16(b.scale)) + int(~b.high) + abs(q);
    words[i + 4] = int(pack16(b.pair)) + int(int16BitsToFloat16(int16_t(0x3c00 + q)) * 64.0hf);
}
