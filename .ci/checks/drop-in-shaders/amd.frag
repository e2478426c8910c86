#version 450
#extension GL_AMD_shader_ballot : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_AMD_gcn_shader : require
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_AMD_shader_explicit_vertex_parameter : require
#extension GL_AMD_texture_gather_bias_lod : require
#extension GL_ARB_gpu_shader_int64 : require
layout(location = 0) __explicitInterpAMD in vec3 corner;
layout(location = 1) flat in uint lane;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D picture;
void main() {
    vec3 v = interpolateAtVertexAMD(corner, 1);
    uint64_t mask = ballotARB(v.x > 0.0);
    float sum = addInvocationsNonUniformAMD(v.x) + maxInvocationsInclusiveScanAMD(v.y);
    sum += readInvocationARB(v.z, lane) + readFirstInvocationARB(v.y) + mid3(v.x, v.y, v.z);
    sum += float(mbcntAMD(mask)) + float(timeAMD() & gl_SubGroupEqMaskARB) + cubeFaceIndexAMD(v);
    if (anyInvocationARB(sum > 1.0) && allInvocationsEqualARB(sum > 2.0)) sum = gl_BaryCoordSmoothAMD.x;
    color = textureGatherLodAMD(picture, v.xy, sum) + swizzleInvocationsAMD(sum, uvec4(1, 0, 3, 2));
}
