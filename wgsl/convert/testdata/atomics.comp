#version 450
// has: counts: array<atomic<u32>, 4>
// has: plain: u32
// has: atomicCompareExchangeWeak(
// has: storageBarrier();
// has: var<workgroup> tile: array<atomic<i32>, size>;
// has: @id(3) override size: u32 = 4u;
layout(constant_id = 3) const uint size = 4;
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Data { uint counts[4]; uint plain; int results[]; };
shared int tile[size];
void clear(uint i) { if (gl_WorkGroupID.x == 0) { tile[i] = 0; barrier(); } }
void main() {
  uint i = gl_LocalInvocationIndex;
  clear(i);
  if (gl_WorkGroupID != uvec3(0)) return;
  atomicMax(tile[0], int(i) - 2);
  uint old = atomicCompSwap(counts[i], plain, 7u);
  memoryBarrierBuffer();
  barrier();
  results[i] = tile[0] + int(old + counts[3 - i]);
}
