#version 460
// One trilinear sample, with diffuse and specular light.

layout(binding = 0) uniform sampler2D surface;
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

void main() {
    float facing = max(dot(normalize(normal), vec3(0.36, 0.48, 0.8)), 0);
    color = vec4(texture(surface, uv).rgb * (0.1 + 0.7 * facing) + 0.2 * pow(facing, 40), 1);
}
