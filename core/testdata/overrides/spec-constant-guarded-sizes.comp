#version 460
// Each size is guarded, so Vulkan makes a pipeline for any values of the constants. So must WebGPU.
layout(constant_id = 0) const uint parts = 4;
layout(constant_id = 1) const int bits = 3;
layout(constant_id = 2) const int width = 3;
layout(binding = 0) buffer Data { uint data[]; };

shared uint quotient[parts != 0 ? 64 / parts + 1 : 1];
shared uint power[bits >= 0 && bits < 8 ? 1 << bits : 7];
shared uint rest[width > 0 ? 20 % width + 1 : 2];
shared uint wrapped[((parts << 30) >> 30) + 1];
shared uint signs[width > 0 && bits > 0 && bits < 64 ? bits / width + 1 : 1];

void main() {
  quotient[0] = power[0] = rest[0] = wrapped[0] = signs[0] = data[0];
  barrier();
  data[1] = quotient[0] + power[0] + rest[0] + wrapped[0] + signs[0];
  data[2] = quotient.length() + 10 * power.length() + 100 * rest.length() + 1000 * wrapped.length() + 10000 * signs.length();
}
