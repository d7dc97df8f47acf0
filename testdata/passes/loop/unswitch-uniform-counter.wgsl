// The counter of a uniformly bounded loop is uniform, so a test on it may leave an inner loop that has a barrier.
// One on the invocation's index may not.
// flags: --ssa-rewrite --loop-unswitch
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<uniform> u: vec4i;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) lane: u32) {
  for (var i = 0; i < (u.x & 3); i++) {
    for (var j = 0; j < (u.y & 3); j++) {
      if i > u.z { a[lane] += j; }
      storageBarrier();
    }
    for (var j = 0; j < (u.y & 3); j++) {
      if i32(lane) > u.z { a[lane] += j; }
      storageBarrier();
    }
  }
}
