// has: workgroupBarrier()
#version 460
layout(local_size_x=8) in;
layout(binding=0) buffer B{float v[];};
shared float s[8];
void main(){ uint i=gl_LocalInvocationIndex;
s[i]=v[i];
memoryBarrierShared();
float t=v[i+8]*2.;
barrier();
v[i]=s[7-i]+t; }
