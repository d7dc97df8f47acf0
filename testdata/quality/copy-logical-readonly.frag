// Right: as after spirv-opt -O, b.spv has no Function variable: it indexes the read-only buffer.
#version 460
struct L{vec4 c; vec4 k[32];}; layout(binding=0) readonly buffer B{L ls[];}; layout(location=0) flat in uvec2 n; layout(location=0) out vec4 o;
vec4 sh(L l,uint i){return l.c*l.k[i&31];}
void main(){ o=vec4(0); for(uint i=0;i<(n.x&3);i++) o+=sh(ls[i],n.y); }
