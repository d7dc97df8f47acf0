#version 450
// has: @size(16) value: f32
// has: m2: mat2x4f
// has: @size(48) first: f32
// has: transpose(
// has: arrayLength(&output_.items)
// has: @group(0) @binding(255) var<uniform> push: array<vec4u, 3>;
// moves: push-constant push 0.255
layout(local_size_x = 2) in;
struct Item { vec3 position; float weight; mat2x3 frame; };
layout(std140, binding = 0) uniform Scene {
  float first;
  layout(offset = 48) float weights[3];
  mat2 m2;
  layout(row_major) mat3x4 rows;
  layout(row_major) mat4 square;
  layout(row_major) Item items[2];
} scene;
layout(push_constant) uniform Push { layout(offset = 4) float scale[3]; mat2 turn; uint index; } push;
layout(std430, binding = 1) buffer Output { vec4 sum; layout(row_major) mat3x2 product; layout(row_major) Item items[]; } output_;
void main() {
  uint i = push.index % 2;
  if (gl_GlobalInvocationID != uvec3(0)) return;
  float weights[3] = scene.weights;
  output_.sum = scene.square * scene.rows[i] * weights[i] + vec4(scene.m2 * push.turn[i], scene.rows[i][i + 1], push.scale[i] + scene.first);
  output_.product = mat3x2(scene.m2);
  output_.product[i] = vec2(output_.items.length());
  output_.items[i] = scene.items[1 - i];
}
