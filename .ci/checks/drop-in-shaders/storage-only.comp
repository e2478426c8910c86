#version 450
// Narrow values that are only loaded, converted and stored, in the shapes that passes merge.
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 4) in;
struct Pair { float16_t h; uint16_t u; };
layout(binding = 0) buffer A { f16vec4 v; Pair pairs[2]; int16_t s; uint16_t u; float f; int i; } a;
layout(push_constant) uniform P { float16_t h; int16_t s; } p;
void main() {
    if (a.i > 0) a.pairs[0].h = float16_t(1.5); else a.pairs[0].h = float16_t(float(p.h));
    a.f = float(a.pairs[0].h);
    a.s = int16_t(a.i > 3 ? -2 : int(p.s));
    a.u = uint16_t(uint(int(a.s)));
    a.v = f16vec4(vec4(a.v).wzyx);
    a.v.y = float16_t(float(a.v.x));
    for (int k = 0; k < a.i; k++) a.pairs[1].u = uint16_t(uint(a.pairs[1].u) + 1u);
    a.i = uint(a.u) == 7u ? int(a.s) : 0;
}
