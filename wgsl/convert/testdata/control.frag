#version 450
// has: discard;
// has: @blend_src(0)
// has: @blend_src(1)
// has: @builtin(sample_mask)
// has: var target_1
layout(location = 0) flat in ivec2 choice;
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 blend;
void clip(float x) { if (x < 0) discard; }
void swap(inout float a, inout float b) { float t = a; a = b; b = t; }
void main() {
  float target[2] = float[](1, 2);
  for (int i = 0; i < 3; i++) {
    switch (choice.x + i) {
    case 0: target[i & 1] += 1;
    case 1: if (choice.y > 2) break;
    default: swap(target[0], target[1]);
    case 3: if (choice.y == 1) continue; target[0] *= 3;
    }
    clip(40 - target[0]);
  }
  color = vec4(target[0]), blend = vec4(target[1]);
  gl_FragDepth = gl_FrontFacing ? 0.25 : 0.5;
  gl_SampleMask[0] = choice.y;
}
