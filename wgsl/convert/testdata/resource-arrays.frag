// has: switch
// moves: element t_2 0.618
// moves: sampler t_2_sampler 0.818
// moves: element t_0 0.616
// moves: sampler t_0_sampler 0.816
// moves: element t_1 0.617
// moves: sampler t_1_sampler 0.817
// moves: element u_0 0.632
// moves: element u_1 0.633
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 1) uniform sampler2D t[3];
layout(binding = 2) uniform U { vec4 tint[2]; } u[2];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 o;
vec4 fetch(sampler2D s) { return textureLod(s, uv, 0); }
void main() {
    o = texture(t[2], uv) + fetch(t[which % 3]) * u[which & 1].tint[which >> 1 & 1];
    o += texture(t[nonuniformEXT(int(abs(uv.x) * 7) % 3)], uv);
}
