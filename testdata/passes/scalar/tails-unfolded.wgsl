// flags: -O
@group(0) @binding(0) var<storage, read_write> a: array<f32, 64>;

// We leave log2(0) to the driver, which folds it and all that follows. Sharing the arms' end would make that run.
@compute @workgroup_size(1) fn unfolded() {
  var zero = 0.0;
  if a[0] > 3 { a[1] = fract(sqrt(ceil(log2(zero) + 1) * 3 + 5)); } else { a[1] = fract(sqrt(ceil(a[2] + 1) * 3 + 5)); }
}

// With an operand that is not known, the same end is shared.
@compute @workgroup_size(1) fn unknown() {
  if a[0] > 3 { a[1] = fract(sqrt(ceil(log2(a[3]) + 1) * 3 + 5)); } else { a[1] = fract(sqrt(ceil(a[2] + 1) * 3 + 5)); }
}
