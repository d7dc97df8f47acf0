// has: array<u32>
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Scalars { float scalars[]; };
layout(binding = 0) buffer Vectors { vec4 vectors[]; };
void main() {
    uint i = gl_LocalInvocationIndex;
    scalars[i * 4 + 1] = 3;
    vectors[i] *= 2;
}
