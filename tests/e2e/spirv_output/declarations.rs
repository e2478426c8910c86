//! The interface, the header and what is refused.

use spv2ir::backends::spirv::{Error, emit};
use spv2ir::ir::{Environment, Module};

use super::{assembly, compute, parse, written_back};

const FRAGMENT: &str = r#"file 0 "shade.frag"
var @textures: resource [sampled_image<d2 s32 sampled>] set=1 binding=2
var @which: input s32 location=3 component=1 flat
var @texel: output s32x4 location=0 relaxed
entry fragment "shade" @main (@which, @texel) early_fragment_tests
fn @main() {
  %which: i32 = load @which at 0:7:2
  %0: ptr<resource sampled_image<d2 s32 sampled>> = index @textures, %which non_uniform
  %1: sampled_image<d2 s32 sampled> = load %0 non_uniform
  %2: i32x4 = tex_sample %1, f32x2 0.5, bias: f32 1.0, offset: i32x2 (1, -1) non_uniform relaxed
  store @texel, %2
  return
}"#;

#[test]
fn a_fragment_shader_keeps_its_interface_qualifiers_names_and_lines() {
    insta::assert_snapshot!(assembly(&parse(FRAGMENT)));
}

#[test]
fn another_stage_does_not_share_the_built_in_workgroup_size() {
    let text = r#"OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" OpEntryPoint Vertex %vertex "vertex" %out
        OpExecutionModeId %main LocalSizeId %n %one %one
        OpDecorate %n SpecId 0 OpDecorate %out Location 0
        %void = OpTypeVoid %fn = OpTypeFunction %void %u32 = OpTypeInt 32 0 %vec = OpTypeVector %u32 3
        %n = OpSpecConstant %u32 8 %one = OpConstant %u32 1
        %size = OpSpecConstantComposite %vec %n %one %one
        %to_vec = OpTypePointer Output %vec %out = OpVariable %to_vec Output
        %main = OpFunction %void None %fn %a = OpLabel OpReturn OpFunctionEnd
        %vertex = OpFunction %void None %fn %b = OpLabel OpStore %out %size OpReturn OpFunctionEnd"#;
    let options = spv2ir::Options::default().open_spec_constants(true);
    let words = spv2ir::assemble(text).unwrap();
    let written = assembly(&spv2ir::translate(words.words(), &options).unwrap().module);
    let built_in = written.lines().find(|line| line.ends_with("BuiltIn WorkgroupSize")).unwrap();
    let id = built_in.split_whitespace().nth(1).unwrap();
    // It is decorated and defined, and no more.
    assert_eq!(written.split_whitespace().filter(|&word| word == id).count(), 2, "{written}");
}

#[test]
fn an_extension_is_declared_only_before_the_version_that_has_it() {
    let plain = assembly(&compute("", ""));
    assert!(
        plain.contains("; Version: 1.0") && plain.contains("SPV_KHR_storage_buffer_storage_class")
    );
    let voting = assembly(&compute("", "%first: bool = subgroup_elect"));
    assert!(voting.contains("; Version: 1.3") && !voting.contains("OpExtension"), "{voting}");
}

#[test]
fn of_two_extensions_the_one_that_drivers_have_had_for_longer_is_declared() {
    let text = r#"OpCapability Shader OpCapability RayQueryKHR OpCapability RayTracingOpacityMicromapKHR
        OpExtension "SPV_KHR_ray_query" OpExtension "SPV_KHR_opacity_micromap"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %scene OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %scene DescriptorSet 0 OpDecorate %scene Binding 0
        %void = OpTypeVoid %fn = OpTypeFunction %void %u32 = OpTypeInt 32 0 %f32 = OpTypeFloat 32
        %vec = OpTypeVector %f32 3 %query = OpTypeRayQueryKHR %tree = OpTypeAccelerationStructureKHR
        %to_query = OpTypePointer Function %query %to_tree = OpTypePointer UniformConstant %tree
        %scene = OpVariable %to_tree UniformConstant
        %two_state = OpConstant %u32 1024 %t = OpConstant %f32 1 %v = OpConstantNull %vec
        %main = OpFunction %void None %fn %start = OpLabel %q = OpVariable %to_query Function
        %loaded = OpLoad %tree %scene
        OpRayQueryInitializeKHR %q %loaded %two_state %two_state %v %t %v %t
        OpReturn OpFunctionEnd"#;
    let words = spv2ir::assemble(text).unwrap();
    let mut module = spv2ir::translate(words.words(), &Default::default()).unwrap().module;
    module.features = Default::default();
    let written = assembly(&module);
    assert!(written.contains("SPV_EXT_opacity_micromap"), "{written}");
    assert!(!written.contains("SPV_KHR_opacity_micromap"), "{written}");
}

