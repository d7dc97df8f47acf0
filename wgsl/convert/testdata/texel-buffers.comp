// has: var<storage, read> source: array<vec4f>
// changes: texel-buffer source rgba32float
// changes: texel-buffer counts r32uint
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform samplerBuffer source;
layout(binding = 1, r32ui) uniform uimageBuffer counts;
void main() {
    int i = int(gl_GlobalInvocationID.x);
    vec4 texel = texelFetch(source, i);
    uvec4 old = imageLoad(counts, i);
    imageStore(counts, i, uvec4(old.x + old.w + uint(abs(texel.y)) + textureSize(source)));
    imageStore(counts, imageSize(counts) + i, uvec4(1));
}
