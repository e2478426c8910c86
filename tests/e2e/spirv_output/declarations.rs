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
fn an_extension_is_declared_only_before_the_version_that_has_it() {
    let plain = assembly(&compute("", ""));
    assert!(
        plain.contains("; Version: 1.0") && plain.contains("SPV_KHR_storage_buffer_storage_class")
    );
    let voting = assembly(&compute("", "%first: bool = subgroup_elect"));
    assert!(voting.contains("; Version: 1.3") && !voting.contains("OpExtension"), "{voting}");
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
