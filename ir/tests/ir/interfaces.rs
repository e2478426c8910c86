//! Built-ins, components and locations stay in range.

use crate::{parse, refusal};

/// A module whose entry point lists `@v`.
fn listing(stage: &str, variable: &str) -> String {
    format!(
        "struct $Vertex block {{\n_: f32x4 builtin=position\n}}
        struct $Late block {{\n_: f32 location=0\n_: f32x2 location=1 component=3\n}}
        var @v: {variable}\nfn @main() {{\n}}\nentry {stage} \"main\" @main (@v)"
    )
}

#[test]
fn a_listed_variable_is_in_range() {
    let repeated = "an array may repeat built-ins only for each vertex or primitive";
    for (stage, variable, message) in [
        ("fragment", "input i32x4 builtin=frag_coord", "frag_coord must be f32x4, not i32x4"),
        ("compute", "input i64x3 builtin=workgroup_id", "must be i32x3, not i64x3"),
        ("compute", "private i32x4 builtin=workgroup_id", "must be i32x3, not i32x4"),
        ("vertex", "output [9 x f32x4] builtin=position", "must be f32x4, not [9 x f32x4]"),
        ("geometry", "input [9 x i32] builtin=invocation_id", "must be i32, not [9 x i32]"),
        ("tess_eval", "input [5 x f32] builtin=tess_level_outer", "array of 4 f32, not [5 x f32]"),
        ("vertex", "output f32 builtin=point_size component=1", "cannot have a component"),
        ("vertex", "output [2 x $Vertex]", repeated),
        ("geometry", "input [3 x [2 x $Vertex]]", repeated),
        ("vertex", "output f32x4 location=0 component=3", "passes the end of its location"),
        ("vertex", "output [2 x f64] location=0 component=3", "passes the end of its location"),
        ("vertex", "output $Late", "f32x2 from component 3 passes the end of its location"),
        ("vertex", "output [2 x f32] location=4294967294", "must be below 4294967295"),
    ] {
        let error = refusal(&listing(stage, variable));
        assert!(error.message().ends_with(message), "{variable}: {error}");
    }
}

#[test]
fn a_built_in_may_be_smaller_or_repeat_for_each_vertex() {
    for (stage, variable) in [
        ("fragment", "input u32 builtin=sample_mask"),
        ("compute", "private u32x2 builtin=workgroup_id"),
        ("geometry", "input [3 x $Vertex]"),
        ("mesh", "output [9 x [4 x [1 x s32]]] builtin=viewport_mask_per_view"),
        ("mesh", "output [9 x f32x4] builtin=position"),
    ] {
        parse(&listing(stage, variable));
    }
}

#[test]
fn an_unlisted_variable_counts_once_it_is_used() {
    let variable = "var @v: input i32 builtin=frag_depth";
    parse(variable);
    let error = refusal(&format!("{variable}\nfn @f() {{\n%x: i32 = load @v\n}}"));
    assert_eq!(error.message(), "the built-in frag_depth must be f32, not i32");
}

#[test]
fn a_lowered_access_is_in_range() {
    for (inst, message) in [
        ("%x: i32x4 = system_value i32 0 builtin=frag_coord", "lie within it"),
        ("%x: i32x4 = system_value_now i32 0 builtin=workgroup_id", "lie within it"),
        ("%x: f32x4 = system_value %n builtin=frag_coord", "only the element 0"),
        ("store_output i32 0, i32 999, f32 1.0 builtin=position", "only the element 0"),
        ("store_output i32 0, i32 0, f32 1.0 component=999 builtin=position", "lie within it"),
        ("%x: f32x4 = load_input i32 0, i32 0 location=0 component=3", "end of its location"),
        ("%x: f32 = load_output i32 0, %n location=4294967290 locations=9", "overflow"),
    ] {
        let error = refusal(&format!("fn @f(%n: i32) {{\n{inst}\n}}"));
        assert!(error.message().ends_with(message), "{inst}: {error}");
    }
}

#[test]
fn stored_text_with_a_built_in_in_its_hlsl_type_is_converted() {
    let module: spv2ir_ir::Module = r#"spv2ir 1
    var @facing: input u32 builtin=front_facing
    var @out: output u32 location=0
    entry fragment "main" @main (@facing, @out)
    fn @main() {
      %0: i32 = load @facing
      store @out, %0
    }"#
    .parse()
    .unwrap();
    let text = module.to_string();
    for line in ["@facing: input bool", "%1: i32 = select %0, i32 1, i32 0", "store @out, %1"] {
        assert!(text.contains(line), "{text}");
    }
}
