// The hash decides a barrier, so no test of the invocation may choose among copies of its loop.
// flags: -O
// flags: --ssa-rewrite --loop-split --loop-unswitch
@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage, read_write> out: array<u32, 16>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) id: u32) {
  var hash = 1u;
  for (var i = 0u; i < n; i++) {
    if i < id { out[id] += i; } else { out[id + 8] ^= i * hash; }
    if id > 3 { out[id] *= 3; }
    hash = hash * 3 + i;
  }
  if hash > 5 { workgroupBarrier(); }
}
