// The offset is not a constant, so without maintenance8 this has no legal form.
Texture2D<float4> t : register(t0);
SamplerState s : register(s1);
float4 tap(float2 uv, int2 o) { return t.SampleLevel(s, uv, 0, o); }
float4 main(float2 uv : TEXCOORD0) : SV_Target { return tap(uv, int2(uv)); }
