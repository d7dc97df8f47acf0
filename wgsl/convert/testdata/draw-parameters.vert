// has: override base_vertex: i32;
// changes: new-override base_vertex
// changes: new-override base_instance
#version 460
layout(constant_id = 0) const float depth = 0.5;
void main() { gl_Position = vec4(gl_VertexIndex - gl_BaseVertex, gl_InstanceIndex - gl_BaseInstance, depth, 1); }
