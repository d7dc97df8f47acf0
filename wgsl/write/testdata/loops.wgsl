// flags: --ssa-rewrite
@group(0) @binding(0) var<storage, read_write> data: array<i32>;
@group(0) @binding(1) var<uniform> count: i32;

@compute @workgroup_size(1)
fn main() {
  var sum = 0;
  for (var i = 0; i < count; i++) {
    if data[i] < 0 { continue; }
    sum += data[i];
  }
  var a = 1;
  var b = sum;
  var c = 3;
  while a < count && data[a] != b {
    let old = a;
    a = max(b, old + 1);
    b = c;
    c = old;
  }
  var steps = 0;
  loop {
    if data[steps] == 2 { continue; }
    data[steps] += a;
    continuing {
      let before = steps;
      steps += 2;
      b ^= before;
      break if before > 4;
    }
  }
  for (var trip = 0; trip < (count & 3); trip++) {
    var seen: array<i32, 2>;
    seen[trip & 1] += c;
    data[trip] = seen[0];
  }
  data[9] = steps + b;
}
