//! Types, constants and variables.

cases! {
    scalar_constants_are_exact: "
        %all = OpTypeStruct %i8 %u16 %i32 %u64 %f16 %f32 %f32 %f64 %bool %bool
        %tiny = OpConstant %f32 0x1p-149
        %nan = OpConstant %f32 -0x1.8p+128
        %tenth = OpConstant %f64 0.1
        %values = OpConstantComposite %all %i8_-128 %u16_65535 %i32_-1 %u64_0x100000001 %f16_65504 %tiny %nan %tenth %true %false
        %variable = OpVariable %Private.all Private %values"

    composite_null_and_undefined_constants: "
        OpCapability ReplicatedCompositesEXT
        %unknown = OpUndef %u32
        %partly = OpConstantComposite %a2u32 %u32_1 %unknown
        %matrix = OpConstantComposite %m2v2f32 %v2f32_1_2 %v2f32_3_4
        %sevens = OpConstantCompositeReplicateEXT %a100u32 %u32_7
        %twos = OpSpecConstantCompositeReplicateEXT %v3f32 %f32_2
        %zeros = OpConstantNull %a9v2f32
        %a = OpVariable %Private.a2u32 Private %partly
        %b = OpVariable %Private.m2v2f32 Private %matrix
        %c = OpVariable %Private.a100u32 Private %sevens
        %d = OpVariable %Output.v3f32 Output %twos
        %e = OpVariable %Workgroup.a9v2f32 Workgroup %zeros
        %small = OpVariable %Function.m2v2f32 Function %matrix
        %large = OpVariable %Function.a100u32 Function %sevens"

    operations_on_specialization_constants: "
        OpDecorate %n SpecId 1
        OpDecorate %on SpecId 2
        OpDecorate %off SpecId 3
        %n = OpSpecConstant %i32 -7
        %on = OpSpecConstantTrue %bool
        %off = OpSpecConstantFalse %bool
        %* = OpSpecConstantOp %i32 {SDiv SRem SMod ShiftRightArithmetic} %n %i32_2
        %wide = OpSpecConstantOp %i64 SConvert %n
        %either = OpSpecConstantOp %bool LogicalOr %on %off
        %length = OpSpecConstantOp %i32 Select %either %i32_4 %n
        %list = OpTypeArray %i32 %length
        %results = OpSpecConstantComposite %list %SDiv %SRem %SMod %ShiftRightArithmetic
        %vector = OpSpecConstantOp %v2i32 CompositeInsert %n %v2i32_1_2 0
        %shuffled = OpSpecConstantOp %v2i32 VectorShuffle %vector %v2i32_3_4 3 0
        %changed = OpSpecConstantOp %list CompositeInsert %n %results 2
        %part = OpSpecConstantOp %i32 CompositeExtract %changed 2
        %a = OpVariable %Private.list Private %results
        %b = OpVariable %Private.v2i32 Private %shuffled
        %c = OpVariable %Private.i64 Private %wide
        %d = OpVariable %Private.i32 Private %part"

    resources: "
        OpCapability {InputAttachment RuntimeDescriptorArray}
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 16
        OpMemberName %block 0 \"value\"
        OpDecorate %{uniform storage textures attachment} DescriptorSet 1
        OpDecorate %{uniform storage textures attachment} Binding 2
        OpDecorate %storage {Restrict NonWritable Coherent Volatile}
        OpDecorate %attachment InputAttachmentIndex 3
        %block = OpTypeStruct %i32
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %images = OpTypeRuntimeArray %image
        %subpass = OpTypeImage %f32 SubpassData 0 0 0 2 Unknown
        %uniform = OpVariable %Uniform.block Uniform
        %storage = OpVariable %StorageBuffer.a2block StorageBuffer
        %push = OpVariable %PushConstant.block PushConstant
        %textures = OpVariable %UniformConstant.images UniformConstant
        %attachment = OpVariable %UniformConstant.subpass UniformConstant"

    buffer_block_is_storage: "
        ; Version: 1.0
        OpDecorate %block {BufferBlock}
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 0 NonReadable
        %block = OpTypeStruct %u32
        %buffers = OpVariable %Uniform.a2block Uniform
        %cell = OpAccessChain %Uniform.u32 %buffers %u32_1 %u32_0
        OpStore %cell %u32_7"

    narrow_storage: "
        OpCapability {StorageBuffer8BitAccess StorageBuffer16BitAccess}
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 2
        %byte = OpTypeInt 8 1
        %half = OpTypeFloat 16
        %block = OpTypeStruct %byte %half
        %buffer = OpVariable %StorageBuffer.block StorageBuffer"

    aliased_workgroup_blocks: "
        OpCapability WorkgroupMemoryExplicitLayoutKHR
        OpDecorate %{ints floats} Block
        OpMemberDecorate %{ints floats} 0 Offset 8
        OpDecorate %{a b} Aliased
        %ints = OpTypeStruct %u32
        %floats = OpTypeStruct %f32
        %a = OpVariable %Workgroup.ints Workgroup
        %b = OpVariable %Workgroup.floats Workgroup"

    interpolation_and_locations: "
        OpCapability {SampleRateShading FragmentBarycentricKHR Tessellation}
        OpDecorate %* {Flat NoPerspective Centroid Sample PerVertexKHR Patch RelaxedPrecision}
        %{Flat NoPerspective Centroid Sample PerVertexKHR Patch RelaxedPrecision} = OpVariable %Input.f32 Input
        OpDecorate %color Location 1
        OpDecorate %color Component 2
        OpDecorate %color Index 1
        %color = OpVariable %Output.f32 Output"

    interface_blocks_and_transform_feedback: "
        OpCapability {TransformFeedback GeometryStreams}
        OpDecorate %vertex Block
        OpMemberDecorate %vertex 0 BuiltIn Position
        OpMemberDecorate %vertex 0 Invariant
        OpMemberDecorate %vertex 0 Offset 16
        OpMemberDecorate %vertex 1 BuiltIn PointSize
        OpDecorate %{out extra} XfbBuffer 1
        OpDecorate %{out extra} XfbStride 32
        OpDecorate %extra Offset 4
        OpDecorate %extra Stream 2
        %vertex = OpTypeStruct %v4f32 %f32
        %out = OpVariable %Output.vertex Output
        %extra = OpVariable %Output.f32 Output"

    small_built_in_extensions: "
        OpCapability {FragmentBarycentricKHR FragmentShadingRateKHR DrawParameters MultiView DeviceGroup}
        OpDecorate %* BuiltIn {BaryCoordKHR ShadingRateKHR DrawIndex ViewIndex DeviceIndex}
        %BaryCoordKHR = OpVariable %Input.v3f32 Input
        %{ShadingRateKHR DrawIndex ViewIndex DeviceIndex} = OpVariable %Input.u32 Input"
}

#[test]
fn an_operation_for_kernels_is_evaluated_in_a_shader_with_a_warning() {
    let text = "
        %real = OpSpecConstantOp %f32 ConvertSToF %i32_-3
        %variable = OpVariable %Private.f32 Private %real";
    let translation = spv2ir_frontend::translate(&super::words(text), &Default::default()).unwrap();
    assert!(translation.module.to_string().contains("private f32 = f32 -3.0"));
    let warnings: Vec<_> = translation.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        ["OpSpecConstantOp: only a kernel's operation can be OpConvertSToF (111)"]
    );
}
