// has: override scale
// changes: fixed-constant rows 3
#version 450
layout(constant_id = 0) const int rows = 3;
layout(constant_id = 1) const int scale = 2;
layout(binding = 0) buffer B { int v[]; };
void main() {
    int a[rows * 2];
    for (int i = 0; i < rows * 2; i++) a[i] = v[i] * scale;
    v[0] = a[v[1] & 3];
}
