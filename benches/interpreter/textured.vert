#version 460
layout(location = 0) out vec2 uv;

// One triangle over the whole target, which recedes to the right.
void main() {
    uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
    gl_Position = vec4(uv * 2 - 1, 0, 1) * (1 + uv.x);
}
