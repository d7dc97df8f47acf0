// Each case gives a number for each invocation, "?" if it is undefined, or "-" for a discarded fragment.
// Any fault follows, after a colon.
#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
layout(location = 0) in float x;
layout(location = 0) out float r;
layout(binding = 3) uniform sampler2D picture;
layout(constant_id = 0) const int which = 0;

void main() {
  switch (which) {
  case 0: { // gives 104 108 504 508 920 924 1320 1324
    r = dFdxFine(x) * 100 + dFdyFine(x);
  } break;
  case 1: { // gives ? - ? ? 9 9 9 9
    if (x == 1) discard; r = dFdxCoarse(x);
  } break;
  case 2: { // gives 1 - 1 1 9 9 9 9
    if (x == 1) demote; r = dFdxCoarse(x);
  } break;
  case 3: { // gives 5 - 9 13 29 33 33 37
    if (x == 1) demote; r = fwidthFine(x) + float(helperInvocationEXT());
  } break;
  case 4: { // gives 1 1 1 1 1 1 1 1
    vec2 p = vec2(x / 64); r = float(texture(picture, p) == textureProj(picture, vec3(p * 2, 2)));
  } break;
  case 5: { // gives 0 0 0 0 1 1 1 1
    r = float(texture(picture, vec2(0.5), x) == texture(picture, vec2(0.5), 100));
  } break;
  case 6: { // gives 0 0 0 0 0 0 0 0
    r = float(textureLod(picture, vec2(0.5), 1) == textureLodOffset(picture, vec2(0.5), 1, ivec2(1, 0)));
  } break;
  case 7: { // gives ? 1 1 1 1 1 1 1
    r = float(textureGather(picture, vec2(1 / x), 1).x < 2);
  } break;
  }
}
