// has: textureSampleCompareLevel
// moves: sampler sm_sampler 0.256
#version 460
layout(binding = 0) uniform sampler2DArrayShadow sm;
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 o;
void main() { o = vec4(textureGrad(sm, p, vec2(0), vec2(0))); }
