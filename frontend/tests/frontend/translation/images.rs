//! Sampling, fetching, reading, writing and querying images.

cases! {
    sampling: "
        OpCapability {MinLod ImageGatherExtended}
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %sampler = OpTypeSampler
        %texture = OpTypeSampledImage %image
        %picture = OpFunctionParameter %image
        %filter = OpFunctionParameter %sampler
        %{uv dx dy} = OpFunctionParameter %v2f32
        %offset = OpFunctionParameter %v2i32
        %{bias lod least reference} = OpFunctionParameter %f32
        %t = OpSampledImage %texture %picture %filter
        %plain = OpImageSampleImplicitLod %v4f32 %t %uv
        %biased = OpImageSampleImplicitLod %v4f32 %t %uv Bias|ConstOffset|MinLod %bias %v2i32_-1_2 %least
        %level = OpImageSampleExplicitLod %v4f32 %t %uv Lod|Nontemporal %lod
        %gradient = OpImageSampleExplicitLod %v4f32 %t %uv Grad|Offset|MinLod %dx %dy %offset %least
        %compared = OpImageSampleDrefImplicitLod %f32 %t %uv %reference Bias %bias
        %compared_level = OpImageSampleDrefExplicitLod %f32 %t %uv %reference Lod %lod"

    projection_and_long_coordinates: "
        %image = OpTypeImage %f32 2D 1 0 0 1 Unknown
        %texture = OpTypeSampledImage %image
        %t = OpFunctionParameter %texture
        %uvq_ = OpFunctionParameter %v4f32
        %{lod reference} = OpFunctionParameter %f32
        %cut = OpImageSampleImplicitLod %v4f32 %t %uvq_
        %plain = OpImageSampleProjImplicitLod %v4f32 %t %uvq_
        %level = OpImageSampleProjExplicitLod %v4f32 %t %uvq_ Lod %lod
        %compared = OpImageSampleProjDrefImplicitLod %f32 %t %uvq_ %reference
        %compared_level = OpImageSampleProjDrefExplicitLod %f32 %t %uvq_ %reference Lod %lod"

    filters_and_block_matching: "
        OpCapability Texture{SampleWeighted BoxFilter BlockMatch}QCOM
        OpDecorate %weights WeightTextureQCOM
        OpDecorate %{target second} BlockMatchTextureQCOM
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %layers = OpTypeImage %f32 2D 0 1 0 1 Unknown
        %sampler = OpTypeSampler
        %texture = OpTypeSampledImage %image
        %kernel = OpTypeSampledImage %layers
        %weights = OpVariable %UniformConstant.layers UniformConstant
        %target = OpVariable %UniformConstant.texture UniformConstant
        %references = OpVariable %UniformConstant.a2texture UniformConstant
        %t = OpFunctionParameter %texture
        %filter = OpFunctionParameter %sampler
        %uv = OpFunctionParameter %v2f32
        %xy = OpFunctionParameter %v2u32
        %w = OpLoad %layers %weights
        %k = OpSampledImage %kernel %w %filter
        %weighted = OpImageSampleWeightedQCOM %v4f32 %t %uv %k
        %boxed = OpImageBoxFilterQCOM %v4f32 %t %uv %v2f32_3_2
        %a = OpLoad %texture %target
        %second = OpAccessChain %UniformConstant.texture %references %u32_1
        %b = OpLoad %texture %second
        %absolute = OpImageBlockMatchSADQCOM %v4f32 %a %xy %b %v2u32_1_2 %v2u32_4_4
        %squared = OpImageBlockMatchSSDQCOM %v4f32 %a %xy %b %v2u32_1_2 %v2u32_8_8"

    gathering: "
        OpCapability {ImageGatherExtended ImageGatherBiasLodAMD}
        %image = OpTypeImage %f32 2D 0 1 0 1 Unknown
        %texture = OpTypeSampledImage %image
        %corners = OpConstantComposite %a4v2i32 %v2i32_0_1 %v2i32_2_3 %v2i32_4_5 %v2i32_6_7
        %t = OpFunctionParameter %texture
        %uvw = OpFunctionParameter %v3f32
        %offsets = OpFunctionParameter %a4v2i32
        %blue = OpImageGather %v4f32 %t %uvw %u32_2 ConstOffsets %corners
        %moved = OpImageGather %v4f32 %t %uvw %u32_0 Offsets %offsets
        %* = OpImageGather %v4f32 %t %uvw %u32_0 {Bias Lod} %f32_3
        %compared = OpImageDrefGather %v4f32 %t %uvw %f32_1 Offset %v2i32_0_1"

    fetching: "
        OpCapability {SampledBuffer FragmentMaskAMD}
        %image = OpTypeImage %i32 3D 0 0 0 1 Unknown
        %multisampled = OpTypeImage %f32 2D 0 0 1 1 Unknown
        %buffer = OpTypeImage %u32 Buffer 0 0 0 1 Unknown
        %texture = OpTypeSampledImage %image
        %t = OpFunctionParameter %texture
        %samples = OpFunctionParameter %multisampled
        %texels = OpFunctionParameter %buffer
        %volume = OpImage %image %t
        %level = OpImageFetch %v4i32 %volume %v3i32_1_2_3 Lod|ConstOffset|SignExtend %i32_4 %v3i32_5_6_7
        %sample = OpImageFetch %v4f32 %samples %v2i32_1_2 Sample %i32_3
        %texel = OpImageFetch %v4u32 %texels %i32_9 ZeroExtend
        %mask = OpFragmentMaskFetchAMD %u32 %samples %v2i32_1_2
        %fragment = OpFragmentFetchAMD %v4f32 %samples %v2i32_1_2 %mask"

    sparse: "
        OpCapability SparseResidency
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %storage = OpTypeImage %f32 2D 0 0 0 2 Rgba8
        %texture = OpTypeSampledImage %image
        %four = OpTypeStruct %u32 %v4f32
        %one = OpTypeStruct %u32 %f32
        %t = OpFunctionParameter %texture
        %picture = OpFunctionParameter %image
        %canvas = OpFunctionParameter %storage
        %uv = OpFunctionParameter %v2f32
        %plain = OpImageSparseSampleImplicitLod %four %t %uv
        %level = OpImageSparseSampleExplicitLod %four %t %uv Lod %f32_3
        %compared = OpImageSparseSampleDrefImplicitLod %one %t %uv %f32_1
        %compared_level = OpImageSparseSampleDrefExplicitLod %one %t %uv %f32_1 Lod %f32_3
        %gathered = OpImageSparseGather %four %t %uv %u32_2
        %gathered_compared = OpImageSparseDrefGather %four %t %uv %f32_1
        %fetched = OpImageSparseFetch %four %picture %v2i32_1_2
        %read = OpImageSparseRead %four %canvas %v2i32_1_2
        %code = OpCompositeExtract %u32 %read 0
        %resident = OpImageSparseTexelsResident %bool %code"

    storage_images: "
        OpCapability {VulkanMemoryModel ImageCubeArray Int64ImageEXT ImageReadWriteLodAMD}
        OpMemoryModel Logical Vulkan
        %cubes = OpTypeImage %f32 Cube 0 1 0 2 Rgba16f
        %wide = OpTypeImage %u64 2D 0 0 0 2 R64ui
        %sky = OpFunctionParameter %cubes
        %depths = OpFunctionParameter %wide
        %texel = OpImageRead %v4f32 %sky %v3i32_1_2_3 MakeTexelVisible|NonPrivateTexel|VolatileTexel %u32_5
        OpImageWrite %sky %v3i32_1_2_3 %texel MakeTexelAvailable|NonPrivateTexel %u32_2
        OpImageWrite %depths %v2i32_1_2 %u64_7 Lod %i32_3"

    qualifiers_reach_the_texels: "
        OpCapability InputAttachment
        OpDecorate %variable {Coherent Volatile NonReadable}
        %image = OpTypeImage %f32 2D 0 0 0 2 R32f
        %subpass = OpTypeImage %f32 SubpassData 0 0 1 2 Unknown
        %variable = OpVariable %UniformConstant.image UniformConstant
        %attachment = OpFunctionParameter %subpass
        %texel = OpImageRead %v4f32 %attachment %v2i32_0_0 Sample %i32_3
        %canvas = OpLoad %image %variable
        OpImageWrite %canvas %v2i32_1_2 %texel"

    queries: "
        OpCapability {ImageQuery SampledCubeArray}
        %image = OpTypeImage %f32 Cube 0 1 0 1 Unknown
        %multisampled = OpTypeImage %f32 2D 0 0 1 1 Unknown
        %texture = OpTypeSampledImage %image
        %t = OpFunctionParameter %texture
        %cubes = OpFunctionParameter %image
        %samples = OpFunctionParameter %multisampled
        %level_size = OpImageQuerySizeLod %v3i32 %cubes %i32_2
        %size = OpImageQuerySize %v2u32 %samples
        %lod = OpImageQueryLod %v2f32 %t %v3f32_1_2_3
        %levels = OpImageQueryLevels %i32 %cubes
        %count = OpImageQuerySamples %i32 %samples"

    non_uniform_descriptors: "
        OpCapability {ShaderNonUniform SampledImageArrayNonUniformIndexing}
        OpDecorate %{index cell} NonUniform
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %texture = OpTypeSampledImage %image
        %block = OpTypeStruct %u32
        %textures = OpVariable %UniformConstant.a8texture UniformConstant
        %buffers = OpVariable %StorageBuffer.a8block StorageBuffer
        %n = OpFunctionParameter %u32
        %cell = OpAccessChain %StorageBuffer.u32 %buffers %n %u32_0
        %old = OpAtomicIAdd %u32 %cell %u32_1 %u32_0 %u32_1
        %index = OpCopyObject %u32 %n
        %pointer = OpAccessChain %UniformConstant.texture %textures %index
        %t = OpLoad %texture %pointer
        %texel = OpImageSampleImplicitLod %v4f32 %t %v2f32_0_1"
}

#[test]
fn an_image_stays_coherent_through_an_aggregate() {
    let text = "
        OpDecorate %images Coherent
        %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %{pair other} = OpTypeArray %image %u32_2
        %images = OpVariable %UniformConstant.pair UniformConstant
        %blank = OpUndef %pair
        %loaded = OpLoad %pair %images
        %first = OpCompositeExtract %image %loaded 0
        %built = OpCompositeConstruct %pair %first %first
        %inserted = OpCompositeInsert %pair %first %blank 0
        %copied = OpCopyLogical %other %loaded
        %*_image = OpCompositeExtract %image %{loaded built inserted copied} 0
        %*_texel = OpImageRead %v4u32 %{loaded built inserted copied}_image %v2u32_0_0";
    let ir = super::ir(text, Default::default());
    let coherent: Vec<_> = ir.lines().filter(|line| line.contains("access=coherent")).collect();
    assert!(coherent.len() == 4 && coherent.iter().all(|line| line.contains("image_load")), "{ir}");
}
