//! Making, taking apart and choosing composites, and passing them to functions.

cases! {
    vectors: "
        OpCapability ReplicatedCompositesEXT
        %{a b} = OpFunctionParameter %v2f32
        %n = OpFunctionParameter %u32
        %mask = OpFunctionParameter %v2bool
        %y = OpCompositeExtract %f32 %a 1
        %joined = OpCompositeConstruct %v4f32 %y %b %f32_1
        %inserted = OpCompositeInsert %v2f32 %y %b 0
        %from_second = OpVectorShuffle %v3f32 %a %b 3 0xffffffff 2
        %from_both = OpVectorShuffle %v2f32 %a %b 2 1
        %picked = OpVectorExtractDynamic %f32 %a %n
        %placed = OpVectorInsertDynamic %v2f32 %a %y %n
        %repeated = OpCompositeConstructReplicateEXT %v3f32 %y
        %chosen = OpSelect %v2f32 %mask %a %b"

    small_aggregates_are_split: "
        OpCapability ReplicatedCompositesEXT
        %{record twin} = OpTypeStruct %u32 %a2v2f32
        %out = OpVariable %Private.twin Private
        %v = OpFunctionParameter %v2f32
        %condition = OpFunctionParameter %bool
        %array = OpCompositeConstructReplicateEXT %a2v2f32 %v
        %first = OpCompositeConstruct %record %u32_7 %array
        %second = OpCompositeInsert %record %f32_9 %first 1 1 0
        %chosen = OpSelect %record %condition %first %second
        %same = OpCopyObject %record %chosen
        %alike = OpCopyLogical %twin %same
        OpStore %out %alike"

    large_aggregates_stay_in_memory: "
        OpCapability ReplicatedCompositesEXT
        %table = OpVariable %Private.a40u32 Private
        %condition = OpFunctionParameter %bool
        %old = OpLoad %a40u32 %table
        %new = OpCompositeInsert %a40u32 %u32_7 %old 3
        %unchanged = OpCompositeExtract %u32 %old 3
        %filled = OpCompositeConstructReplicateEXT %a40u32 %unchanged
        %chosen = OpSelect %a40u32 %condition %new %filled
        OpStore %table %chosen"

    calls_pass_leaves_or_memory: "
        %pair = OpTypeStruct %u32 %f32
        %zeros = OpConstantNull %a40u32
        %small-type = OpTypeFunction %pair %pair %Function.u32
        %large-type = OpTypeFunction %a40u32 %a40u32
        %small = OpFunction %pair Inline|Pure %small-type
        %given = OpFunctionParameter %pair
        %pointer = OpFunctionParameter %Function.u32
        %small-entry = OpLabel
        OpReturnValue %given
        OpFunctionEnd
        %large = OpFunction %a40u32 DontInline|Const %large-type
        %array = OpFunctionParameter %a40u32
        %large-entry = OpLabel
        OpReturnValue %array
        OpFunctionEnd
        %cell = OpVariable %Function.u32 Function
        %made = OpCompositeConstruct %pair %u32_1 %f32_2
        %returned = OpFunctionCall %pair %small %made %cell
        %copied = OpFunctionCall %a40u32 %large %zeros
        %last = OpCompositeExtract %u32 %copied 39"

    a_vector_of_one_component_is_a_scalar: "
        OpCapability {LongVectorEXT ReplicatedCompositesEXT}
        %single = OpVariable %Private.v1f32 Private %v1f32_7
        %{a b} = OpFunctionParameter %f32
        %n = OpFunctionParameter %u32
        %made = OpCompositeConstruct %v1f32 %a
        %repeated = OpCompositeConstructReplicateEXT %v1f32 %b
        %inserted = OpCompositeInsert %v1f32 %b %made 0
        %placed = OpVectorInsertDynamic %v1f32 %repeated %a %n
        %b_less_a = OpFSub %v1f32 %inserted %placed
        %picked = OpVectorExtractDynamic %f32 %b_less_a %n
        %first = OpCompositeExtract %f32 %made 0
        %scaled = OpVectorTimesScalar %v1f32 %repeated %first
        %dot = OpDot %f32 %made %repeated
        %twice = OpVectorShuffle %v2f32 %made %repeated 1 1
        %once = OpVectorShuffle %v1f32 %twice %twice 3
        %cell = OpAccessChain %Private.f32 %single %n
        OpStore %cell %picked"
}
