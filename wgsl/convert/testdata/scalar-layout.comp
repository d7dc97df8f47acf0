#version 450
#extension GL_EXT_scalar_block_layout : require
// has: array<atomic<u32>>
// has: atomicAdd(
layout(local_size_x = 1) in;
struct Particle { float mass; vec3 position; int hits; };
layout(scalar, binding = 0) buffer Particles { uint count; Particle all[]; };
void main() {
  uint i = gl_GlobalInvocationID.x + 8 * gl_GlobalInvocationID.y + 16 * gl_GlobalInvocationID.z;
  if (i >= all.length()) return;
  all[i].position *= all[i].mass;
  atomicAdd(all[i].hits, all.length());
}
