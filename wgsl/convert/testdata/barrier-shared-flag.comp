// has: workgroupBarrier()
#version 460
layout(local_size_x=4) in;
layout(binding=0) buffer B{uint v[];};
shared uint flag;
void main(){ uint i=gl_LocalInvocationIndex;
if(i==0) flag=0;
barrier();
if(v[i]>3) atomicOr(flag,1);
barrier();
if(flag==0) return;
v[i]+=1;
barrier();
v[i+4]=v[3-i]; }
