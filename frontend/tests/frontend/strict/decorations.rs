use super::{COMPUTE, VULKAN, check};

#[test]
fn a_decoration_is_on_its_kind_of_target() {
    check(
        "",
        "%s = OpTypeStruct %f32; %v = OpVariable %Private.s Private
         %p = OpAccessChain %Private.f32 %v %u32_0; %x = OpLoad %f32 %p",
        "valid: OpDecorate %v {Restrict NonWritable RelaxedPrecision}; OpDecorate %x Uniform
         must be on a variable or a parameter: OpDecorate %p Restrict
         must be on a variable: OpDecorate %p Location 0
         must be on a scalar specialization constant: OpDecorate %u32_0 SpecId 0
         must be on integer arithmetic: OpDecorate %x NoSignedWrap
         must be on an object: OpDecorate %entry Uniform
         cannot be on a member: OpMemberDecorate %s 0 NoContraction
         cannot be on a member: OpMemberDecorate %s 0 Aliased
         must be on an input or an output: OpDecorate %v Component 0
         NonReadable must be on a buffer: OpDecorate %v NonReadable
         NonWritable must be on a buffer: #Version: 1.3; OpDecorate %v NonWritable
         both FPFastMathMode and NoContraction: OpCapability FloatControls2
            OpDecorate %x NoContraction; OpDecorate %x FPFastMathMode NotNaN
         has no decoration Coherent: OpCapability VulkanMemoryModel; OpMemoryModel Logical Vulkan
            OpDecorate %v Coherent",
    );
}

#[test]
fn a_shader_rounds_only_what_it_narrows_and_stores() {
    check(
        VULKAN,
        &format!(
            "{COMPUTE}; OpCapability StorageBuffer16BitAccess; %s = OpTypeStruct %f16
             OpDecorate %s Block; OpMemberDecorate %s 0 Offset 0
             %v = OpVariable %StorageBuffer.s StorageBuffer; OpDecorate %v {{DescriptorSet Binding}} 0
             %p = OpAccessChain %StorageBuffer.f16 %v %u32_0; %x = OpFConvert %f16 %f32_1"
        ),
        "valid: OpDecorate %x FPRoundingMode RTZ; OpStore %p %x
         must be on an OpFConvert: %y = OpFNegate %f16 %x; OpDecorate %y FPRoundingMode RTZ
         can only be stored: %y = OpFNegate %f16 %x; OpDecorate %x FPRoundingMode RTZ
         VUID-StandaloneSpirv-FPRoundingMode-04675: OpDecorate %x FPRoundingMode RTP
         VUID-StandaloneSpirv-GLSLShared-04669: OpDecorate %s GLSLShared",
    );
}
