// Layouts, copies, pointers and swizzles. Every expect holds.
@group(0) @binding(0) var<storage, read_write> results: array<u32, 64>;
var<private> count: u32;
fn expect(holds: bool) { results[count] = u32(holds); count++; }

struct Inner { m: mat3x2f, @align(32) v: vec3i, @size(20) n: u32 }
struct Outer { flag: u32, items: array<Inner, 6>, pair: array<vec2f, 2> }
@group(0) @binding(1) var<storage, read_write> stored: Outer;
@group(0) @binding(2) var<storage, read_write> tail: array<vec3u>;
var<workgroup> grid: array<array<Inner, 3>, 5>;
var<workgroup> counter: atomic<i32>;
const table = array(array(1, 2, 3), array(4, 5, 6));

fn bump(p: ptr<storage, Inner, read_write>) -> u32 { p.n += 2; return p.n; }
fn size(p: ptr<storage, array<vec3u>, read_write>) -> u32 { return arrayLength(p); }
fn next(p: ptr<function, i32>) -> i32 { *p += 1; return *p; }

@compute @workgroup_size(1)
fn main() {
  var one = 1;
  var value = Outer();
  value.items[one + 3] = Inner(mat3x2f(1, 2, 3, 4, 5, 6), vec3(7, 8, 9), 10);
  value.pair[one].y = 11;
  stored = value;
  expect(stored.items[4].m[2].x == 5 && stored.items[4].v[one] == 8 && stored.pair[1].y == 11);
  expect(bump(&stored.items[one * 4]) == 12);
  let copy = stored;
  expect(copy.items[one * 4].n == 12 && copy.items[one].n == 0 && copy.items[4].m[one][one] == 4);
  expect(size(&tail) == arrayLength(&tail));

  expect(grid[4][one + 1].n == 0 && atomicAdd(&counter, 3) == 0);
  grid[one][2] = stored.items[4];
  expect(workgroupUniformLoad(&grid)[1][2].v.z == 9 && workgroupUniformLoad(&counter) == 3);
  let failed = atomicCompareExchangeWeak(&counter, 4, 5);
  expect(failed.old_value == 3 && !failed.exchanged && atomicMin(&counter, -1) == 3 && atomicLoad(&counter) == -1);
  expect(table[one][one + 1] == 6 && table[0][one] == 2);

  var v = vec4(1, 2, 3, 4);
  v.wx = v.xw;
  v.zyx.yx += vec2(10, 20);
  v.wzy[one + 1] *= 2;
  expect(all(v == vec4(4, 24, 23, 1)));

  var i = 0;
  var order = array(0, 0, 0);
  order[next(&i)] += next(&i) * 10 + i;
  expect(order[1] == 22 && (i == 2 || next(&i) > 0) && i == 2);
  let m = mat2x2f(1, 2, 3, f32(i));
  expect(all((m + m - m * 3)[1] == vec2(-3, -2)) && all(vec2(1, 1) * m == vec2(3, 5)) && all(m * vec2(1, 1) == vec2(4)));
}
