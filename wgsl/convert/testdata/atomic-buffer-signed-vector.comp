// has: array<atomic<i32>, 4>
#version 460
layout(local_size_x=4) in;
layout(binding=0) buffer B{ivec4 lo;
uvec2 h[];};
void main(){ uint i=gl_LocalInvocationIndex;
atomicAdd(h[i].y,1);
atomicMax(lo.z,int(i)); }
