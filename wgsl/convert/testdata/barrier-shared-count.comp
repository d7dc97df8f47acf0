// has: workgroupUniformLoad(&cnt)
#version 460
layout(local_size_x=8) in;
layout(binding=0) buffer B{uint n;
float v[];};
shared uint cnt;
shared float s[8];
void main(){ uint i=gl_LocalInvocationIndex;
if(i==0) cnt=n&3u;
barrier();
float a=0;
for(uint k=0;k<cnt;k++){ s[i]=v[i]+float(k);
barrier();
a+=s[7-i];
barrier(); } v[i]=a; }
