// Right: the elements are read in place; the result has no whole-array `let` or `var` copy, and never more copies than the input.
struct P{ pos:vec4f, hist:array<f32,256> } @group(0) @binding(0) var<storage,read_write> ps:array<P>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) g:vec3u){ var p=ps[g.x]; p.pos.x+=p.hist[u32(abs(p.pos.y))&255u]; ps[g.x]=p; }
