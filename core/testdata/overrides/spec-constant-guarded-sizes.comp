#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Each size is guarded, so Vulkan makes a pipeline for any values of the constants. So must WebGPU.
layout(constant_id = 0) const uint parts = 4;
layout(constant_id = 1) const int bits = 3;
layout(constant_id = 2) const int width = 3;
layout(constant_id = 3) const int8_t small = int8_t(-5);
layout(binding = 0) buffer Data { uint data[]; };

shared uint quotient[parts != 0 ? 64 / parts + 1 : 1];
shared uint power[bits >= 0 && bits < 8 ? 1 << bits : 7];
shared uint rest[width > 0 ? 20 % width + 1 : 2];
shared uint wrapped[((parts << 30) >> 30) + 1];
shared uint signs[width > 0 && bits > 0 && bits < 64 ? bits / width + 1 : 1];
shared uint lanes[(uvec2(64, parts) / uvec2(parts | 1, 1)).yx.y + 1];
shared uint narrow[small < int8_t(0) ? 2 : 3];

void main() {
  lanes[0] = narrow[0] = data[0];
  data[3] = lanes[0] + narrow[0] + lanes.length() + 100 * narrow.length();
  quotient[0] = power[0] = rest[0] = wrapped[0] = signs[0] = data[0];
  barrier();
  data[1] = quotient[0] + power[0] + rest[0] + wrapped[0] + signs[0];
  data[2] = quotient.length() + 10 * power.length() + 100 * rest.length() + 1000 * wrapped.length() + 10000 * signs.length();
}
