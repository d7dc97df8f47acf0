// has: array<atomic<u32>, 2>
#version 460
layout(local_size_x=4) in;
layout(binding=0) buffer B{uint v[];};
shared uvec2 zr;
void main(){ uint i=gl_LocalInvocationIndex;
if(i==0) zr=uvec2(~0u,0);
barrier();
atomicMin(zr.x,v[i]);
atomicMax(zr.y,v[i]);
barrier();
v[i]=zr.y-zr.x; }
