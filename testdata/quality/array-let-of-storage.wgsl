// Right: the elements are read in place; the result has no whole-array `let` or `var` copy, and never more copies than the input.
struct G{ cells:array<u32,1024> } @group(0) @binding(0) var<storage,read_write> g:G; @group(0) @binding(1) var<storage,read_write> o:array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i:u32){ let c=g.cells; o[i]=c[i]+c[i+1u]+c[i+32u]+c[i+33u]; }
