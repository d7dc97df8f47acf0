// flags: --inline-entry-points-exhaustive --ssa-rewrite
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<uniform> count: u32;

fn visit(i: u32) {
  for (var j = 0u; j < count; j++) {
    if j == i { return; }
    data[i] += j;
  }
  data[i] *= 2;
}

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  for (var pass_ = 0u; pass_ < count; pass_++) {
    workgroupBarrier();
    visit(id.x + 8 * id.y + 16 * id.z);
  }
}
