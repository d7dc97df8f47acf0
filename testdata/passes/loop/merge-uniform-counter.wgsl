// A uniform counter is not derived from one that differs between invocations, since WGSL would refuse the barrier.
// flags: --ssa-rewrite --loop-simplify
@group(0) @binding(0) var<storage, read_write> out: array<u32, 64>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) id: u32) {
  var at = id * 8;
  for (var i = 0u; i * i < 30; i++) {
    out[at] = 1;
    at++;
    workgroupBarrier();
  }
}
