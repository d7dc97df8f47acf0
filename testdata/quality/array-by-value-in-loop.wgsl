// Right: the elements are read in place; the result has no whole-array `let` or `var` copy, and never more copies than the input.
@group(0) @binding(0) var<storage,read_write> o:array<f32>;
fn at(a:array<f32,64>,i:u32)->f32{return a[i&63u];}
@compute @workgroup_size(1) fn main(){ var a:array<f32,64>; let n=u32(abs(o[0])*9); for(var i=0u;i<n;i++){ a[i&63u]=o[i+1u]; } var s=0.0; for(var i=0u;i<n;i++){ s+=at(a,i*3u)*at(a,i+1u); } o[0]=s; }
