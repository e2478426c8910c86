//! Execution modes, decorations as such, and debug information.

cases! {
    float_controls: "
        OpCapability {DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ}
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 8 4 2
        OpExecutionMode %main {DenormPreserve RoundingModeRTZ} 16
        OpExecutionMode %main {DenormFlushToZero RoundingModeRTE} 32
        OpExecutionMode %main SignedZeroInfNanPreserve 64"

    compute_modes: "
        OpCapability {FloatControls2 ComputeDerivativeGroupQuadsKHR Shader64BitIndexingEXT}
        OpExtension \"SPV_KHR_{maximal_reconvergence subgroup_uniform_control_flow}\"
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 2 2 1
        OpExecutionMode %main {MaximallyReconvergesKHR SubgroupUniformControlFlowKHR
            DerivativeGroupQuadsKHR Shader64BitIndexingEXT}
        OpExecutionModeId %main FPFastMathDefault %f32 %u32_0x10004
        OpExecutionModeId %main FPFastMathDefault %f16 %u32_0
        OpDecorate %size BuiltIn WorkgroupSize
        %size = OpSpecConstantComposite %v3u32 %u32_8 %u32_4 %u32_2"

    decoration_groups_and_strings: "
        OpDecorate %group {Flat Centroid}
        %group = OpDecorationGroup
        OpGroupDecorate %group %a %b
        OpGroupMemberDecorate %group %block 1
        OpDecorateString %a UserSemantic \"COLOR\"
        OpMemberDecorateString %block 0 UserSemantic \"NORMAL\"
        OpDecorateId %value UniformId %u32_3
        %block = OpTypeStruct %f32 %f32
        %{a b} = OpVariable %Input.f32 Input
        %c = OpVariable %Input.block Input
        %value = OpLoad %f32 %a"

    sources_and_lines: "
        %file = OpString \"sky \\\"blue\\\".frag\"
        OpSource GLSL 450 %file \"void \"
        OpSourceContinued \"main();\"
        OpSourceExtension \"GL_EXT_sky\"
        OpModuleProcessed \"checked\"
        OpLine %file 12 5
        %{located also} = OpFNegate %f32 %f32_1
        OpNoLine
        OpNop
        %nowhere = OpFNegate %f32 %f32_2"

    shader_debug_info_gives_lines: "
        OpExtension \"SPV_KHR_relaxed_extended_instruction\"
        %debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
        %other = OpExtInstImport \"NonSemantic.Anything\"
        %file = OpString \"sky.frag\"
        %source = OpExtInst %void %debug DebugSource %file
        %line = OpExtInst %void %debug DebugLine %source %u32_12 %u32_12 %u32_5 %u32_9
        %located = OpFNegate %f32 %f32_1
        %end = OpExtInst %void %debug DebugNoLine
        %early = OpExtInstWithForwardRefsKHR %void %other 7 %late
        %late = OpExtInst %void %other 8 %located
        %nowhere = OpFNegate %f32 %f32_2"

    opencl_debug_info_is_skipped: "
        OpCapability Kernel
        %debug = OpExtInstImport \"OpenCL.DebugInfo.100\"
        %file = OpString \"sum.cl\"
        %source = OpExtInst %void %debug DebugSource %file
        %unit = OpExtInst %void %debug DebugCompilationUnit 65536 5 %source OpenCL_C"

    original_debug_info_is_skipped: "
        OpCapability Kernel
        %debug = OpExtInstImport \"DebugInfo\"
        %none = OpExtInst %void %debug DebugInfoNone"

    debug_printf: "
        %printf = OpExtInstImport \"NonSemantic.DebugPrintf\"
        %format = OpString \"%d at (%v2f)\"
        %printed = OpExtInst %void %printf 1 %format %i32_7 %v2f32_1_2"
}
