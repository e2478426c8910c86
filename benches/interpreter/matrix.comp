#version 450
// C = A * B for 128x128 matrices, through workgroup tiles. Each round adds the product again.
const uint SIZE = 128, TILE = 16;
layout(local_size_x = TILE, local_size_y = TILE) in;
layout(push_constant) uniform Push { uint rounds; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float tile_a[TILE][TILE], tile_b[TILE][TILE];

void main() {
    uvec2 at = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
    float sum = 0.0;
    for (uint step = 0; step < rounds * SIZE; step += TILE) {
        uint start = step % SIZE;
        tile_a[own.y][own.x] = a[at.y * SIZE + start + own.x];
        tile_b[own.y][own.x] = b[(start + own.y) * SIZE + at.x];
        barrier();
        for (uint k = 0; k < TILE; k++) {
            sum += tile_a[own.y][k] * tile_b[k][own.x];
        }
        barrier();
    }
    c[at.y * SIZE + at.x] = sum;
}
