// Invocations that took different copies would not meet at the barrier.
// flags: --ssa-rewrite --loop-unswitch
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) id: u32) {
  let odd = (id & 1u) == 1u;
  for (var i = 0u; i < 3u; i++) {
    if (odd) { a[id] += 1; } else { b[id] += 2; }
    storageBarrier();
  }
}
