// Each case gives a number for each invocation, "?" if it is undefined, or "-" for a discarded fragment.
// Any fault follows, after a colon.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_vote : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uint result[8]; uint tally; uint rest[]; };
layout(binding = 1, std140) uniform In { layout(row_major) mat2x3 rows; mat2 columns; } u;
layout(binding = 2, r32ui) uniform uimage2D image;
layout(constant_id = 1) const uint size = 3;
shared uint group[8];
uint lanes() { return subgroupAdd(1u); }
layout(binding = 3) uniform sampler2D picture;
layout(constant_id = 0) const int which = 0;

void main() {
  uint i = gl_LocalInvocationIndex;
  uint r;
  switch (which) {
  case 0: { // gives 0 1 1 2 3 5 8 13
    uint a = 0, b = 1; for (uint k = 0; k < i; k++) { uint c = a + b; a = b; b = c; } r = a;
  } break;
  case 1: { // gives 9 3 2 9 9 9 9 9
    r = 0; switch (i) { case 1: r += 1; case 2: r += 2; break; default: r = 9; }
  } break;
  case 2: { // gives 0 4 8 1 5 9 16 17
    r = uint(i < 6 ? u.rows[i / 3][i % 3] : u.columns[1][i - 6]);
  } break;
  case 3: { // gives 0 1 2 3 ? ? ? ?: out of bounds
    uint a[size + 1]; for (uint k = 0; k < a.length(); k++) a[k] = k; r = a[i];
  } break;
  case 4: { // gives 64 64 ? 12 6 ? ? ?: divides
    if (i < 2) r = rest.length(); else if (i < 5) r = 12 / (i - 2);
  } break;
  case 5: { // gives 2048 2150 2252 2098 2200 2302 2148 2250
    r = uint(uint8_t(i * 100)) + uint((uint64_t(i) << 40) >> 39) + uint(float16_t(2048) + float16_t(i & 1));
  } break;
  case 6: { // gives 8 8 9 11 14 18 23 29
    r = atomicAdd(tally, i);
  } break;
  case 7: { // gives 8 9 9 9 9 9 9 9
    r = atomicCompSwap(tally, 8 + i / 2, 9);
  } break;
  case 8: { // gives 7 6 5 4 3 2 1 0
    group[i] = i; barrier(); r = group[7 - i];
  } break;
  case 9: { // gives ? ? ? ? 3 2 1 0
    group[i] = i; r = group[7 - i];
  } break;
  case 10: { // gives 1 1 1 1 1 1 1 1: barrier
    r = 1; if (i == 0) barrier();
  } break;
  case 11: { // gives 1 2 3 4 5 6 ? ?
    imageStore(image, ivec2(i, 1), uvec4(i)); imageAtomicAdd(image, ivec2(i, 1), 1); r = imageLoad(image, ivec2(i, i < 6 ? 1 : -1)).x;
  } break;
  case 12: { // gives 100 0 301 203 506 410 715 621
    r = subgroupExclusiveAdd(i) + subgroupShuffleXor(i, 1) * 100;
  } break;
  case 13: { // gives 8003 8003 8003 8232 8232 8232 8232 8232
    if (i < 3) r = lanes(); else r = subgroupBallot(i != 4).x; r += lanes() * 1000;
  } break;
  case 14: { // gives 8282 8282 88 88 88 88 88 88
    r = 0; for (uint k = 0; k < 2; k++) { r = r * 10 + lanes(); if (i < 2) r = r * 10 + lanes(); }
  } break;
  case 15: { // gives 1 0 0 0 0 2 0 0
    r = uint(subgroupElect()); if (i > 4) r = uint(subgroupElect()) * 2;
  } break;
  case 16: { // gives 6 6 6 6 6 6 6 6
    r = uint(subgroupAll(i < 7)) + 2 * uint(subgroupAny(i == 7)) + 4 * uint(subgroupAll(i < 8));
  } break;
  case 17: { // gives 1 1 1 1 0 0 0 0
    r = uint(subgroupAllEqual(i / 4)); if (i < 4) r = uint(subgroupAllEqual(vec2(i / 4)));
  } break;
  case 18: { // gives 300 300 301 301 301 302 302 302
    uvec4 b = subgroupBallot(i % 3 == 1); r = subgroupBallotBitCount(b) * 100 + subgroupBallotExclusiveBitCount(b);
  } break;
  case 19: { // gives 25 25 25 25 25 25 25 25
    uvec4 b = subgroupBallot(i == 2 || i == 5); r = subgroupBallotFindLSB(b) * 10 + subgroupBallotFindMSB(b);
  } break;
  case 20: { // gives ? ? ? ? ? ? ? ?
    r = subgroupBallotFindLSB(subgroupBallot(i > 9));
  } break;
  case 21: { // gives 1 2 3 0 0 0 0 0
    r = uint(subgroupInverseBallot(uvec4(5))) + 2 * uint(subgroupBallotBitExtract(uvec4(6), i));
  } break;
  case 22: { // gives 1 2 6 24 120 720 5040 40320
    r = subgroupInclusiveMul(i + 1);
  } break;
  case 23: { // gives 1001 1002 1004 1008 1016 1032 1064 1128
    r = uint(subgroupExclusiveMul(2.0)) + uint(subgroupMin(float(i + 1))) * 1000 + uint(subgroupMax(-1.0 - i) + 1);
  } break;
  case 24: { // gives 70 61 52 43 34 25 16 7
    r = uint(subgroupInclusiveMin(5 - int(i)) + 2) * 10 + uint(subgroupInclusiveMax(int(i) - 3) + 3);
  } break;
  case 25: { // gives 1506 1406 1206 1206 822 822 822 822
    r = subgroupInclusiveAnd(15 - i) * 100 + subgroupClusteredAdd(i, 4);
  } break;
  case 26: { // gives ? ? 0 1 2 3 4 5
    r = subgroupShuffleUp(i, 2);
  } break;
  case 27: { // gives 3 4 5 6 7 ? ? ?
    r = subgroupShuffleDown(i, 3);
  } break;
  case 28: { // gives 23 22 21 20 67 66 65 64
    r = subgroupQuadBroadcast(i, 2) * 10 + subgroupQuadSwapDiagonal(i);
  } break;
  case 29: { // gives 5 5 5 3 3 3 3 3
    r = subgroupBroadcast(i, 5); if (i > 2) r = subgroupBroadcastFirst(i);
  } break;
  case 30: { // gives 1 4 10 22 46 94 190 382
    r = gl_SubgroupLtMask.x + (gl_SubgroupGtMask.x | gl_SubgroupEqMask.x) - gl_SubgroupGeMask.x + gl_SubgroupLeMask.x;
  } break;
  case 31: { // gives 810 811 812 813 814 815 816 817
    r = gl_SubgroupSize * 100 + gl_NumSubgroups * 10 + gl_SubgroupID + gl_SubgroupInvocationID;
  } break;
  case 32: { // gives 1 3 5 7 9 11 13 15
    r = gl_GlobalInvocationID.x + gl_LocalInvocationID.x + gl_WorkGroupID.x + gl_NumWorkGroups.y;
  } break;
  case 33: { // gives 8 8 8 8 8 8 10 12
    r = atomicMax(tally, i * 2); atomicOr(tally, 0); atomicXor(tally, 0); atomicAnd(tally, 255); atomicMin(tally, 12);
  } break;
  case 34: { // gives 8 0 1 2 3 4 5 6
    r = atomicExchange(tally, i);
  } break;
  case 35: { // gives 1 1 2 1 4 2 1 7
    uvec3 v = uvec3(i, 1, 2).zxy; v.xz = v.zx; r = v[i % 3];
  } break;
  case 36: { // gives 0 3 12 21 30 33 42 51
    float whole; r = uint(modf(i * 0.75, whole) * 4 + whole * 10);
  } break;
  case 37: { // gives 32 16 8 4 ? ? ? ?
    r = uint(textureSize(picture, int(i)).x);
  } break;
  }
  result[i] = r;
}
