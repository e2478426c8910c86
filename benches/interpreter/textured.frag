#version 460
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(picture, uv * 3) * vec4(uv, 1, 1);
}
