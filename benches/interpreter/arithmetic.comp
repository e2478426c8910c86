#version 450
// Integer hashing and float arithmetic, in a loop that touches no memory.
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint rounds; };
layout(binding = 0) buffer Hashes { uint hashes[]; };
layout(binding = 1) buffer Sums { float sums[]; };

void main() {
    uint id = gl_GlobalInvocationID.x, hash = id;
    float sum = 0.0;
    for (uint round = 0; round < rounds; round++) {
        hash = (hash ^ (hash >> 15)) * 0x2c1b3c6du + round;
        hash ^= hash << 7;
        sum = sum * 0.5 + float(hash & 0xffu) * 0.25;
    }
    hashes[id] = hash;
    sums[id] = sum;
}
