// flags: -O0
struct Pair { left: f32, right: vec2f }
@group(0) @binding(0) var<storage, read_write> data: array<f32, 8>;
var<private> calls = 1.0;

fn next(pair: ptr<function, Pair>) -> f32 {
  (*pair).left *= 2;
  calls += 1;
  return calls;
}

@compute @workgroup_size(1)
fn main() {
  var pair = Pair(data[0], vec2(data[1]));
  data[1] = calls + next(&pair) * pair.left;
  data[u32(calls)] += next(&pair) - -(-data[2]);
  if data[3] > 0 && next(&pair) > 2 { data[4] = calls; }
  let bits = bitcast<u32>(data[5]);
  data[5] = f32(all(vec2((bits < 4), bits > (bits >> 2)))) + f32((bits & 3) | ((bits << 1) + 1));
  data[6] = data[6] / (data[7] * calls) - (data[0] - pair.right.y) + modf(calls).fract;
}
