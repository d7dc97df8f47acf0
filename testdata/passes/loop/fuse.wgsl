// The second loop reads what the first has written by then; the third reads ahead.
// flags: --ssa-rewrite --loop-fusion
// flags: --ssa-rewrite --loop-fusion=2
@group(0) @binding(0) var<storage, read_write> a: array<i32, 64>;
@group(0) @binding(1) var<storage, read_write> b: array<i32, 64>;
@group(0) @binding(2) var<uniform> u: vec4i;

@compute @workgroup_size(1)
fn main() {
  for (var i = 1; i < 16; i++) { a[i] = i * u.x; }
  let scale = u.y * 2;
  for (var i = 1; i < 16; i++) { b[i] = a[i - 1] * scale; }
  for (var i = 1; i < 16; i++) { a[i] = b[i + 1]; }
}
