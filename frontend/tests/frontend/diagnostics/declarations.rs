//! The preamble, types, constants, variables and decorations.

use spirv::Capability;
use spv2ir_frontend::{Options, translate};

use super::pin;
use crate::translation::words;

#[test]
fn preamble() {
    let cases = r#"
        unknown_capability: OpCapability !9999
        refused_capability: OpCapability CooperativeMatrixDecodeVectorNV
        refused_mode: OpExecutionModeId %f OpacityMicromapIdKHR %yes
        refused_linkage: OpDecorate %f LinkageAttributes "f" WeakAMD
        unknown_set: %set = OpExtInstImport "Strange.std"
        unregistered_debug_set: %set = OpExtInstImport "SPIRV.debug"
        set_without_extension: #Version: 1.3; %set = OpExtInstImport "NonSemantic.Notes"
        capability_too_new: #Version: 1.0; OpCapability GroupNonUniform
        extension_too_new: #Version: 1.0; OpExtension "SPV_KHR_vulkan_memory_model"
        two_memory_models: OpMemoryModel Logical GLSL450; OpMemoryModel Logical Simple
        model_without_capability: OpMemoryModel Logical Vulkan
        capability_without_model: OpCapability VulkanMemoryModel
        dangling_name: OpName %nothing "nothing"
        line_without_file: OpLine %u32 1 1
        dangling_debug_operand: %set = OpExtInstImport "NonSemantic.Notes"
            %note = OpExtInst %void %set 1 %nothing"#;
    pin("preamble", "", cases);
}

#[test]
fn the_driver_must_have_an_undeclared_capability() {
    let warnings = |listed: &[Capability]| -> Vec<String> {
        let all = listed.iter().chain(&[Capability::Shader, Capability::Linkage]);
        let options = Options::default().capabilities(all.map(|&it| it as u32));
        let translation = translate(&words("%t = OpTypeFloat 64"), &options).unwrap();
        translation.warnings.into_iter().map(|warning| warning.message).collect()
    };
    let undeclared = "OpTypeFloat: a 64-bit float needs the capability Float64";
    assert_eq!(warnings(&[Capability::Float64]), [undeclared]);
    assert_eq!(warnings(&[]), [undeclared, "the driver lacks the capability Float64 (10)"]);
}

#[test]
fn types() {
    let cases = "
        int_width: %t = OpTypeInt 24 0
        int_signedness: %t = OpTypeInt 32 2
        signed_in_kernel: OpCapability Kernel; %t = OpTypeInt 32 1
        int_capability: %t = OpTypeInt 64 0
        float_width: %t = OpTypeFloat 80
        declared_twice: %a = OpTypeFloat 32; %b = OpTypeFloat 32
        vector_of_vectors: %t = OpTypeVector %v2f32 2
        vector_size: %t = OpTypeVector %f32 5
        long_vector: %t = OpTypeVector %f32 8
        matrix_of_ints: %t = OpTypeMatrix %v2u32 2
        matrix_size: %t = OpTypeMatrix %v2f32 5
        image_of_bools: %t = OpTypeImage %bool 2D 0 0 0 1 Unknown
        image_flag: %t = OpTypeImage %f32 2D 0 2 0 1 Unknown
        sampled_float: %t = OpTypeSampledImage %f32
        sampled_buffer: OpCapability SampledBuffer; %i = OpTypeImage %f32 Buffer 0 0 0 1 Unknown
            %t = OpTypeSampledImage %i
        empty_array: %t = OpTypeArray %f32 %u32_0
        float_length: %t = OpTypeArray %f32 %f32_1
        wide_length: %t = OpTypeArray %f32 %u64_4294967296
        too_large: %t = OpTypeStruct %a2000000000f32 %f32
        void_member: %t = OpTypeStruct %void
        member_not_a_type: %t = OpTypeStruct %u32_1
        later_member: %t = OpTypeStruct %later; %later = OpTypeFloat 32
        returns_function: %f = OpTypeFunction %f32; %t = OpTypeFunction %f
        forward_only: OpCapability Kernel; OpTypeForwardPointer %p CrossWorkgroup
        forward_class: OpCapability Kernel; OpTypeForwardPointer %p CrossWorkgroup
            %p = OpTypePointer Workgroup %f32
        untranslated_type: OpCapability {Kernel Pipes}; %t = OpTypePipe ReadOnly";
    pin("types", "", cases);
}

