//! The operands and results of instructions in blocks.

use super::pin;

#[test]
fn arithmetic_and_composites() {
    let common = "
        %a = OpUndef %a2f32; %v = OpUndef %v2f32; %m = OpUndef %m3v2f32";
    let cases = "
        undefined: %x = OpFNegate %f32 %nothing
        defined_twice: %{x x} = OpFNegate %f32 %f32_1
        decorated_and_defined_twice: OpDecorate %x BuiltIn FragDepth; OpDecorate %x Invariant
            %x = OpVariable %Output.f32 Output; %x = OpConstant %f32 3
        type_as_value: %x = OpFNegate %f32 %f32
        operand_type: %x = OpFAdd %f32 %f32_1 %u32_1
        result_type: %x = OpFAdd %u32 %f32_1 %f32_1
        aggregate_operand: %x = OpFNegate %f32 %a
        logic_on_ints: %x = OpLogicalNot %u32 %u32_1
        scalar_dot: %x = OpDot %f32 %f32_1 %f32_1
        same_width: %x = OpFConvert %f32 %f32_1
        bitcast_size: %x = OpBitcast %u32 %v
        carry_result: %x = OpIAddCarry %u32 %u32_1 %u32_1
        too_new: #Version: 1.3; %s = OpTypeStruct %f32; %t = OpTypeStruct %f32; %u = OpUndef %s
            %x = OpCopyLogical %t %u
        needs_capability: %x = OpDPdxFine %f32 %f32_1
        index_past_end: %x = OpCompositeExtract %f32 %a 2
        index_into_scalar: %x = OpCompositeExtract %f32 %a 0 0
        constituent_count: %x = OpCompositeConstruct %a2f32 %f32_1
        shuffle_past_end: %x = OpVectorShuffle %v2f32 %v %v 0 4
        matrix_size: %x = OpMatrixTimesVector %v2f32 %m %v
        not_square: %x = OpExtInst %f32 %glsl Determinant %m
        reserved_in_its_set: %x = OpExtInst %f32 %glsl IMix %m %m %m
        not_a_set: %x = OpExtInst %f32 %u32 !1 %f32_1";
    pin("arithmetic_and_composites", common, cases);
}

#[test]
fn memory() {
    let common = "
        %s = OpTypeStruct %u32; %p = OpVariable %Workgroup.u32 Workgroup
        %a = OpVariable %Private.a2s Private";
    let cases = "
        not_a_pointer: %x = OpLoad %u32 %u32_1
        load_type: %x = OpLoad %f32 %p
        store_twin: %t = OpTypeStruct %u32; %v = OpVariable %Private.t Private; %x = OpUndef %s
            OpStore %v %x
        store_other_shape: %t = OpTypeStruct %f32; %v = OpVariable %Private.t Private
            %x = OpUndef %s; OpStore %v %x
        word_to_bool: %v = OpVariable %Private.bool Private; OpStore %v %u32_1
        float_to_bool: %v = OpVariable %Private.bool Private; OpStore %v %f32_1
        two_matrix_layouts: OpCapability VariablePointers; %b = OpTypeStruct %m2v2f32 %m2v2f32
            OpMemberDecorate %b {0 1} MatrixStride 8; OpMemberDecorate %b 1 RowMajor
            %to = OpTypePointer StorageBuffer %m2v2f32; %v = OpVariable %Private.to Private
            %buffer = OpVariable %StorageBuffer.b StorageBuffer
            %m = OpAccessChain %to %buffer %u32_1; OpStore %v %m
        device_barrier: OpControlBarrier %u32_1 %u32_1 %u32_0
        store_to_input: %in = OpVariable %Input.f32 Input; OpStore %in %f32_1
        alignment: %x = OpLoad %u32 %p Aligned 3
        storage_class: %x = OpAccessChain %Function.s %a %u32_0
        no_such_member: %x = OpAccessChain %Private.u32 %a %u32_0 %u32_1
        dynamic_member: %n = OpLoad %u32 %p; %x = OpAccessChain %Private.u32 %a %n %n
        negative_index: %x = OpAccessChain %Private.s %a %i32_-1
        logical_address: %x = OpBitcast %u64 %p
        dynamic_scope: %n = OpLoad %u32 %p; OpMemoryBarrier %n %u32_0
        two_orders: OpMemoryBarrier %u32_2 %u32_6
        load_releases: %x = OpAtomicLoad %u32 %p %u32_2 %u32_4
        store_acquires: OpAtomicStore %p %u32_2 %u32_8 %u32_1
        group_scope: OpCapability GroupNonUniform; %x = OpGroupNonUniformElect %bool %u32_1";
    pin("memory", common, cases);
}

