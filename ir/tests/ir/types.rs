//! Types and their layout.

use spv2ir_ir::{Array, Environment, Module, Space, Type, TypeError, TypeKind, Types};

use crate::parse;

/// The module of these declarations, and the types of its variables.
fn declare<const N: usize>(declarations: &str, types: [&str; N]) -> (Module, [Type; N]) {
    let variables: String = (0..N).map(|n| format!("\nvar @{n}: global {}", types[n])).collect();
    let module = parse(&format!("{declarations}{variables}"));
    let types: Vec<Type> = module.variables().filter_map(|(_, def)| def.ty()).collect();
    (module, types.try_into().unwrap())
}

fn leaves(module: &Module, ty: Type) -> String {
    let mut found = Vec::new();
    module.types.for_each_leaf(ty, 0, &mut |leaf, at| {
        found.push(format!("{} at {at}", module.display_type(leaf)))
    });
    found.join(", ")
}

#[test]
fn an_undeclared_layout_is_that_of_opencl_c() {
    let (module, [ty]) = declare("struct $S { a: u8, b: f32x3, c: [2 x s16] }", ["$S"]);
    assert_eq!(leaves(&module, ty), "u8 at 0, f32x3 at 16, s16 at 32, s16 at 34");
    assert_eq!((module.types.size(ty), module.types.align(ty)), (48, 16));
}

#[test]
fn a_packed_struct_has_no_padding() {
    let (module, [ty]) = declare("struct $S packed { a: u8, b: f64 }", ["$S"]);
    assert_eq!(leaves(&module, ty), "u8 at 0, f64 at 1");
    assert_eq!((module.types.size(ty), module.types.align(ty)), (9, 1));
}

#[test]
fn declared_offsets_and_strides_are_kept() {
    let (module, [ty]) = declare(
        "struct $S { a: [2 x f32 stride=16] offset=16, b: f32x3 offset=0, c: f32 offset=12 }",
        ["$S"],
    );
    assert_eq!(leaves(&module, ty), "f32 at 16, f32 at 32, f32x3 at 0, f32 at 12");
    assert_eq!(module.types.size(ty), 48);
}

#[test]
fn the_columns_of_a_row_major_matrix_are_strided() {
    let (module, [ty]) = declare("", ["matrix<2 x f32x3 stride=16 row_major>"]);
    assert_eq!(leaves(&module, ty), "strided<f32x3 stride=16> at 0, strided<f32x3 stride=16> at 4");
    assert_eq!(module.types.size(ty), 48);
    let column = module.types.element(ty).unwrap();
    assert_eq!(module.types.value_type(column), Some(Type::F32.with_count(3)));
}

#[test]
fn a_pointer_is_as_wide_as_the_environment_says() {
    for (header, bytes) in [("module kernel32", 4), ("module kernel64", 8), ("module shader", 8)] {
        let (module, [ty]) = declare(header, ["ptr<global ptr<workgroup f32>>"]);
        assert_eq!(module.types.size(ty), bytes);
        assert_eq!(module.types.pointee(ty).and_then(Type::space), Some(Space::Workgroup));
    }
}

#[test]
fn shape_ignores_layout_and_signs_but_not_lengths() {
    let (module, [a, b, c, again]) =
        declare("", ["[2 x u32]", "[2 x s32 stride=16]", "[3 x u32]", "[2 x u32]"]);
    assert!(a != b && module.types.same_shape(a, b));
    assert!(!module.types.same_shape(a, c));
    assert_eq!(a, again);
}

#[test]
fn a_stride_that_is_too_short_for_an_implied_layout_gives_way() {
    let arrays = ["[3 x $Point stride=24]", "[3 x f32x3 stride=12]"];
    let (module, types) = declare("struct $Point {\na: f32x3\nb: f32x3\n}", arrays);
    assert_eq!(types.map(|ty| module.types.stride(ty)), [32, 12]);
}

#[test]
fn only_small_aggregates_split() {
    let (module, types) = declare("", ["[8 x matrix<4 x f32x4>]", "[33 x f32]", "[f32]"]);
    assert_eq!(types.map(|ty| module.types.split_count(ty)), [Some(32), None, None]);
}

#[test]
fn a_large_parameter_or_result_is_passed_by_pointer() {
    let module = parse("fn @f(a: [2 x u32], b: [33 x f32]) -> [40 x f32] import=\"f\"");
    let split = module.functions().next().unwrap().1.split();
    let params: Vec<String> =
        split.params().iter().map(|&ty| module.display_type(ty).to_string()).collect();
    assert_eq!(params, ["i32", "i32", "ptr<function [33 x f32]>", "ptr<function [40 x f32]>"]);
    assert!(split.results().is_empty());
}

#[test]
fn types_past_the_limits_are_refused() {
    let mut types = Module::new(Environment::Shader).types;
    let mut array =
        |element, length| types.intern(TypeKind::Array(Array::new(element, Some(length), None)));
    let deepest = (0..Types::MAX_DEPTH).try_fold(Type::F32, |ty, _| array(ty, 1)).unwrap();
    assert_eq!(array(deepest, 1), Err(TypeError::TooDeep));
    let four_gib = array(Type::F32, 1 << 30).unwrap();
    assert_eq!(array(four_gib, 2), Err(TypeError::TooLarge));
}
