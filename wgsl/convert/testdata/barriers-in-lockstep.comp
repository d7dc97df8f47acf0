// has: workgroupUniformLoad(&rounds)
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { uint v[]; };
shared uint s[4];
void main() {
    uint i = gl_LocalInvocationIndex, at = gl_GlobalInvocationID.x + 4;
    uint group = gl_GlobalInvocationID.x / 4, sum = 0;
    if (group == 3) return;
    for (uint t = i; t < i + 3 + (v[0] & 3); t++) {
        s[i] = v[at] + t;
        barrier();
        for (uint k = 0; k < (s[0] & 3); k++) sum += k;
        switch ((t - i + group) % 3) {
        case 0: sum += s[3 - i]; barrier(); continue;
        case 1: sum *= 3; barrier();
        default: sum += s[i ^ 1];
        }
        barrier();
        if (t - i == (v[1] & 7)) break;
    }
    v[at] = sum;
}