#[test]
fn images() {
    let common = "
        OpCapability {ImageQuery SampledRect SampledBuffer InputAttachment}";
    let cases = "
        not_an_image: %x = OpImageFetch %v4f32 %f32_1 %u32_1
        short_coordinate: %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st; %x = OpImageSampleImplicitLod %v4f32 %i %f32_0
        narrow_coordinate: %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st; %x = OpImageSampleImplicitLod %v4f32 %i %v2f16_0_0
        texel_size: %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st; %x = OpImageSampleImplicitLod %v2f32 %i %v2f32_0_0
        projected_cube: %t = OpTypeImage %f32 Cube 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st
            %x = OpImageSampleProjImplicitLod %v4f32 %i %v4f32_0_0_0_1
        gather_3d: %t = OpTypeImage %f32 3D 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st; %x = OpImageGather %v4f32 %i %v3f32_0_0_0 %u32_0
        level_of_rect: %t = OpTypeImage %f32 Rect 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st
            %x = OpImageSampleExplicitLod %v4f32 %i %v2f32_0_0 Lod %f32_0
        offset_on_cube: %t = OpTypeImage %f32 Cube 0 0 0 1 Unknown; %st = OpTypeSampledImage %t
            %i = OpFunctionParameter %st
            %x = OpImageSampleImplicitLod %v4f32 %i %v3f32_0_0_1 ConstOffset %v3i32_0_0_0
        fetch_cube: %t = OpTypeImage %f32 Cube 0 0 0 1 Unknown; %i = OpFunctionParameter %t
            %x = OpImageFetch %v4f32 %i %v3u32_0_0_0
        fetch_storage: %t = OpTypeImage %f32 2D 0 0 0 2 Unknown; %i = OpFunctionParameter %t
            %x = OpImageFetch %v4f32 %i %v2u32_0_0
        no_sample: %t = OpTypeImage %f32 2D 0 0 1 1 Unknown; %i = OpFunctionParameter %t
            %x = OpImageFetch %v4f32 %i %v2u32_0_0
        samples_of_plain: %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %i = OpFunctionParameter %t
            %x = OpImageQuerySamples %u32 %i
        level_of_multisampled: %t = OpTypeImage %f32 2D 0 0 1 1 Unknown
            %i = OpFunctionParameter %t; %x = OpImageQuerySizeLod %v2u32 %i %u32_0
        storage_capability: %t = OpTypeImage %f32 Buffer 0 0 0 2 Unknown
            %i = OpFunctionParameter %t; OpImageWrite %i %u32_0 %v4f32_0_0_0_0
        subpass_coordinate: %t = OpTypeImage %f32 SubpassData 0 0 0 2 Unknown
            %i = OpFunctionParameter %t; %x = OpImageRead %v4f32 %i %v2u32_0_1";
    pin("images", common, cases);
}

