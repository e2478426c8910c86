#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 32) in;
layout(binding = 0) coherent buffer B { float f; uint u; };
shared float partial[32];
void main() {
    partial[gl_LocalInvocationIndex] = subgroupClusteredAdd(f, 4) + subgroupBroadcast(f, 1);
    barrier();
    [[dependency_length(2)]] for (uint k = 0; k < u; k++) atomicAdd(f, partial[k]);
    atomicMax(f, 1.0);
    atomicStore(u, clockRealtime2x32EXT().x, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    debugPrintfEXT("%f", f);
}
