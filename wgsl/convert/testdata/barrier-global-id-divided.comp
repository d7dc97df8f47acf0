// moves: push-constant P_data 0.255
#version 460
layout(local_size_x=8) in;
layout(binding=0) buffer B{float v[];};
layout(push_constant) uniform P{uint n;};
shared float s[8];
void main(){ if(gl_GlobalInvocationID.x/8u>=n) return;
uint i=gl_LocalInvocationIndex;
s[i]=v[gl_GlobalInvocationID.x];
barrier();
v[gl_GlobalInvocationID.x]=s[7-i]; }
