// A copy is read in place only while nothing can change the original.
// flags: -O
struct Grid { cells: array<u32, 200> }
@group(0) @binding(0) var<storage, read_write> g: Grid;
@group(0) @binding(1) var<storage, read_write> o: array<u32, 8>;

@compute @workgroup_size(1)
fn unchanged() {
  var copy = g.cells;
  o[0] = copy[o[1] % 200];
}

@compute @workgroup_size(1)
fn writtenBetween() {
  var copy = g.cells;
  g.cells[o[2] % 4] = 7;
  o[0] = copy[o[1] % 4];
}

@compute @workgroup_size(1)
fn writtenOnAnEarlierTrip() {
  var copy = g.cells;
  for (var i = 0u; i < o[2] % 8; i++) {
    let before = copy[i];
    g.cells[i + 1] = before + 1;
  }
}
