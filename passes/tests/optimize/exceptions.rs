//! What looks as if `-O` could fold or merge it, and must stay.

use spv2ir_ir::{Module, Op};

use crate::{count, parse};

fn optimized(text: &str) -> Module {
    let mut module = parse(text);
    spv2ir_passes::optimize(&mut module).unwrap();
    module
}

/// A shader that stores what `%x` gets from `%a`.
fn float_shader(modes: &str, inst: &str) -> Module {
    optimized(&format!(
        r#"var @cell: workgroup f32
        entry compute "main" @main workgroup_size=1x1x1 {modes}
        fn @main() {{
          %a = load @cell
          %x = {inst}
          store @cell, %x
        }}"#
    ))
}

#[test]
fn a_fast_math_default_for_one_type_leaves_the_others_no_freedom() {
    let sums = |modes| count(&float_shader(modes, "fadd %a, f32 0.0"), Op::FAdd);
    assert_eq!(sums(""), 0);
    assert_eq!(sums("f16_fast_math=no_signed_zero"), 1);
    assert_eq!(sums("f16_fast_math=no_nan f32_fast_math=no_signed_zero"), 0);
}

#[test]
fn an_exact_fmad_is_folded_only_where_both_ways_of_rounding_agree() {
    const DELICATE: &str = "fmad f32 1.000244140625, f32 1.000244140625, f32 -1.00048828125";
    for (modes, inst, left) in [
        ("", DELICATE.into(), 0),
        ("", format!("{DELICATE} exact"), 1),
        ("", format!("{DELICATE} fast_math=no_nan"), 1),
        ("f32_fast_math=no_nan", DELICATE.into(), 1),
        ("f32_fast_math=no_nan", format!("{DELICATE} fast_math=contract"), 0),
        ("", "fmad f32 3.0, f32 5.0, f32 7.0 exact".into(), 0),
    ] {
        assert_eq!(count(&float_shader(modes, &inst), Op::FMad), left, "{modes} {inst}");
    }
}

/// How many of two equal instructions stay, with other code between them.
fn left_of_two(ty: &str, inst: &str, between: &str, is_used: bool) -> usize {
    let returned = if is_used { "%a, %b".into() } else { format!("{ty} undef, {ty} undef") };
    let module = optimized(&format!(
        r#"struct $Two {{
          a: {ty}
          b: {ty}
        }}
        var @data: callable_data u32
        var @payload: ray_payload u32
        var @constant: push_constant u32
        var @lane: input u32 builtin=warp_id_arm
        intrinsic @lane_id() -> i32 pure divergent
        intrinsic @trace() writes repacks
        fn @unknown() import="unknown"
        fn @helper() {{ execute_callable i32 0, @data }}
        fn @f(%mask: i32x4, %texture: sampled_image<d2 f32 sampled>, %scene: acceleration_structure, %again: bool) -> $Two export="f" {{
          %own: ptr<function hit_object> = local
          %image: image<d2 f32 sampled> = image_of %texture
          %a: {ty} = {inst}
          {between}
          %b: {ty} = {inst}
          return {returned}
        }}"#
    ));
    let op = Op::from_name(inst.split(' ').next().unwrap()).unwrap();
    let is_counted = |it: &spv2ir_ir::InstRef<'_>| it.op() == op && !it.results().is_empty();
    module.insts().filter(is_counted).count()
}

#[test]
fn what_depends_on_the_subgroup_is_computed_again_after_a_repack() {
    let ray = "%scene, 0, 255, 0, 0, 0, f32x3 0.0, 0.0, f32x3 1.0, 9.0, @payload";
    let repacks = [
        &format!("trace_ray {ray}"),
        &format!("hit_object_trace %own, {ray}"),
        "hit_object_execute %own, @payload",
        "hit_object_reorder %own",
        "reorder 1, 1",
        "%accepted = report_intersection 1.0, 0",
        "intrinsic @trace()",
        "call @helper()",
        "call @unknown()",
        "loop { call @helper() } continuing { repeat_if %again }",
    ];
    for (ty, inst) in [
        ("i32", "ballot_count %mask scan=exclusive"),
        ("i32", "ballot_msb %mask"),
        ("bool", "inverse_ballot %mask"),
        ("i32", "system_value 0 builtin=subgroup_local_invocation_id"),
        ("i32", "intrinsic @lane_id()"),
    ] {
        assert_eq!(left_of_two(ty, inst, "", true), 1, "{inst}");
        for repack in repacks {
            assert_eq!(left_of_two(ty, inst, repack, true), 2, "{inst} across {repack}");
        }
    }
    assert_eq!(left_of_two("i32", "load @lane", repacks[0], true), 2);
    assert_eq!(left_of_two("i32x3", "system_value 0 builtin=launch_id", repacks[0], true), 1);
}

#[test]
fn a_volatile_read_is_neither_merged_nor_removed() {
    for (ty, inst) in [
        ("f32x4", "tex_fetch %image, i32x2 0"),
        ("f32x4", "tex_sample_lod %texture, f32x2 0.0, lod: f32 0.0"),
        ("f32x4", "tex_sample %texture, f32x2 0.0"),
        ("f32x4", "tex_gather %texture, f32x2 0.0, component: i32 0"),
        ("i32", "load @constant"),
        ("i32", "load_at @constant, i32 0 align=4"),
    ] {
        assert_eq!(left_of_two(ty, inst, "", false), 0, "{inst}");
        for is_used in [false, true] {
            assert_eq!(
                left_of_two(ty, &format!("{inst} access=volatile"), "", is_used),
                2,
                "{inst}"
            );
        }
    }
}
