// Loops, switches and overrides. Every expect holds.
@group(0) @binding(0) var<storage, read_write> results: array<u32, 64>;
var<private> count: u32;
fn expect(holds: bool) { results[count] = u32(holds); count++; }

override scale = 1.5;
override doubled = scale * 2;
override size = 3u;
var<private> start = vec2(doubled, 1).yx + scale;
var<workgroup> slots: array<i32, size * 2>;

fn find(wanted: i32) -> i32 {
  for (var i = 0; ; i++) {
    switch i {
      case -1, 0 { continue; }
      case 2, default { if i * i >= wanted { return i; } }
      case 3 { if wanted == 9 { break; } return -1; }
    }
  }
}

@compute @workgroup_size(1)
fn main() {
  expect(find(4) == 2 && find(9) == 4 && find(8) == -1);
  var sum = 0;
  var i = 0;
  loop {
    let step = i + 1;
    var fresh = 0;
    fresh += step;
    if step % 2 == 0 { continue; }
    sum += 100;
    continuing {
      sum += fresh;
      i = step;
      break if step == 4;
    }
  }
  expect(sum == 210);
  while i > 0 && sum > 208 { i--; sum--; }
  expect(i == 2);
  expect(all(start == vec2(1 + scale, doubled + scale)) && slots[0] == 0);
}
