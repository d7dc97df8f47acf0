// Each store shows one rule that looks past a single vector expression.
// flags: -O --fast-math
@group(0) @binding(0) var<uniform> k: vec4f;
@group(0) @binding(1) var<storage> a: array<vec4f, 32>;
@group(0) @binding(2) var<storage, read_write> o: array<vec4f, 32>;
@group(0) @binding(3) var<storage, read_write> s: array<f32, 32>;

@compute @workgroup_size(1)
fn factors() {
  o[0] = vec4(a[0].x * 3, a[1].y * 3, a[2].z * 3, a[3].w * 3) * k.x;
  o[1] = normalize(a[4]) * k.y;
  o[2] = a[5] * 3 / k.zzzz;
  s[0] = a[6].x * (1 - k.w) + a[6].y * k.w;
  s[1] = mix(2, 7, a[7].x) * 3 + mix(a[7].y, a[7].z, 0.25) * 4;
}

// The second lane needs no size at all.
@compute @workgroup_size(1)
fn lanes() {
  let place = a[0].xy * k.xy / k.yy;
  s[0] = place.x;
  s[1] = place.y;
  s[2] = dot(a[1].xy * vec2(3, 5), vec2(2, 0));
}

@compute @workgroup_size(1)
fn sharedValue() {
  let centred = a[0].x * 2 - 1;
  s[0] = centred * 4;
  s[1] = centred * 0.5 + 1;
}

// Once the loop is unrolled, its constants meet.
@compute @workgroup_size(1)
fn trips() {
  var x = a[0].x;
  for (var i = 1; i < 4; i++) {
    x = (x + f32(i)) * 0.75;
  }
  s[0] = x;
}

// Neighbouring cells must hash the same number for the corner that they share, so these stay as they are.
@compute @workgroup_size(1)
fn hashes() {
  let n = floor(a[0].x) + floor(a[0].y) * 57;
  s[0] = fract((n + 1) * 0.5 + 0.25);
  s[1] = sin(a[1].x * 3 + 1) * 437;
}

// Unrolling this one would copy a loop that stays.
@compute @workgroup_size(1)
fn nest() {
  var x = a[0].x;
  for (var i = 0; i < 12; i++) {
    for (var j = 0; j < i32(k.x) % 8; j++) {
      x = sin(x) * cos(x * k.y) + sqrt(abs(x));
    }
  }
  s[0] = x;
}
