// Each store shows one kind of regrouping.
// flags: -O --fast-math
struct U { p: mat4x4f, v: mat4x4f, m: mat4x4f, k: vec4f }
@group(0) @binding(0) var<uniform> u: U;
@group(0) @binding(1) var<storage> a: array<vec4f, 32>;
@group(0) @binding(2) var<storage, read_write> o: array<vec4f, 32>;
@group(0) @binding(3) var<storage, read_write> s: array<f32, 32>;

@compute @workgroup_size(1)
fn matrices() {
  o[0] = u.p * u.v * u.m * a[0];
  let whole = u.m * u.p;
  o[1] = vec4(mat3x3(whole[0].xyz, whole[1].xyz, whole[2].xyz) * a[1].xyz, 1);
  o[2] = vec4(mat2x2(0.8, 0.6, -0.6, 0.8) * a[2].xy * 2.5, 0, 0);
}

@compute @workgroup_size(1)
fn products() {
  o[0] = a[0] * u.k.x * 2 * u.k.y * 3;
  o[1] = a[1] * u.k / u.k * a[2];
  let ratio = 0.5 / length(a[3]);
  s[0] = ratio * ratio;
  s[1] = pow(abs(a[4].x), 5);
}

@compute @workgroup_size(1)
fn sums() {
  let x = a[0].x;
  s[0] = ((x * 2 - 1) * 3 + a[0].y + x) * 0.5;
  o[0] = a[1] * u.k.x + a[1] * u.k.y + a[1] * u.k.z;
  s[1] = (x - floor(x * 0.25) * 4) * 3 + 1;
  s[2] = smoothstep(2, 6, a[0].z * 3);
}

@compute @workgroup_size(1)
fn geometry() {
  s[0] = dot(a[0] * u.k.x, normalize(a[1]));
  s[1] = length(a[2] * u.k.y);
  o[0] = normalize(a[3] * 3);
  s[2] = select(0.0, 1.0, distance(a[4], a[5]) < u.k.z);
}

// The uniform factors and the reciprocal leave the loop.
@compute @workgroup_size(1)
fn invariants() {
  for (var i = 0; i < i32(u.k.w) % 32; i++) {
    o[i] = u.k.x * a[i] * u.k.y / u.k.z + sin(a[i]) * cos(a[i].yzwx);
  }
}
