#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

struct Light { float power; vec3 colour; };

layout(set = 1, binding = 2) uniform Params {
  float16_t small;
  double wide;
  layout(row_major) mat2x3 rows;
  mat2x3 columns;
  float steps[3];
  Light lights[2];
  bool enabled;
} params;
layout(set = 0, binding = 1, scalar) uniform Packed { uint8_t tiny; vec3 tight[2]; };
layout(set = 0, binding = 3) uniform Many { int count; } many[2];
layout(push_constant) uniform Push { layout(offset = 16) ivec2 size; } push;
layout(set = 0, binding = 0) buffer Results { float results[]; };

void main() {
  results[0] = float(params.small) + float(params.wide) + params.rows[1][2] + params.columns[1][2] + params.steps[2];
  results[1] = params.lights[1].colour.y + float(params.enabled) + float(uint(tiny)) + tight[1].z + float(many[1].count + push.size.y);
}
