#version 460
// A grid of 32 by 32 squares over the whole target. Each instance is nearer, so that all are shaded.

layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 normal;

const ivec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

void main() {
    int square = gl_VertexIndex / 6;
    vec2 at = vec2(ivec2(square % 32, square / 32) + CORNERS[gl_VertexIndex % 6]) / 16 - 1;
    uv = 3 * at;
    normal = vec3(at, 1);
    gl_Position = vec4(at, 0.9 - gl_InstanceIndex / 1024.0, 1) * (2 + at.y);
}
