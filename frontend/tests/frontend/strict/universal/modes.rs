use super::super::{COMPUTE, FRAGMENT, MESH};
use super::check;

#[test]
fn a_mode_suits_its_stage_and_is_given_once() {
    check(
        COMPUTE,
        "no meaning in the compute stage: OpCapability SampleMaskPostDepthCoverage
            OpExecutionMode %main PostDepthCoverage
         already has the mode LocalSize: OpExecutionMode %main LocalSize 1 1 1
         valid: OpCapability DenormPreserve; OpExecutionMode %main DenormPreserve {16 32}
         already has the mode DenormPreserve: OpCapability DenormPreserve
            OpExecutionMode %main DenormPreserve {32 32}",
    );
}

#[test]
fn a_mesh_declares_its_limits() {
    check(
        MESH,
        "valid: OpExecutionMode %main {OutputVertices OutputPrimitivesEXT} 1
         needs the mode OutputPrimitivesEXT: OpExecutionMode %main OutputVertices 1
         needs the mode OutputVertices: OpExecutionMode %main OutputPrimitivesEXT 1",
    );
}

#[test]
fn a_workgroup_divides_into_its_derivative_groups() {
    check(
        r#"OpCapability ComputeDerivativeGroup{Quads Linear}KHR; OpEntryPoint GLCompute %main "main""#,
        "valid: OpExecutionMode %main LocalSize 4 1 1; OpExecutionMode %main DerivativeGroupLinearKHR
            %r = OpDPdx %f32 %f32_1
         must be even: OpExecutionMode %main LocalSize 4 1 1
            OpExecutionMode %main DerivativeGroupQuadsKHR
         must be even: OpExecutionMode %main DerivativeGroupQuadsKHR
            OpDecorate %v3u32_1_2_1 BuiltIn WorkgroupSize
         a multiple of 4: OpExecutionModeId %main LocalSizeId %u32_2 %u32_1 %u32_1
            OpExecutionMode %main DerivativeGroupLinearKHR
         needs a DerivativeGroup mode: %r = OpDPdx %f32 %f32_1",
    );
}

#[test]
fn a_fast_math_default_replaces_the_older_controls() {
    check(
        &format!("{COMPUTE}; OpCapability FloatControls2"),
        "valid: OpExecutionModeId %main FPFastMathDefault %{f32 f64} %u32_0x70000
         cannot include Fast: OpExecutionModeId %main FPFastMathDefault %f32 %u32_16
         AllowTransform needs: OpExecutionModeId %main FPFastMathDefault %f32 %u32_0x40000
         must be a 32-bit OpConstant: OpExecutionModeId %main FPFastMathDefault %f32 %u64_0
         exclude each other: OpExecutionModeId %main FPFastMathDefault %f32 %u32_0
            OpCapability SignedZeroInfNanPreserve; OpExecutionMode %main SignedZeroInfNanPreserve 32
         cannot use NoContraction: OpExecutionModeId %main FPFastMathDefault %f32 %u32_0
            %r = OpFAdd %f32 %f32_1 %f32_1; OpDecorate %r NoContraction",
    );
}

#[test]
fn an_interlock_needs_its_mode() {
    check(
        &format!("{FRAGMENT}; OpCapability FragmentShaderPixelInterlockEXT"),
        "valid: OpExecutionMode %main PixelInterlockOrderedEXT; OpBeginInvocationInterlockEXT
         needs an interlock mode: OpBeginInvocationInterlockEXT",
    );
}

#[test]
fn derivatives_and_interpolation_need_32_bits() {
    check(
        FRAGMENT,
        r#"valid: OpExtension "SPV_AMD_gpu_shader_half_float"; %r = OpDPdx %f16 %f16_1
         it must work on 32-bit floats: %r = OpDPdx %f16 %f16_1
         works only on 32 bits: OpCapability InterpolationFunction; %v = OpVariable %Input.f16 Input
            %r = OpExtInst %f16 %glsl InterpolateAtCentroid %v"#,
    );
}
