#version 460
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
#extension GL_EXT_device_group : require
#extension GL_EXT_fragment_shading_rate : require
void main() {
    gl_Layer = gl_DrawID + gl_ViewIndex;
    gl_ViewportIndex = gl_BaseVertex + gl_DeviceIndex;
    gl_ClipDistance[0] = gl_PointSize = 1.0;
    gl_PrimitiveShadingRateEXT = 1;
}
