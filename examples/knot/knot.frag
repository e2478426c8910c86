#version 460
// Glazed tiles under one light, which fade into the distance.

layout(push_constant) uniform Scene {
    vec3 eye;
    layout(offset = 16) vec3 light;
    layout(offset = 48) vec3 haze;
};

layout(binding = 0) uniform sampler2D tiles;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) flat in int part;

layout(location = 0) out vec4 color;

const int KNOT = 0, SHADOW = 1;

void main() {
    // Squaring and the square root stand in for the sRGB curve.
    vec3 tile = texture(tiles, uv).rgb;
    tile *= tile;
    vec3 lit;
    if (part == KNOT) {
        vec3 n = normalize(normal), to_light = normalize(light), to_eye = normalize(eye - position);
        float gloss = pow(max(dot(n, normalize(to_light + to_eye)), 0), 70);
        float rim = pow(max(1 - dot(n, to_eye), 0), 3);
        lit = tile * (0.08 + 1.1 * max(dot(n, to_light), 0)) + 0.7 * gloss + 0.6 * rim * haze;
    } else {
        vec3 stone = vec3(0.34, 0.27, 0.22) * (0.6 + tile.g);
        lit = mix(haze, stone * (part == SHADOW ? 0.35 : 1), exp(-dot(position.xz, position.xz) / 70));
    }
    color = vec4(sqrt(lit), 1);
}