#[test]
fn the_interface_lists_buffers_from_version_1_4_on() {
    let entry = |body| {
        assembly(&compute("", body))
            .lines()
            .find(|line| line.contains("OpEntryPoint"))
            .unwrap()
            .matches('%')
            .count()
    };
    assert_eq!((entry(""), entry("%same: bool = ptr_eq %own, %own")), (2, 3));
}

#[test]
fn a_library_keeps_the_signatures_that_it_declared() {
    let library = parse(
        r#"struct $Ray {
          origin: f32x3
          depth: s32
        }
        fn @trace(ray: $Ray as (%origin, %depth), table: [40 x f32] as (%table)) -> [40 x f32] as (%out) export="trace" {
          %0: f32x3, %1: i32 = call @bend(%origin, %depth)
          copy %out, %table
          return
        }
        fn @bend(ray: $Ray) -> $Ray import="bend""#,
    );
    let text = written_back(&library).to_string();
    let signatures: Vec<_> = text.lines().filter(|line| line.starts_with("fn ")).collect();
    insta::assert_snapshot!(signatures.join("\n"), @r#"
    fn @bend(ray: $Ray) -> $Ray import="bend"
    fn @trace(ray: $Ray as (%0, %1), table: [40 x f32] as (%table)) -> [40 x f32] as (%2) export="trace" {
    "#);
}

#[test]
fn kernels_and_intrinsics_are_refused_by_name() {
    assert_eq!(emit(&Module::new(Environment::Kernel64)), Err(Error::Kernel));
    let module =
        parse("intrinsic @sleep()\nfn @rest() export=\"rest\" {\nintrinsic @sleep()\nreturn\n}");
    assert_eq!(emit(&module), Err(Error::Unsupported("the intrinsic \"sleep\"".into())));
}

#[test]
fn a_half_float_coordinate_is_widened() {
    let text = assembly(&parse(&FRAGMENT.replace("f32x2 0.5", "f16x2 0.5")));
    assert!(text.contains("OpFConvert") && !text.contains("Float16ImageAMD"), "{text}");
}

#[test]
fn entry_points_that_share_a_function_keep_their_own_modes() {
    let module = written_back(&parse(
        r#"entry compute "one" @main workgroup_size=1x1x1
           entry compute "two" @main workgroup_size=2x1x1
           fn @main() {}"#,
    ));
    let sizes: Vec<_> = module.entry_points.iter().map(|it| it.info.workgroup_size).collect();
    assert_eq!(sizes, [Some([1, 1, 1]), Some([2, 1, 1])]);
}

#[test]
fn the_function_of_an_entry_point_is_neither_called_nor_exported() {
    for functions in
        ["fn @main() export=\"main\" {}", "fn @main() {}\nfn @f() export=\"f\" { call @main() }"]
    {
        let entry = "entry compute \"main\" @main workgroup_size=1x1x1";
        let module = written_back(&parse(&format!("{entry}\n{functions}")));
        let start = module.entry_points[0].function;
        assert!(!module.function(start).linkage.is_exported());
        assert!(module.insts().all(|inst| inst.callee() != Some(start)));
    }
}

#[test]
fn what_a_shader_cannot_say_is_refused_and_not_dropped() {
    let output = "store_output i32 0, i32 0, f32 1.0 location=0 stream=1";
    for (entry, body, what) in [
        ("compute \"main\" @main subgroup_size=8", "", "a required size or number of subgroups"),
        ("geometry \"main\" @main", output, "`store_output`"),
    ] {
        let module = parse(&format!("entry {entry}\nfn @main() {{\n{body}\n}}"));
        assert_eq!(emit(&module), Err(Error::Unsupported(what.into())));
    }
}

#[test]
fn long_repeated_constants_do_not_multiply_the_output() {
    let ty = "[60000 x i32]";
    let variables: String =
        (0..200).map(|n| format!("var @v{n}: private {ty} = {ty} repeat(i32 {n})\n")).collect();
    assert!(emit(&compute(&variables, "")).unwrap().len() < 1 << 21);
}

#[test]
fn workgroup_memory_starts_as_a_null_constant() {
    let text = assembly(&compute("var @count: workgroup u32x2 = u32x2 0", ""));
    assert!(text.contains("OpConstantNull") && !text.contains("OpConstantComposite"), "{text}");
}

#[test]
fn an_unused_weight_texture_brings_its_capability() {
    let weights =
        "var @weights: resource image<d2 f32 arrayed sampled> set=0 binding=1 weight_texture";
    let text = assembly(&super::compute(weights, ""));
    assert!(text.contains("OpCapability TextureSampleWeightedQCOM"), "{text}");
}
