#version 460
// Makes a floor and a trefoil knot from the vertex index alone. Instance 1 is the knot's shadow.

layout(push_constant) uniform Scene {
    vec3 eye;
    float zoom;
    vec3 light;
    float thickness;
    int rings;
    int sides;
};

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec2 uv;
layout(location = 3) flat out int part;

const int KNOT = 0, SHADOW = 1, FLOOR = 2;
const float TURN = 6.2831853, GROUND = -2.9, NEAR = 1.0;
const ivec2 CORNERS[6] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

vec3 curve(float t) {
    return vec3(sin(t) + 2 * sin(2 * t), 2 * cos(2 * t) - cos(t), 1.2 * sin(3 * t)) * 0.8;
}

void main() {
    int quad = gl_VertexIndex / 6 - 1;
    ivec2 corner = CORNERS[gl_VertexIndex % 6];
    part = quad < 0 ? FLOOR : gl_InstanceIndex;
    if (part == FLOOR) {
        position = vec3(corner.x * 120 - 60, GROUND - 0.01, corner.y * 120 - 60);
        // One floor is enough, so the shadow's instance gives it no width.
        position.x *= 1 - gl_InstanceIndex;
    } else {
        vec2 along = vec2(ivec2(quad / sides, quad % sides) + corner) / vec2(rings, sides);
        vec2 angle = along * TURN;
        vec3 centre = curve(angle.x);
        vec3 tangent = curve(angle.x + 0.01) - centre;
        vec3 side = normalize(cross(tangent, vec3(0, 0, 1)));
        normal = cos(angle.y) * side + sin(angle.y) * normalize(cross(side, tangent));
        position = centre + thickness * normal;
        uv = along * vec2(24, 3);
    }
    if (part == SHADOW) {
        position -= light * (position.y - GROUND) / light.y;
    }
    if (part != KNOT) {
        normal = vec3(0, 1, 0);
        uv = position.xz / 2.5;
    }

    // The camera looks at the origin.
    vec3 ahead = normalize(-eye);
    vec3 right = normalize(cross(ahead, vec3(0, 1, 0)));
    vec3 seen = (position - eye) * mat3(right, cross(ahead, right), ahead);
    gl_Position = vec4(seen.xy * zoom, seen.z - NEAR, seen.z);
}
