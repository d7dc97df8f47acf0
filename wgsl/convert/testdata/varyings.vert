// changes: read-only-buffer Points_data
#version 450
// has: @location(1) model_1: vec2f
// has: @location(4) @interpolate(flat) ids_1: i32
// has: @interpolate(linear, centroid)
// has: @builtin(position) @invariant
// has: @builtin(clip_distances)
// has: var<storage, read>
layout(location = 0) in mat2 model;
layout(location = 2) out Block { noperspective centroid vec2 uv; flat int ids[2]; } block;
layout(binding = 0) buffer Points { vec2 points[8]; };
invariant gl_Position;
void main() {
  block.uv = model * points[gl_VertexIndex & 7];
  block.ids = int[](gl_InstanceIndex, -gl_VertexIndex);
  gl_Position = vec4(block.uv, 0, 1);
  gl_PointSize = 1;
  gl_ClipDistance[0] = block.uv.x;
}
