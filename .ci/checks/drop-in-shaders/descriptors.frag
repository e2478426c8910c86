#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_fragment_shader_interlock : require
layout(binding = 0) uniform texture2D pictures[];
layout(binding = 1) uniform sampler nearest;
layout(binding = 2) buffer Data { vec4 all[]; } buffers[];
layout(binding = 3) coherent uniform image2D images[4];
layout(binding = 4) uniform samplerBuffer texels;
layout(location = 0) flat in int which;
layout(location = 0) out vec4 color;
void main() {
    beginInvocationInterlockARB();
    color = imageLoad(images[which], ivec2(0)) + texelFetch(texels, which);
    endInvocationInterlockARB();
    sparseTextureOffsetARB(nonuniformEXT(sampler2D(pictures[which], nearest)), gl_BaryCoordEXT.xy, ivec2(1), color);
    if (color.x > 0.0) demote;
    if (helperInvocationEXT()) terminateInvocation;
    color += buffers[nonuniformEXT(which)].all[buffers[which].all.length() - 1];
}
