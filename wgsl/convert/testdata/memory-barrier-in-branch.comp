// has: workgroupBarrier()
#version 460
layout(local_size_x=8) in;
layout(binding=0) buffer B{float v[];};
shared float s[8];
void main(){ uint i=gl_LocalInvocationIndex;
s[i]=v[i];
barrier();
for(uint k=4;k>0;k>>=1){ if(i<k){ s[i]+=s[i+k];
memoryBarrierShared(); } barrier(); } if(i==0) v[8]=s[0]; }
