// WGSL would take all of the fused loop as divergent if the first part's continue stayed one, and refuse the barrier.
// flags: --ssa-rewrite --loop-fusion
@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage, read_write> out: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) id: u32) {
  var own = 0u;
  var hash = 0u;
  for (var i = 0u; i < n % 64; i++) {
    if id == i { continue; }
    own += i * id;
  }
  for (var i = 0u; i < n % 64; i++) { hash = hash * 3 + i; }
  if hash > 5 { workgroupBarrier(); }
  out[id] = own + hash;
}
