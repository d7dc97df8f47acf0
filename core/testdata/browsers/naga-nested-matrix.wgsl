// Right: naga builds the results, as it does this. It crashes on `u.sprite.transform`, unless a constant index follows.
struct Sprite { transform: mat3x2f, depth: f32 }
struct Uniforms { sprite: Sprite }
@group(0) @binding(0) var<uniform> u: Uniforms;
@group(0) @binding(1) var<storage, read_write> points: array<vec2f>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  let sprite = u.sprite;
  points[i] = sprite.transform * vec3(points[i], 1) + sprite.transform[i % 3] * sprite.transform[(i + 1) % 3][i % 2];
}
