//! What is reported of shaders.

use serde_json::{Value, json};
use spv2ir::backends::reflect::{
    Access, BaseType, DescriptorKind, Error, InterfaceVariable, Literal, Reflection,
};
use spv2ir::ir::BuiltIn;
use spv2ir::passes::analysis::Uses;

use super::{SAMPLE, reflect};
use crate::sandbox::Sandbox;

#[test]
fn descriptors_have_kinds_counts_access_and_uses() {
    use DescriptorKind::*;
    let reflection = reflect(SAMPLE);
    let found: Vec<_> = (reflection.entry_points[0].descriptors.iter())
        .map(|it| (it.name.as_str(), it.kind, it.count, it.size, it.access, it.used, it.uses))
        .collect();
    let unused = Uses::empty();
    let expected = [
        ("counts", StorageBuffer, Some(4), Some(4), Access::Read, true, Uses::READ),
        ("scene", UniformBuffer, Some(1), Some(144), Access::Read, false, unused),
        ("pictures", CombinedImageSampler, None, None, Access::Read, false, unused),
        ("target", StorageTexelBuffer, Some(1), None, Access::Write, false, unused),
    ];
    assert_eq!(found, expected);
}

#[test]
fn blocks_have_offsets_and_strides() {
    let reflection = reflect(SAMPLE);
    let named = |name| reflection.structs.iter().find(|it| it.name == name).unwrap();
    let [view, lights] = &named("Scene").members[..] else { panic!() };
    assert!(matches!(
        view.ty.base,
        BaseType::Matrix { columns: 4, rows: 3, stride: 16, row_major: true, .. }
    ));
    let array: Vec<_> = lights.ty.array.iter().map(|it| (it.length, it.stride)).collect();
    assert_eq!((lights.offset, lights.size), (48, 96));
    assert_eq!(array, [(Some(2), Some(48)), (Some(3), Some(16))]);
    assert_eq!(named("Light").members[0].size, 12);
    let push = &reflection.entry_points[0].push_constants[0];
    assert_eq!((push.offset, push.size, push.used), (16, 32, true));
}

#[test]
fn a_buffer_reference_has_the_pointee_that_the_code_gives_it() {
    let reflection = reflect(
        "struct $Node block { next: ptr<global> offset=0 }
        struct $Push block { heads: [2 x ptr<global> stride=8] offset=0 }
        var @push: push_constant $Push
        entry vertex \"main\" @main
        fn @main() {
          %heads = member @push index=0
          %at = index %heads, i32 1
          %address = load %at
          %head: ptr<global $Node> = cast %address
          %link = member %head index=0
          %loaded = load %link
          %next: ptr<global $Node> = cast %loaded
          return
        }",
    );
    let data = serde_json::to_value(reflection).unwrap();
    assert_eq!(data["structs"][1]["name"], "Node");
    for holder in 0..2 {
        let pointee = &data["structs"][holder]["members"][0]["type"]["pointee"];
        assert_eq!(pointee, &json!({"kind": "struct", "index": 1}));
    }
}

#[test]
fn a_float_has_no_more_digits_than_it_needs() {
    assert_eq!(reflect("spec 0 x: f32 = 0.1").spec_constants[0].value, Literal::Float(0.1));
}

#[test]
fn each_member_of_an_interface_block_has_its_locations() {
    let place = |it: &InterfaceVariable| (it.location, it.locations, it.component, it.used);
    let inputs = &reflect(SAMPLE).entry_points[0].inputs;
    let places: Vec<_> = inputs.iter().map(place).collect();
    let (basis, wide, index) =
        ((Some(2), 3, 0, false), (Some(5), 2, 0, false), (Some(9), 1, 2, true));
    assert_eq!(places, [basis, wide, index, (None, 0, 0, false)]);
    assert_eq!(inputs[1].member.as_deref(), Some("wide"));
    assert_eq!(inputs[3].builtin, Some(BuiltIn::FragCoord));
}

#[test]
fn an_array_of_vertices_takes_no_locations() {
    let text = "var @normal: input [3 x [2 x f32x3]] location=1
        entry geometry \"main\" @main (@normal)
        fn @main() { return }";
    let normal = &reflect(text).entry_points[0].inputs[0];
    assert_eq!((normal.arrayed, normal.locations, normal.ty.array.len()), (true, 2, 1));
}

