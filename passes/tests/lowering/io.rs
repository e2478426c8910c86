//! Stage inputs, outputs and system values.

use insta::assert_snapshot;
use spv2ir_ir::{BuiltIn, Module};
use spv2ir_passes::Error;
use spv2ir_passes::lower::{Io, SystemValues};

use crate::{lowered, parse};

fn both(module: &mut Module) -> Result<bool, Error> {
    Ok(Io::default().run(module)? | SystemValues::default().run(module)?)
}

#[test]
fn members_and_elements_get_their_locations_and_components() {
    let text = r#"
    struct $In block {
      normal: f32x3
      wide: f64x4 flat
      weights: [3 x f32x2] location=8 component=2
    }
    var @in: input $In location=1
    var @color: output f32x2 location=0 blend_index=1 = f32x2 1.0
    entry fragment "main" @main (@in, @color)
    fn @f(%i: i32) {
      %0: ptr<input f64x4> = member @in index=1
      %1: ptr<input f64> = index %0, i32 3
      %w = load %1
      %2: ptr<input [3 x f32x2]> = member @in index=2
      %3: ptr<input f32x2> = index %2, %i
      %weight = interpolate_at_sample %3, i32 2
      %centred = interpolate_at_centroid %3
      %4: ptr<output f32> = index @color, %i
      store %4, f32 0.5
    }
    fn @main() { call @f(i32 0) }"#;
    assert_snapshot!(lowered(text, both));
}

#[test]
fn the_outer_array_of_a_control_shader_picks_the_vertex() {
    let text = r#"
    struct $Vertex block {
      position: f32x4 builtin=position
      clip: [2 x f32] builtin=clip_distance
    }
    var @in: input [32 x $Vertex]
    var @out: output [3 x $Vertex]
    var @id: input s32 builtin=invocation_id
    var @levels: output [4 x f32] builtin=tess_level_outer patch
    entry tess_control "main" @main (@in, @out, @id, @levels)
    fn @main() {
      %id = load @id
      %from: ptr<input $Vertex> = index @in, %id
      %to: ptr<output $Vertex> = index @out, %id
      copy %to, %from
      %0: ptr<output f32> = index @levels, i32 2
      %level = load %0
    }"#;
    assert_snapshot!(lowered(text, both));
}

#[test]
fn a_volatile_built_in_is_read_afresh_and_a_kept_one_stays() {
    let text = r#"
    var @helper: input bool builtin=helper_invocation
    var @lane: input u32 builtin=subgroup_local_invocation_id
    var @coord: input f32x4 builtin=frag_coord
    var @facing: input bool builtin=front_facing
    entry fragment "main" @main (@helper, @lane, @coord, @facing)
    fn @f() -> f32 {
      %helper = load @helper access=volatile
      %lane = load @lane access=volatile
      %front = load @facing
      %0: ptr<input f32> = index @coord, i32 2
      %depth = load %0
      return %depth
    }
    fn @main() { %0: f32 = call @f() }"#;
    assert_snapshot!(lowered(text, |it| SystemValues::except([BuiltIn::FrontFacing]).run(it)));
}

#[test]
fn an_output_whose_address_is_taken_is_named() {
    let mut module = parse(
        r#"var @color: output f32 location=0
        entry fragment "main" @main (@color)
        fn @set(%to: ptr<output f32>) { store %to, f32 1.0 }
        fn @main() { call @set(@color) }"#,
    );
    assert_eq!(
        both(&mut module).unwrap_err().to_string(),
        "lower-io: the output \"color\" is used by `call`, which takes its address; try -O first"
    );
}

#[test]
fn an_input_that_no_stage_can_pass_is_named() {
    let mut module = parse(
        r#"var @s: input acceleration_structure location=0
        entry fragment "main" @main (@s)
        fn @main() { %0: acceleration_structure = load @s }"#,
    );
    let message = both(&mut module).unwrap_err().to_string();
    assert!(message.ends_with("holds a handle or a pointer that no stage can pass"), "{message}");
}

#[test]
fn an_index_beyond_its_array_reaches_no_other_slot() {
    let mut module = parse(
        r#"var @a: output [2 x f32] location=4
        var @clip: output [3 x f32] builtin=clip_distance
        entry vertex "main" @main (@a, @clip)
        fn @main() {
          %p: ptr<output f32> = index @a, i32 -1
          store %p, f32 1.0
          %q: ptr<output f32> = index @clip, i32 999
          store %q, f32 2.0
        }"#,
    );
    both(&mut module).unwrap();
    let text = module.to_string();
    assert!(text.contains("store_output i32 0, i32 0, f32 1.0 location=5"), "{text}");
    assert!(text.contains("store_output i32 0, i32 2, f32 2.0 builtin=clip_distance"), "{text}");
}

#[test]
fn a_system_value_keeps_the_qualifiers_that_change_it() {
    let text = r#"
    var @covered: input f32x3 builtin=bary_coord centroid
    var @sampled: input f32x3 builtin=bary_coord_no_persp sample
    var @coord: input f32x4 builtin=frag_coord centroid
    var @layer: input s32 builtin=layer flat per_primitive
    entry fragment "main" @main (@covered, @sampled, @coord, @layer)
    fn @main() {
      %covered = load @covered
      %sampled = load @sampled
      %coord = load @coord
      %layer = load @layer
      %centred = interpolate_at_centroid @sampled
      %third = interpolate_at_sample @covered, i32 2
      %beside = interpolate_at_offset @sampled, f32x2 0.25
    }"#;
    assert_snapshot!(lowered(text, |it| SystemValues::default().run(it)));
}

#[test]
fn no_dimension_of_an_array_of_patch_blocks_picks_a_vertex() {
    let text = r#"
    struct $Edge block { plane: f32x4 patch }
    var @edges: input [2 x [3 x $Edge]] location=0
    entry tess_eval "main" @main (@edges)
    fn @main() {
      %row: ptr<input [3 x $Edge]> = index @edges, i32 1
      %edge: ptr<input $Edge> = index %row, i32 2
      %0: ptr<input f32x4> = member %edge index=0
      %plane = load %0
    }"#;
    let text = lowered(text, both);
    assert!(text.contains("load_input i32 0, i32 0 location=5"), "{text}");
}

#[test]
fn a_kernel_s_built_in_is_read_directly_unless_its_address_escapes() {
    let lower = |body: &str| {
        let text = format!(
            r#"module kernel32
            var @id: global u32x3 builtin=global_invocation_id
            fn @f(%other: ptr<global u32>, %picks: bool) -> i32 {{
              %words: ptr<global u32> = cast @id
              {body}
              %word = load %pointer
              return %word
            }}"#
        );
        lowered(&text, |it| SystemValues::default().run(it))
    };
    let direct = lower("%pointer = element %words, i32 1 stride=4");
    assert!(direct.contains("index=1") && !direct.contains("load"), "{direct}");
    let tested = lower("%pointer = select %picks, %words, %other");
    assert!(tested.contains("absolute(0xfffff000)") && !tested.contains("@id"), "{tested}");
}
