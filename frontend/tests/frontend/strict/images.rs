use super::{COMPUTE, FRAGMENT, VULKAN, check};

/// The case declares `%t`, of which this loads `%i`.
const IMAGE: &str = "OpDecorate %v {DescriptorSet Binding} 0; %i = OpLoad %t %v
    %uv = OpConstantNull %v2f32; %xy = OpConstantNull %v2i32";

/// Checks cases that start by declaring the type of an image or a sampled image.
#[track_caller]
fn check_uses(flags: &str, stage: &str, types: &str, cases: &str) {
    let variable = "%v = OpVariable %UniformConstant.t UniformConstant";
    check(flags, &format!("{stage}; {types}; {variable}; {IMAGE}"), cases);
}

const SAMPLED: &str =
    "%image = OpTypeImage %f32 2D 0 0 0 1 Unknown; %t = OpTypeSampledImage %image";

#[test]
fn an_image_type_is_consistent() {
    check(
        "",
        "OpCapability {InputAttachment TileImageColorReadAccessEXT}",
        "StorageImageMultisample: %t = OpTypeImage %f32 2D 0 0 1 2 Unknown
         Sampled must be 2: %t = OpTypeImage %f32 SubpassData 0 0 0 0 Unknown
         format must be Unknown: %t = OpTypeImage %f32 SubpassData 0 0 0 2 R32f
         a tile image needs: %t = OpTypeImage %f32 TileImageDataEXT 1 0 0 2 Unknown
         cannot be sampled: %t = OpTypeImage %f32 2D 0 0 0 2 Unknown; %s = OpTypeSampledImage %t",
    );
}

#[test]
fn an_image_type_is_one_that_vulkan_has() {
    check(
        VULKAN,
        COMPUTE,
        "valid: %t = OpTypeImage %i32 2D 0 0 0 2 R32ui
         VUID-StandaloneSpirv-OpTypeImage-04656: %t = OpTypeImage %f16 2D 0 0 0 1 Unknown
         VUID-StandaloneSpirv-OpTypeImage-04657: %t = OpTypeImage %f32 2D 0 0 0 0 Unknown
         VUID-StandaloneSpirv-Image-04965: %t = OpTypeImage %f32 2D 0 0 0 2 R32ui
         VUID-StandaloneSpirv-OpTypeImage-09638: OpCapability SampledRect; %t = OpTypeImage %f32 Rect 0 0 0 1 Unknown
         VUID-StandaloneSpirv-OpTypeImage-06214: OpCapability InputAttachment; %t = OpTypeImage %f32 SubpassData 0 1 0 2 Unknown
         VUID-StandaloneSpirv-OpTypeSampledImage-06671: %t = OpTypeImage %f32 2D 0 0 0 2 Unknown; %s = OpTypeSampledImage %t",
    );
}

#[test]
fn an_image_operand_suits_its_instruction() {
    check_uses(
        "",
        &format!("{FRAGMENT}; OpCapability {{MinLod ImageGatherExtended}}"),
        SAMPLED,
        "valid: %r = OpImageSampleExplicitLod %v4f32 %i %uv Grad|ConstOffset|MinLod %uv %uv %xy %f32_0
         Bias needs an implicit: %r = OpImageGather %v4f32 %i %uv %u32_0 Bias %f32_0
         Lod needs an explicit: %r = OpImageGather %v4f32 %i %uv %u32_0 Lod %f32_0
         valid: OpCapability ImageGatherBiasLodAMD; %r = OpImageGather %v4f32 %i %uv %u32_0 Lod %f32_0
         MinLod needs: %r = OpImageSampleExplicitLod %v4f32 %i %uv Lod|MinLod %f32_0 %f32_0
         MinLod must have 32-bit: %r = OpImageSampleExplicitLod %v4f32 %i %uv Grad|MinLod %uv %uv %f16_0
         reference must have 32 bits: %r = OpImageSampleDrefImplicitLod %f32 %i %uv %f16_0
         component must have 32 bits: %r = OpImageGather %v4f32 %i %uv %u16_0
         only one kind of offset: %four = OpConstantNull %a4v2i32
            %r = OpImageGather %v4f32 %i %uv %u32_0 ConstOffset|ConstOffsets %xy %four",
    );
    check_uses(
        "",
        COMPUTE,
        "%t = OpTypeImage %u32 2D 0 0 0 0 R32ui",
        "Sampled must be 1: %r = OpImageFetch %v4u32 %i %xy
         sampled type: %r = OpImageRead %v4i32 %i %xy
         coordinate must have 32-bit: %r = OpImageRead %v4u32 %i %v2u16_0_0
         must have 32-bit: %p = OpImageTexelPointer %Image.u32 %v %v2u16_0_0 %u32_0
         the constant 0: %p = OpImageTexelPointer %Image.u32 %v %xy %u32_1
         needs NonPrivateTexel: OpCapability VulkanMemoryModel; OpMemoryModel Logical Vulkan
            %r = OpImageRead %v4u32 %i %xy MakeTexelVisible %u32_2",
    );
    check_uses(
        "",
        &format!("{COMPUTE}; OpCapability StorageImageMultisample"),
        "%t = OpTypeImage %f32 2D 0 1 1 2 R32f",
        "ImageMSArray: %r = OpImageRead %v4f32 %i %v3i32_0_0_0 Sample %u32_0",
    );
}

