// has: @id(0) override N: i32 = 32;
// changes: merged-constant N 32
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const int N = 32;
layout(binding = 0) buffer B { int v[]; };
void main() { v[gl_GlobalInvocationID.x] = N; }