#[test]
fn an_entry_point_lacks_what_only_another_uses() {
    let reflection = reflect(
        "var @a: resource sampler set=0 binding=0
        var @spare: resource sampler set=0 binding=1
        entry vertex \"v\" @v
        entry fragment \"f\" @f
        fn @v() { return }
        fn @f() {\n %0 = load @a\n return }",
    );
    let names = |entry: usize| -> Vec<&str> {
        reflection.entry_points[entry].descriptors.iter().map(|it| it.name.as_str()).collect()
    };
    assert_eq!((names(0), names(1)), (vec!["spare"], vec!["a", "spare"]));
}

#[test]
fn specialization_constants_keep_their_types() {
    use Literal::*;
    let constants = reflect(SAMPLE).spec_constants;
    let found: Vec<_> = constants.iter().map(|it| (it.id, it.size, it.default, it.value)).collect();
    let most = Integer(u64::MAX.into());
    let expected = [
        (1, 4, Integer(4), Integer(-8)),
        (2, 4, Bool(true), Bool(true)),
        (3, 8, most, most),
        (4, 2, Float(f64::INFINITY), Float(0.5)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn sizes_follow_specialization() {
    let source = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpDecorate %n SpecId 7
        OpDecorate %size BuiltIn WorkgroupSize
        OpDecorate %array ArrayStride 16
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %uvec3 = OpTypeVector %uint 3
        %one = OpConstant %uint 1
        %n = OpSpecConstant %uint 2
        %size = OpSpecConstantComposite %uvec3 %n %one %one
        %array = OpTypeArray %uint %n
        %Block = OpTypeStruct %array
        %pointer = OpTypePointer Uniform %Block
        %data = OpVariable %pointer Uniform
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %start = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let run = Sandbox::new().with("a.spvasm", source).run("--emit json --spec 7=5 a.spvasm");
    let data: Value = serde_json::from_str(&run.success()).unwrap();
    assert_eq!(data["entry_points"][0]["workgroup_size"], json!([5, 1, 1]));
    assert_eq!(data["entry_points"][0]["descriptors"][0]["size"], 80);
    let constant = &data["spec_constants"][0];
    assert_eq!((&constant["default"], &constant["value"]), (&json!(2), &json!(5)));
}

#[test]
fn a_quadratic_reflection_is_refused() {
    let variable = format!("var @s \"{}\": resource sampler\n", "s".repeat(1 << 16));
    let entries: String = (0..4096).map(|it| format!("entry vertex \"e{it}\" @main\n")).collect();
    let module = (variable + &entries + "fn @main() { return }").parse().unwrap();
    assert_eq!(Reflection::of(&module), Err(Error::TooLarge));
}

#[test]
fn weights_and_blocks_to_match_have_kinds_of_their_own() {
    for (flag, kind) in [
        ("weight_texture", DescriptorKind::SampleWeightImage),
        ("block_match_texture", DescriptorKind::BlockMatchImage),
    ] {
        let text = SAMPLE.replace("sampled_image<", "image<");
        let reflection =
            reflect(&text.replace("set=1 binding=0", &format!("set=1 binding=0 {flag}")));
        assert_eq!(reflection.entry_points[0].descriptors[2].kind, kind);
    }
}

#[test]
fn an_array_of_blocks_has_the_flags_that_its_members_share() {
    use spv2ir::ir::QualifierFlags as Flags;
    for (ty, locations) in [("[4 x $Edge]", 8), ("[2 x [3 x $Edge]]", 12)] {
        let reflection = reflect(&format!(
            r#"struct $Edge block {{
              plane: f32x4 patch
              id: u32 patch flat
            }}
            var @edges: input {ty} location=1
            entry tess_eval "main" @main (@edges)
            fn @main() {{ return }}"#
        ));
        let edges = &reflection.entry_points[0].inputs[0];
        assert_eq!((edges.flags, edges.arrayed, edges.locations), (Flags::PATCH, false, locations));
        let own: Vec<_> = reflection.structs[0].members.iter().map(|it| it.flags).collect();
        assert_eq!(own, [Flags::PATCH, Flags::PATCH | Flags::FLAT]);
    }
}