#[test]
fn a_sampled_image_is_used_in_the_block_that_makes_it() {
    check_uses(
        "",
        &format!("{FRAGMENT}; OpCapability ImageQuery"),
        "%t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %both = OpTypeSampledImage %t; %s = OpTypeSampler; %sampler = OpUndef %s",
        "valid: %made = OpSampledImage %both %i %sampler; %r = OpImageSampleImplicitLod %v4f32 %made %uv
         in the same block: %made = OpSampledImage %both %i %sampler; OpBranch %next; %next = OpLabel
            %r = OpImageSampleImplicitLod %v4f32 %made %uv
         cannot take the result: %made = OpSampledImage %both %i %sampler; OpBranch %next; %next = OpLabel
            %r = OpPhi %both %made %entry
         needs OpImageQuerySizeLod: %r = OpImageQuerySize %v2u32 %i",
    );
}

#[test]
fn vulkan_limits_sampling() {
    let offset =
        "OpCapability ImageGatherExtended; %r = OpImageSampleImplicitLod %v4f32 %i %uv Offset %xy";
    check_uses(
        &format!("{VULKAN} --allow-offset-texture-operand"),
        FRAGMENT,
        SAMPLED,
        &format!("valid: {offset}"),
    );
    check_uses(
        VULKAN,
        FRAGMENT,
        SAMPLED,
        &format!(
            "VUID-RuntimeSpirv-Offset-10213: {offset}
             VUID-StandaloneSpirv-OpImageGather-04664: %c = OpCopyObject %u32 %u32_0; %r = OpImageGather %v4f32 %i %uv %c"
        ),
    );
    check_uses(
        VULKAN,
        FRAGMENT,
        &SAMPLED.replace("2D", "3D"),
        "VUID-StandaloneSpirv-OpImage-04777: %r = OpImageSampleDrefImplicitLod %f32 %i %v3f32_0_0_0 %f32_0",
    );
}

#[test]
fn vulkan_limits_storage_images() {
    check_uses(
        VULKAN,
        COMPUTE,
        "%t = OpTypeImage %u32 2D 0 0 0 2 Rgba32i",
        "valid: %r = OpImageRead %v4u32 %i %xy SignExtend
         VUID-StandaloneSpirv-Image-04965: %r = OpImageRead %v4u32 %i %xy
         VUID-StandaloneSpirv-Result-04780: %r = OpImageRead %v2u32 %i %xy SignExtend
         VUID-StandaloneSpirv-Offset-04865: %r = OpImageFetch %v4u32 %i %xy ConstOffset|SignExtend %xy
         VUID-StandaloneSpirv-OpImageQuerySizeLod-04659: OpCapability ImageQuery; %r = OpImageQueryLevels %u32 %i
         VUID-StandaloneSpirv-OpImageTexelPointer-04658: %p = OpImageTexelPointer %Image.u32 %v %xy %u32_0
         VUID-StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416: OpCapability {DescriptorHeapEXT UntypedPointersKHR}
            %p = OpUntypedImageTexelPointerEXT %Image.untyped %t %v %xy %u32_0",
    );
    check_uses(
        VULKAN,
        COMPUTE,
        "%t = OpTypeImage %f32 2D 0 0 0 2 Unknown",
        "StorageImageReadWithoutFormat: %r = OpImageRead %v4f32 %i %xy
         StorageImageWriteWithoutFormat: OpImageWrite %i %xy %v4f32_0_0_0_0",
    );
}

#[test]
fn an_input_attachment_is_read_where_the_fragment_is() {
    let attachment = "OpCapability InputAttachment; OpDecorate %v InputAttachmentIndex 0
        %t = OpTypeImage %f32 SubpassData 0 0 0 2 Unknown";
    check_uses(
        VULKAN,
        FRAGMENT,
        attachment,
        "valid: %r = OpImageRead %v4f32 %i %xy
         VUID-StandaloneSpirv-SubpassData-04660: %r = OpImageRead %v4f32 %i %v2i32_0_1",
    );
    check_uses(
        "",
        COMPUTE,
        attachment,
        "cannot be read in the compute stage: %r = OpImageRead %v4f32 %i %xy",
    );
}
