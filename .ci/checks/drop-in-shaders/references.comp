#version 450
// Device addresses with no 64-bit integers, which lead to halves and to each other.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next[2]; float16_t h; };
layout(buffer_reference, std430) coherent buffer Word { uint w; };
struct Both { Node node; Word word; };
layout(binding = 0) buffer B { Both both; Both copy; uvec2 raw; vec2 floats; float sum; };
float first(Node node) { return float(node.h); }
void main() {
    Both own = both;
    for (Node node = own.node; uvec2(node) != uvec2(0); node = node.next[1]) sum += first(node);
    copy = own;
    own.node.next[0] = Node(raw);
    uvec2 known = uvec2(64, 1);
    Word(uvec2(own.node)).w = Word(known).w + Word(floatBitsToUint(floats)).w;
    uvec2 words = uvec2(own.word);
    floats = uintBitsToFloat(words);
    Word(words).w++;
    raw = sum > 0.0 ? uvec2(own.word) : uvec2(own.node);
}
