#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// has: enable f16;
// has: enable subgroups;
// has: subgroupExclusiveAdd(
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { f16vec3 v[8]; float16_t h[8]; int n[8]; };
void main() {
  uint i = gl_LocalInvocationIndex;
  if (gl_WorkGroupID != uvec3(0)) return;
  v[i] = v[i].zxy * h[i] + float16_t(0.333);
  n[i] = subgroupExclusiveAdd(n[i]) + subgroupMin(n[i]);
}
