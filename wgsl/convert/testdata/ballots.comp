// has: subgroupBallot(
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer A { uint v[]; };
layout(binding = 1) buffer B { uvec4 w[]; };
void main() {
    uint x = v[gl_LocalInvocationIndex], at = gl_LocalInvocationIndex * 5;
    uvec4 b = subgroupBallot(x > 3);
    w[at] = uvec4(subgroupBallotBitCount(b), subgroupBallotInclusiveBitCount(b), subgroupBallotExclusiveBitCount(~b), subgroupBallotBitCount(~b));
    w[at + 1] = uvec4(subgroupBallotFindLSB(b | 16u), subgroupBallotFindMSB(b | 2u), subgroupInverseBallot(b), subgroupBallotBitExtract(b, x & 7));
    w[at + 2] = uvec4(gl_SubgroupEqMask.x, gl_SubgroupGeMask.x, gl_SubgroupGtMask.x, gl_SubgroupLeMask.x);
    w[at + 3] = gl_SubgroupLtMask | gl_SubgroupGeMask.yzwy;
    w[at + 4] = uvec4(subgroupAllEqual(x > 0), subgroupAllEqual(vec2(x / 8, 1)), subgroupAllEqual(x), 0);
}
