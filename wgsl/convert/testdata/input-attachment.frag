// has: textureLoad(albedo
// has: texture_multisampled_2d<u32>
// changes: input-attachment albedo 1
// changes: input-attachment ids 2
#version 450
layout(input_attachment_index = 1, binding = 0) uniform subpassInput albedo;
layout(input_attachment_index = 2, binding = 1) uniform usubpassInputMS ids;
layout(location = 0) out vec4 o;
void main() { o = subpassLoad(albedo) * gl_FragCoord.z + vec4(subpassLoad(ids, 1)); }
