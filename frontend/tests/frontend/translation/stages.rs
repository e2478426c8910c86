//! The modes and instructions of the graphics stages.

cases! {
    derivatives: "
        OpCapability DerivativeControl
        %x = OpFunctionParameter %v2f32
        %* = Op{DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse} %v2f32 %x"

    fragment_endings: "
        OpCapability DemoteToHelperInvocation
        OpEntryPoint Fragment %main \"main\"
        OpExecutionMode %main {OriginLowerLeft PixelCenterInteger DepthReplacing DepthGreater}
        OpDemoteToHelperInvocation
        %helper = OpIsHelperInvocationEXT %bool
        OpSelectionMerge %merge None
        OpBranchConditional %helper %kill %merge
        %kill = OpLabel
        OpKill
        %merge = OpLabel
        OpTerminateInvocation"

    interlocks_and_clocks: "
        OpCapability {FragmentShaderSampleInterlockEXT SampleMaskPostDepthCoverage QuadControlKHR ShaderClockKHR}
        OpEntryPoint Fragment %main \"main\"
        OpExecutionMode %main {OriginUpperLeft EarlyFragmentTests PostDepthCoverage
            SampleInterlockUnorderedEXT RequireFullQuadsKHR QuadDerivativesKHR}
        OpBeginInvocationInterlockEXT
        %near = OpReadClockKHR %u64 %u32_3
        %far = OpReadClockKHR %v2u32 %u32_1
        OpEndInvocationInterlockEXT"

    stencil_export: "
        OpCapability StencilExportEXT
        OpExtension \"SPV_AMD_shader_early_and_late_fragment_tests\"
        OpEntryPoint Fragment %main \"main\"
        OpExecutionMode %main {OriginUpperLeft StencilRefReplacingEXT EarlyAndLateFragmentTestsAMD
            StencilRefLessFrontAMD StencilRefUnchangedBackAMD}"

    tile_images: "
        OpCapability TileImage{Color Depth Stencil}ReadAccessEXT
        OpEntryPoint Fragment %main \"main\"
        OpExecutionMode %main {OriginUpperLeft EarlyFragmentTests NonCoherentColorAttachmentReadEXT}
        %image = OpTypeImage %f32 TileImageDataEXT 0 0 0 2 Unknown
        %variable = OpVariable %TileImageEXT.image TileImageEXT
        %attachment = OpLoad %image %variable
        %color = OpColorAttachmentReadEXT %v4f32 %attachment %u32_3
        %depth = OpDepthAttachmentReadEXT %f32
        %stencil = OpStencilAttachmentReadEXT %u32 %u32_3"

    tessellation: "
        OpCapability Tessellation
        OpEntryPoint TessellationControl %main \"main\"
        OpExecutionMode %main OutputVertices 4
        OpExecutionMode %main {Quads SpacingFractionalOdd VertexOrderCw PointMode}
        OpControlBarrier %u32_2 %u32_4 %u32_0"

    geometry_streams: "
        OpCapability {GeometryStreams TransformFeedback}
        OpEntryPoint Geometry %main \"main\"
        OpExecutionMode %main {InputLinesAdjacency OutputTriangleStrip Xfb}
        OpExecutionMode %main Invocations 2
        OpExecutionMode %main OutputVertices 6
        Op{EmitVertex EndPrimitive}
        Op{EmitStreamVertex EndStreamPrimitive} %u32_1"

    task: "
        OpCapability MeshShadingEXT
        OpEntryPoint TaskEXT %main \"main\"
        OpExecutionMode %main LocalSize 32 1 1
        %payload = OpVariable %TaskPayloadWorkgroupEXT.u32 TaskPayloadWorkgroupEXT
        OpEmitMeshTasksEXT %u32_1 %u32_2 %u32_3 %payload"

    mesh: "
        OpCapability MeshShadingEXT
        OpEntryPoint MeshEXT %main \"main\"
        OpExecutionMode %main LocalSize 32 1 1
        OpExecutionMode %main OutputVertices 64
        OpExecutionMode %main OutputPrimitivesEXT 8
        OpExecutionMode %main OutputTrianglesEXT
        OpDecorate %culled BuiltIn CullPrimitiveEXT
        OpDecorate %culled PerPrimitiveEXT
        %culled = OpVariable %Output.a8bool Output
        OpSetMeshOutputsEXT %u32_64 %u32_8"

    mesh_in_its_nv_form: "
        OpCapability MeshShadingNV
        OpEntryPoint MeshNV %main \"main\"
        OpExecutionMode %main LocalSize 32 1 1
        OpExecutionMode %main OutputVertices 64
        OpExecutionMode %main OutputPrimitivesNV 8
        OpExecutionMode %main OutputLinesNV
        OpDecorate %indices BuiltIn PrimitiveIndicesNV
        OpDecorate %task PerTaskNV
        OpDecorate %views PerViewNV
        %indices = OpVariable %Output.a16u32 Output
        %views = OpVariable %Output.a64a4f32 Output
        %task = OpVariable %Input.u32 Input
        OpWritePackedPrimitiveIndices4x8NV %u32_4 %u32_0x03020100"
}
