// Each store shows one rule for built-in functions.
// flags: -O --fast-math
@group(0) @binding(0) var<uniform> k: vec4f;
@group(0) @binding(1) var<storage> a: array<vec4f, 32>;
@group(0) @binding(2) var<storage, read_write> o: array<vec4f, 32>;
@group(0) @binding(3) var<storage, read_write> s: array<f32, 32>;

@compute @workgroup_size(1)
fn masks() {
  o[0] = mix(a[0], a[1], step(k.x, a[2].x));
  o[1] = mix(a[0], a[1], 1 - step(k, a[3]));
  s[0] = step(0, a[4].x) * (1 - step(1, a[4].x));
  s[1] = step(length(a[5]), k.y);
}

@compute @workgroup_size(1)
fn hiddenFactors() {
  s[0] = exp(a[0].x * 0.125 + 1);
  s[1] = log(abs(a[0].y)) * 3 + 1;
  s[2] = sin(a[0].z * 3 + 1);
  s[3] = degrees(a[0].w) * 3 + radians(a[1].x * 5);
}

@compute @workgroup_size(1)
fn powers() {
  let x = abs(a[0]);
  o[0] = vec4(pow(x.x, 16), pow(x.y, 2.5), pow(x.z, -2), pow(x.w, -0.5));
  s[0] = pow(x.x, 15); // six multiplications are too many
  o[1] = vec4(pow(vec3(1, 0.5, 0.25) * x.y, vec3(2.2)), 1);
  o[2] = vec4(pow(vec3(1, 0.5, -0.25) * x.y, vec3(2.2)).xy, 0, 1); // a negative lane has no power
}

@compute @workgroup_size(1)
fn angles() {
  o[0] = tanh(a[0]);
  o[1] = atan2(a[1], a[2]);
  let angle = atan2(a[3].y, a[3].x);
  let height = fract(a[3].z);
  o[2] = vec4(cos(angle), sin(angle), cos(acos(height)), sin(acos(height)));
  o[3] = vec4(cos(asin(height)), sin(asin(height)), 0, 0);
}

@compute @workgroup_size(1)
fn edges() {
  s[0] = smoothstep(k.x - 4, k.x + 4, a[0].x);
  s[1] = smoothstep(k.y, k.y + 8, a[0].y);
  s[2] = smoothstep(k.z + 8, k.z, a[0].z);
}

@compute @workgroup_size(1)
fn extremes() {
  s[0] = min(length(a[0]), min(k.x, distance(a[1], k)));
  s[1] = max(a[2].x - k.y, a[2].y - k.y);
  s[2] = min(a[3].x * 3, a[3].y * 3);
  s[3] = min(a[4].x * -3, a[4].y * -3); // a negative factor turns the order around
}