#[test]
fn cooperative_matrices() {
    let common = "OpCapability {CooperativeMatrixKHR VulkanMemoryModel}
        OpCapability CooperativeMatrix{Reductions PerElementOperations}NV
        OpExtension \"SPV_EXT_cooperative_matrix_maintenance1\"; OpMemoryModel Logical Vulkan
        %sum = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_2
        %wide = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_16 %u32_2
        %left = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_0
        %right = OpTypeCooperativeMatrixKHR %u32 %u32_3 %u32_16 %u32_8 %u32_1
        %m = OpUndef %sum; %a = OpUndef %left
        %binary = OpTypeFunction %f32 %f32 %f32; %first = OpFunction %f32 None %binary
        %{p q} = OpFunctionParameter %f32
        %l1 = OpLabel; OpReturnValue %p; OpFunctionEnd
        %placed = OpTypeFunction %f32 %u32 %u32 %f32 %f32; %each = OpFunction %f32 None %placed
        %{row column} = OpFunctionParameter %u32
        %{own other} = OpFunctionParameter %f32
        %l2 = OpLabel; OpReturnValue %own; OpFunctionEnd";
    let cases = "
        mixed_uses: %x = OpFAdd %sum %m %a
        no_capability: %x = OpConvertFToU %right %m
        to_accumulator: OpCapability CooperativeMatrixConversionsNV
            %x = OpCooperativeMatrixConvertNV %sum %a
        a_to_b: OpCapability CooperativeMatrixConversionsEXT; %x = OpConvertFToU %right %a
        other_components: OpCapability CooperativeMatrixConversionsNV
            %x = OpCooperativeMatrixConvertNV %right %m
        bitcast: OpCapability CooperativeMatrixConversionsNV; %x = OpBitcast %left %m
        not_a_matrix: OpCapability CooperativeMatrixConversionsNV
            %x = OpCooperativeMatrixConvertNV %left %f32_1
        not_swapped: OpCapability CooperativeMatrixConversionsNV
            %x = OpCooperativeMatrixTransposeNV %right %m
        stray_transpose: OpCapability CooperativeMatrixConversionsEXT
            OpDecorate %x CooperativeMatrixTransposeEXT; %x = OpFNegate %sum %m
        coordinate: OpCapability CooperativeMatrixGetCoordinateEXT
            %x = OpCooperativeMatrixGetCoordinateEXT %u32 %m %u32_0
        reduce_mask: %x = OpCooperativeMatrixReduceNV %sum %m Row|2x2 %first
        reduce_rows: %x = OpCooperativeMatrixReduceNV %wide %m Row %first
        reduce_columns: %x = OpCooperativeMatrixReduceNV %wide %m Column %first
        reduce_quads: %x = OpCooperativeMatrixReduceNV %sum %m 2x2 %first
        reduce_use: %x = OpCooperativeMatrixReduceNV %sum %a Row %first
        reduce_arity: %x = OpCooperativeMatrixReduceNV %sum %m Row %each
        reduce_components: %t = OpTypeCooperativeMatrixKHR %u32 %u32_3 %u32_8 %u32_8 %u32_2
            %u = OpUndef %t; %x = OpCooperativeMatrixReduceNV %t %u Row %first
        reduce_recursion: %f = OpFunction %f32 None %binary; %f1 = OpFunctionParameter %f32
            %f2 = OpFunctionParameter %f32; %l = OpLabel
            %x = OpCooperativeMatrixReduceNV %sum %m Row %f; OpReturnValue %f1; OpFunctionEnd
        element_recursion: %t = OpTypeFunction %f32 %u32 %u32 %f32; %f = OpFunction %f32 None %t
            %f1 = OpFunctionParameter %u32; %f2 = OpFunctionParameter %u32
            %f3 = OpFunctionParameter %f32; %l = OpLabel
            %x = OpCooperativeMatrixPerElementOpNV %sum %m %f; OpReturnValue %f3; OpFunctionEnd
        element_function: %x = OpCooperativeMatrixPerElementOpNV %sum %m %m
        element_arity: %x = OpCooperativeMatrixPerElementOpNV %sum %m %each
        element_result: %x = OpCooperativeMatrixPerElementOpNV %left %m %each %m
        element_matrix: %x = OpCooperativeMatrixPerElementOpNV %sum %m %each %a
        element_argument: %x = OpCooperativeMatrixPerElementOpNV %sum %m %each %u32_1";
    pin("cooperative_matrices", common, cases);
}

#[test]
fn image_processing() {
    let common = "OpCapability Texture{SampleWeighted BlockMatch}QCOM
        %plain = OpTypeImage %f32 2D 0 0 0 1 Unknown; %texture = OpTypeSampledImage %plain
        %i = OpFunctionParameter %plain; %t = OpFunctionParameter %texture";
    let cases = "
        no_capability: %x = OpImageBoxFilterQCOM %v4f32 %t %v2f32_0_0 %v2f32_2_2
        no_sampler: %x = OpImageSampleWeightedQCOM %v4f32 %t %v2f32_0_0 %i
        long_coordinate: %x = OpImageSampleWeightedQCOM %v4f32 %t %v3f32_0_0_0 %t
        texel: %x = OpImageSampleWeightedQCOM %v4u32 %t %v2f32_0_0 %t
        scalar_size: %x = OpImageBlockMatchSADQCOM %v4f32 %t %v2u32_0_0 %t %v2u32_0_0 %u32_4
        float_place: %x = OpImageBlockMatchSSDQCOM %v4f32 %t %v2u32_0_0 %t %v2f32_0_0 %v2u32_4_4
        multisampled: %m = OpTypeImage %f32 2D 0 0 1 1 Unknown; %sm = OpTypeSampledImage %m
            %w = OpFunctionParameter %sm; %x = OpImageSampleWeightedQCOM %v4f32 %t %v2f32_0_0 %w
        decorated_type: OpDecorate %plain WeightTextureQCOM";
    pin("image_processing", common, cases);
}
