use super::{COMPUTE, FRAGMENT, RAY_GENERATION, VULKAN, check};

const OPEN_INDEX: &str = "%open = OpCopyObject %u32 %u32_0";

#[test]
fn an_open_index_among_descriptors_needs_its_capability() {
    let indexed = |class: &str| {
        format!(
            "{FRAGMENT}; {OPEN_INDEX}; OpDecorate %v {{DescriptorSet Binding}} 0; %a = OpTypeArray %t %u32_2
             %v = OpVariable %{class}.a {class}; %p = OpAccessChain %{class}.t %v %open"
        )
    };
    let block = "%t = OpTypeStruct %u32; OpDecorate %t Block; OpMemberDecorate %t 0 Offset 0";
    check(
        VULKAN,
        &format!("{block}; {}", indexed("Uniform")),
        "warns VUID-StandaloneSpirv-UniformBufferArrayDynamicIndexing-10127: OpNop
         valid: OpCapability UniformBufferArrayDynamicIndexing",
    );
    check(
        VULKAN,
        &format!("{block}; {}", indexed("StorageBuffer")),
        "warns VUID-StandaloneSpirv-StorageBufferArrayDynamicIndexing-10129: OpNop",
    );
    for (vuid, image) in [
        ("VUID-StandaloneSpirv-SampledImageArrayDynamicIndexing-10128", "2D 0 0 0 1"),
        ("VUID-StandaloneSpirv-StorageImageArrayDynamicIndexing-10130", "2D 0 0 0 2"),
        ("VUID-StandaloneSpirv-InputAttachmentArrayDynamicIndexing-10131", "SubpassData 0 0 0 2"),
        ("VUID-StandaloneSpirv-UniformTexelBufferArrayDynamicIndexing-10132", "Buffer 0 0 0 1"),
        ("VUID-StandaloneSpirv-StorageTexelBufferArrayDynamicIndexing-10133", "Buffer 0 0 0 2"),
    ] {
        let common =
            format!("%t = OpTypeImage %f32 {image} Unknown; {}", indexed("UniformConstant"));
        check(
            VULKAN,
            &common,
            &format!("warns {vuid}: OpCapability {{InputAttachment ImageBuffer}}"),
        );
    }
}

#[test]
fn a_block_has_no_part_whose_size_is_specialized() {
    check(
        VULKAN,
        &format!("{COMPUTE}; %n = OpSpecConstant %u32 2; OpDecorate %s Block; OpMemberDecorate %s 0 Offset 0"),
        "warns VUID-StandaloneSpirv-Function-04681: %t = OpTypeArray %u32 %n; OpDecorate %t ArrayStride 4
            %s = OpTypeStruct %t; %v = OpVariable %PushConstant.s PushConstant
         VUID-StandaloneSpirv-Function-12294: OpCapability LongVectorEXT; %t = OpTypeVectorIdEXT %u32 %n
            %s = OpTypeStruct %t; %v = OpVariable %PushConstant.s PushConstant",
    );
}

#[test]
fn a_built_in_that_changes_is_volatile() {
    check(
        VULKAN,
        &format!(
            "{RAY_GENERATION}; OpCapability GroupNonUniform; %v = OpVariable %Input.u32 Input
             OpDecorate %v BuiltIn SubgroupSize; %r = OpLoad %u32 %v"
        ),
        "valid: OpDecorate %v Volatile
         warns VUID-StandaloneSpirv-VulkanMemoryModel-04678: OpNop
         warns VUID-StandaloneSpirv-VulkanMemoryModel-04679: OpCapability VulkanMemoryModel; OpMemoryModel Logical Vulkan",
    );
}

#[test]
fn an_address_in_a_row_major_matrix_is_only_accessed() {
    check(
        VULKAN,
        &format!(
            "{COMPUTE}; OpCapability PhysicalStorageBufferAddresses; OpMemoryModel PhysicalStorageBuffer64 GLSL450
             %s = OpTypeStruct %m2v2f32; OpDecorate %s Block; OpMemberDecorate %s 0 RowMajor
             OpMemberDecorate %s 0 {{Offset MatrixStride}} 16; %base = OpConvertUToPtr %PhysicalStorageBuffer.s %u64_0
             %p = OpAccessChain %PhysicalStorageBuffer.f32 %base %u32_0 %u32_1 %u32_1"
        ),
        "valid: %r = OpLoad %f32 %p Aligned 4
         warns VUID-StandaloneSpirv-PhysicalStorageBuffer64-04709: %r = OpConvertPtrToU %u64 %p",
    );
}

#[test]
fn a_tile_image_is_an_image_at_a_location() {
    check(
        VULKAN,
        &format!("{FRAGMENT}; OpCapability TileImageColorReadAccessEXT; %t = OpTypeImage %f32 TileImageDataEXT 0 0 0 2 Unknown"),
        "valid: %v = OpVariable %TileImageEXT.t TileImageEXT; OpDecorate %v Location 0
         VUID-StandaloneSpirv-TileImageEXT-08723: %v = OpVariable %TileImageEXT.t TileImageEXT
         VUID-StandaloneSpirv-None-08724: %s = OpTypeSampler; %v = OpVariable %TileImageEXT.s TileImageEXT; OpDecorate %v Location 0",
    );
}

#[test]
fn views_are_few_and_picked_by_constants() {
    check(
        VULKAN,
        &format!(r#"OpEntryPoint Vertex %main "main"; OpCapability PerViewAttributesNV; {OPEN_INDEX}"#),
        "warns VUID-ViewportMaskPerViewNV-ViewportMaskPerViewNV-04415: %v = OpVariable %Output.a33u32 Output
            OpDecorate %v BuiltIn ViewportMaskPerViewNV
         warns VUID-ViewportMaskPerViewNV-ViewportMaskPerViewNV-04417: %v = OpVariable %Output.a2u32 Output
            OpDecorate %v BuiltIn ViewportMaskPerViewNV; %p = OpAccessChain %Output.u32 %v %open
         warns VUID-PositionPerViewNV-PositionPerViewNV-04326: %v = OpVariable %Output.a2v4f32 Output
            OpDecorate %v BuiltIn PositionPerViewNV; %p = OpAccessChain %Output.v4f32 %v %open",
    );
}

#[test]
fn primitive_indices_list_the_vertices_of_every_primitive() {
    check(
        VULKAN,
        r#"OpCapability MeshShadingNV; OpEntryPoint MeshNV %main "main"; OpExecutionMode %main LocalSize 1 1 1
           OpExecutionMode %main {OutputVertices OutputPrimitivesNV} 2
           %v = OpVariable %Output.a5u32 Output; OpDecorate %v BuiltIn PrimitiveIndicesNV"#,
        "warns VUID-PrimitiveIndicesNV-OutputPoints-04342: OpExecutionMode %main OutputPoints
         warns VUID-PrimitiveIndicesNV-OutputLinesNV-04343: OpExecutionMode %main OutputLinesNV
         warns VUID-PrimitiveIndicesNV-OutputTrianglesNV-04344: OpExecutionMode %main OutputTrianglesNV",
    );
}
