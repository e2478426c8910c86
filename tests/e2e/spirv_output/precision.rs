//! Where `RelaxedPrecision` goes, and where it must not.

use super::{assembly, compute};

fn relaxed_ids(body: &str) -> usize {
    assembly(&compute("", body)).matches("RelaxedPrecision").count()
}

#[test]
fn integer_arithmetic_is_not_relaxed_as_unsigned() {
    assert_eq!(relaxed_ids("%x = fsub f32 1.0, f32 2.0 relaxed"), 1);
    assert_eq!(relaxed_ids("%x = isub i32 1, i32 2 relaxed"), 0);
}

#[test]
fn a_coordinate_does_not_take_the_precision_of_its_texel() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main" %in %texture OpExecutionMode %main OriginUpperLeft
        OpDecorate %in Location 0 OpDecorate %texture DescriptorSet 0 OpDecorate %texture Binding 0
        OpDecorate %texel RelaxedPrecision
        %void = OpTypeVoid %fn = OpTypeFunction %void %f32 = OpTypeFloat 32 %vec = OpTypeVector %f32 4
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown %sampled = OpTypeSampledImage %image
        %to_sampled = OpTypePointer UniformConstant %sampled %to_vec = OpTypePointer Input %vec
        %texture = OpVariable %to_sampled UniformConstant %in = OpVariable %to_vec Input
        %main = OpFunction %void None %fn %start = OpLabel
        %handle = OpLoad %sampled %texture %point = OpLoad %vec %in
        %texel = OpImageSampleProjImplicitLod %vec %handle %point
        OpReturn OpFunctionEnd"#;
    let words = spv2ir::assemble(text).unwrap();
    let module = spv2ir::translate(words.words(), &Default::default()).unwrap().module;
    let text = module.to_string();
    let relaxed: Vec<_> = text.lines().filter(|line| line.contains("relaxed")).collect();
    assert!(matches!(relaxed[..], [sample] if sample.contains("tex_sample")), "{text}");
}