#[test]
fn zero_sizes() {
    let common = "
        OpDecorate %none SpecId 3; OpDecorate %four SpecId 8; OpDecorate %unused SpecId 5
        %none = OpSpecConstant %u32 0; %{four unused} = OpSpecConstant %u32 4";
    let cases = r#"
        length: %t = OpTypeArray %f32 %none
        computed_length: %n = OpSpecConstantOp %u32 IMul %four %none; %t = OpTypeArray %f32 %n
        fixed_length: %n = OpSpecConstantOp %u32 ISub %u32_1 %u32_1; %t = OpTypeArray %f32 %n
        null_length: %n = OpConstantNull %u32; %t = OpTypeArray %f32 %n
        negative_length: %n = OpSpecConstant %i32 -1; %t = OpTypeArray %f32 %n
        negative_constant_length: %n = OpConstant %i32 -1; %t = OpTypeArray %f32 %n
        divided_by_zero: %n = OpSpecConstantOp %u32 UDiv %four %none; %t = OpTypeArray %f32 %n
        signed_by_zero: %n = OpSpecConstantOp %i32 SDiv %four %none; %t = OpTypeArray %f32 %n
        wrapped_length: %n = OpSpecConstantOp %u32 ISub %none %four; %t = OpTypeArray %f32 %n
        matrix_size: OpCapability CooperativeMatrixKHR; OpExtension "SPV_KHR_cooperative_matrix"
            OpCapability VulkanMemoryModel; OpMemoryModel Logical Vulkan
            %t = OpTypeCooperativeMatrixKHR %f32 %u32_3 %none %four %u32_0
        in_kernel_struct: OpCapability Kernel; %t = OpTypeArray %f32 %none; %s = OpTypeStruct %t %f32
        size_by_mode: OpEntryPoint GLCompute %main "main"
            OpExecutionModeId %main LocalSizeId %four %none %u32_1
        constant_size_by_mode: OpEntryPoint GLCompute %main "main"
            OpExecutionModeId %main LocalSizeId %four %u32_0 %u32_1
        size_by_built_in: OpEntryPoint GLCompute %main "main"; OpDecorate %size BuiltIn WorkgroupSize
            %size = OpSpecConstantComposite %v3u32 %four %none %u32_1
        constant_size_by_built_in: OpEntryPoint GLCompute %main "main"
            OpDecorate %size BuiltIn WorkgroupSize
            %size = OpSpecConstantComposite %v3u32 %four %u32_0 %u32_1"#;
    pin("zero_sizes", common, cases);
}

#[test]
fn constants_and_variables() {
    let cases = r#"
        true_int: %c = OpConstantTrue %u32
        high_bits: %c = OpConstant %u16 !0x10001
        constituent_count: %c = OpConstantComposite %v3f32 %f32_1
        constituent_type: %c = OpConstantComposite %v2f32 %f32_1 %u32_1
        constituent_sign: %c = OpConstantComposite %v2u32 %u32_1 %i32_1
        null_sampler: %s = OpTypeSampler; %c = OpConstantNull %s
        float_operation: %c = OpSpecConstantOp %f32 FAdd %f32_1 %f32_1
        other_built_in: OpDecorate %u32_1 BuiltIn VertexIndex
        scalar_workgroup_size: OpDecorate %u32_1 BuiltIn WorkgroupSize
        class_differs: %v = OpVariable %Private.f32 Workgroup
        not_a_pointer: %v = OpVariable %f32 Private
        image_class: %v = OpVariable %Image.f32 Image
        image_input: %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %v = OpVariable %Input.t Input
        sampler_in_output: %t = OpTypeSampler; %s = OpTypeStruct %f32 %a2t
            %v = OpVariable %Output.s Output
        initializer_type: %v = OpVariable %Private.f32 Private %u32_1
        late_variable: %x = OpCopyObject %u32 %u32_1; %v = OpVariable %Function.f32 Function
        variable_in_later_block: OpBranch %next; %next = OpLabel
            %v = OpVariable %Function.f32 Function
        local_runtime_array: %t = OpTypeRuntimeArray %f32; %v = OpVariable %Function.t Function
        initialized_import: OpDecorate %v LinkageAttributes "v" Import
            %v = OpVariable %Private.f32 Private %f32_1"#;
    pin("constants_and_variables", "", cases);
}

#[test]
fn decorations() {
    let common = "
        %s = OpTypeStruct %f32 %f32; %v = OpVariable %Output.s Output";
    let cases = "
        unknown: OpDecorate %v !9999
        undefined_target: OpDecorate %nothing Flat
        wrong_target: OpDecorate %v Block
        no_such_member: OpMemberDecorate %s 2 Flat
        wrong_form: OpDecorate %v UniformId %u32_3
        repeated: OpDecorate %v Location {1 1}
        repeated_on_member: OpMemberDecorate %s 1 {Flat Flat}
        two_locations: OpDecorate %v Location {1 2}
        two_strides: OpDecorate %a2f32 ArrayStride {4 8}
        exclusive: OpDecorate %v {Restrict Aliased}
        some_built_ins: OpMemberDecorate %s 0 BuiltIn PointSize
        not_a_group: OpGroupDecorate %s %v
        group_of_groups: %g = OpDecorationGroup; OpGroupDecorate %g %g
        member_of_group: OpMemberDecorate %g 0 Flat; %g = OpDecorationGroup
            OpGroupDecorate %g %v";
    pin("decorations", common, cases);
}

#[test]
fn buffer_layout() {
    let common = "
        OpDecorate %block Block; OpMemberDecorate %block 0 Offset 0";
    let cases = "
        offset: %block = OpTypeStruct %f32 %f32; %v = OpVariable %Uniform.block Uniform
        overlap: %block = OpTypeStruct %a2v3f32 %f32; OpMemberDecorate %block 1 Offset 24
            %v = OpVariable %Uniform.block Uniform
        array_stride: %block = OpTypeStruct %a2f32
            %v = OpVariable %StorageBuffer.block StorageBuffer
        matrix_stride: %block = OpTypeStruct %m2v2f32
            %v = OpVariable %PushConstant.block PushConstant
        inner_offset: %inner = OpTypeStruct %f32 %f32; %block = OpTypeStruct %inner
            %v = OpVariable %Uniform.a2block Uniform";
    pin("buffer_layout", common, cases);
}
