//! Derefs to byte offsets.

use insta::assert_snapshot;
use spv2ir_ir::Space;
use spv2ir_passes::lower::Addresses;

use crate::{lowered, parse};

const BUFFER: &str = "
struct $Item {
  weight: f32 offset=4
  place: f32x4 offset=16
}
struct $Data block {
  count: u32 offset=0
  rows: matrix<2 x f32x2 stride=16 row_major> offset=16
  items: [$Item stride=32] offset=48
}
var @data: storage $Data set=0 binding=0
";

#[test]
fn steps_fold_into_one_offset_with_its_alignment() {
    let code = "fn @f(%i: i32) -> i32 {
      %items: ptr<storage [$Item stride=32]> = member @data index=2
      %item: ptr<storage $Item> = index %items, %i
      %0: ptr<storage f32x4> = member %item index=1
      %1: ptr<storage f32> = member %item index=0
      %weight = load %1 access=volatile
      %place: f32x4 = splat %weight
      store %0, %place
      %length: i32 = array_length @data index=2
      return %length
    }";
    assert_snapshot!(lowered(&format!("{BUFFER}{code}"), |it| Addresses::default()
        .buffer_align(16)
        .run(it)));
}

#[test]
fn a_space_has_64_bit_offsets_on_request() {
    let code = "fn @f(%i: i32) -> f32 {
      %items: ptr<storage [$Item stride=32]> = member @data index=2
      %item: ptr<storage $Item> = index %items, %i
      %0: ptr<storage f32> = member %item index=0
      %weight = load %0
      return %weight
    }";
    let pass = Addresses::default().wide_offsets([Space::Storage]);
    let text = lowered(&format!("{BUFFER}{code}"), |it| pass.run(it));
    assert!(text.contains("i64 = sconvert %i") && text.contains("i64 52"), "{text}");
}

#[test]
fn a_copy_of_a_struct_with_billions_of_members_is_refused_before_it_is_built() {
    let doubling = (1..40).map(|n| format!("struct $S{n} {{\na: $S{0}\nb: $S{0}\n}}\n", n - 1));
    let types: String = doubling.collect();
    let code = "var @a: private $S39\nvar @b: private $S39\nfn @f() { copy @a, @b }";
    let mut module = parse(&format!("struct $S0 {{ }}\n{types}{code}"));
    let before = module.memory_used();
    let outcome = Addresses::default().run(&mut module);
    assert!(matches!(outcome, Err(spv2ir_passes::Error::Memory(_))), "{outcome:?}");
    assert_eq!(module.memory_used(), before);
}

#[test]
fn checking_lowered_accesses_gives_what_one_run_gives() {
    let code = "var @bytes: workgroup [3 x u8]
    fn @f(%i: i32) {
      %items: ptr<storage [$Item stride=32]> = member @data index=2
      %item: ptr<storage $Item> = index %items, %i
      %0: ptr<storage f32x4> = member %item index=1
      %place = load %0
      store %0, %place
      %1: ptr<workgroup u8> = index @bytes, %i
      store %1, i8 1
    }";
    let text = format!("{BUFFER}{code}");
    let checked = Addresses::default().check_bounds([Space::Storage, Space::Workgroup]);
    let at_once = lowered(&text, |it| checked.run(it));
    assert_eq!(at_once.matches("if ").count(), 3, "{at_once}");
    assert_eq!(lowered(&text, |it| Ok(Addresses::default().run(it)? | checked.run(it)?)), at_once);
}

#[test]
fn a_misaligned_member_gets_the_alignment_that_it_has() {
    let text = "struct $Odd block { x: u32 offset=2 }
    var @odd: storage $Odd set=0 binding=0
    fn @f(%p: ptr<storage u32>) {
      %x = member @odd index=0
      store %x, i32 1
      store %p, i32 2
    }";
    let text = lowered(text, |it| Addresses::default().run(it));
    assert!(text.contains("i32 1 align=2") && text.contains("i32 2 align=1"), "{text}");
}

#[test]
fn an_index_is_clamped_where_there_is_no_offset_to_check() {
    let text = "struct $B block { x: u32 offset=0 }
    var @buffers: storage [3 x $B] set=0 binding=0
    var @out: output [5 x u32] location=0
    fn @f(%i: i32) {
      %buffer = index @buffers, %i
      %from = member %buffer index=0
      %x = load %from
      %to = index @out, %i
      store %to, %x
    }";
    let text = lowered(text, |it| Addresses::robust().run(it));
    assert!(text.contains("umin %i, i32 2") && text.contains("umin %i, i32 4"), "{text}");
}

#[test]
fn a_checked_shader_has_no_undefined_pointer_and_makes_no_promise() {
    let mut module = parse(
        "var @kept: private ptr<storage u32>
        fn @f(%i: i32) {
          %cell: ptr<function ptr<storage u32>> = local
          store @kept, ptr<storage u32> undef
          %next = iadd %i, 1 no_signed_wrap
          %is_small = ult %next, 4
          assume %is_small
          %p = load %cell
          store %p, %next
        }",
    );
    Addresses::robust().run(&mut module).unwrap();
    let text = module.to_string();
    assert!(text.contains("store_at %cell, i32 0, ptr<storage u32> null"), "{text}");
    assert!(module.variables().all(|(_, def)| def.initializer.is_some()), "{text}");
    assert!(["undef", "wrap", "assume"].iter().all(|word| !text.contains(word)), "{text}");
}

#[test]
fn no_negative_offset_fits_in_a_huge_variable() {
    let text = "var @huge: workgroup [4000000000 x u8]
    fn @f(%i: i32) {
      %byte = index @huge, %i
      store %byte, i8 1
    }";
    let text = lowered(text, |it| Addresses::robust().run(it));
    assert!(
        text.contains("ult %i, i32 2147483647") || text.contains("ult %i, i32 0x7fffffff"),
        "{text}"
    );
}

#[test]
fn an_entry_point_starts_by_storing_the_private_initializers_that_it_uses() {
    let text = r#"
    var @huge: private [1000 x [1000 x f32]] = [1000 x [1000 x f32]] zero
    var @mixed: private [8 x i32] = [8 x i32] {i32 1, i32 undef, i32 7, i32 7, i32 7, i32 7, i32 7, i32 2}
    var @source: private [64 x f32] = [64 x f32] repeat(f32 1.0)
    entry vertex "both" @both
    entry vertex "one" @one
    entry fragment "same" @one
    fn @one() {
      %0: ptr<private i32> = index @mixed, i32 0
      store %0, i32 3
    }
    fn @both() {
      %own: ptr<function [64 x f32]> = local
      copy %own, @source
      %0: ptr<private [1000 x f32]> = index @huge, i32 1
      %1: ptr<private f32> = index %0, i32 2
      store %1, f32 3.0
      call @one()
    }"#;
    assert_snapshot!(lowered(text, |it| Addresses::default().run(it)));
    let mut kept = parse(text);
    Addresses::default().private_initializers(false).run(&mut kept).unwrap();
    assert!(kept.variables().all(|(_, def)| def.initializer.is_some()));
}

#[test]
fn a_library_keeps_its_initializers_for_the_entry_points_that_link_it() {
    let mut module = parse(
        r#"var @seed: private i32 = i32 7
        entry vertex "main" @main
        fn @next() export="next" { store @seed, i32 8 }
        fn @main() { call @next() }"#,
    );
    Addresses::default().run(&mut module).unwrap();
    let text = module.to_string();
    assert!(text.contains("= i32 7") && text.contains("store_at @seed, i32 0, i32 7"), "{text}");
}

#[test]
fn an_untyped_texel_pointer_needs_no_bounds_check() {
    let text = "var @image: resource image<d2 u32 r32ui storage> set=0 binding=0
    fn @f() {
      %untyped: ptr<texel> = texel_pointer @image, i32x2 0
      %texel: ptr<texel u32> = cast %untyped
      %old: i32 = atomic %texel, i32 1 atomic=iadd memory_scope=device
    }";
    assert_eq!(Addresses::robust().run(&mut parse(text)), Ok(false));
}

/// A function with a local whose floats come before `guarded`, lowered with bounds checks.
fn beside(guarded: &str, code: &str) -> Result<String, spv2ir_passes::Error> {
    let mut module = parse(&format!(
        "struct $S {{ floats: [4 x f32] offset=0\n guarded: {guarded} offset=16 }}
        fn @f(%i: i32) {{\n %s: ptr<function $S> = local\n {code}\n}}"
    ));
    Addresses::robust().run(&mut module)?;
    Ok(crate::checked_text(&module))
}

#[test]
fn an_index_cannot_reach_the_state_of_a_ray_query_or_a_hit_object() {
    let code = "%0 = member %s index=0\n %1 = index %0, %i\n store %1, f32 1.0";
    for state in ["ray_query", "hit_object"] {
        assert!(beside(state, code).unwrap().contains("umin %i, i32 3"));
    }
    assert!(!beside("f32", code).unwrap().contains("umin"));
}

#[test]
fn a_lowered_offset_cannot_reach_a_stored_pointer() {
    let pointer = "ptr<storage f32>";
    for clamped in [
        "%0 = imul %i, 4\n store_at %s, %0, f32 1.0 align=4",
        "%0: ptr<function [4 x f32]> = pointer_at %s, i32 0\n %1 = index %0, %i\n store %1, f32 1.0",
    ] {
        assert!(beside(pointer, clamped).unwrap().contains("umin %i, i32 3"), "{clamped}");
    }
    for refused in [
        "store_at %s, i32 16, i32 1 align=4",
        "store_at %s, i32 12, i64 1 align=4",
        "store_at %s, %i, f32 1.0 align=4",
        "%0: ptr<storage f32> = load_at %s, i32 0 align=4",
        "%0: ptr<function f32> = pointer_at %s, i32 16\n store %0, f32 1.0",
    ] {
        let error = beside(pointer, refused).unwrap_err().to_string();
        assert!(error.contains("names no part"), "{refused}: {error}");
    }
}

#[test]
fn only_a_heap_may_be_stepped_through_under_bounds_checks() {
    let outcome = |step: &str| {
        let mut module = parse(&format!(
            "var @one: resource sampler set=0 binding=0
            var @heap: resource untyped builtin=sampler_heap
            fn @f(%i: i32) -> sampler {{
              {step}
              %sampler = load %p
              return %sampler
            }}"
        ));
        Addresses::robust().run(&mut module).map(drop).map_err(|error| error.to_string())
    };
    let among_many =
        |base| format!("%all: ptr<resource [1000 x sampler]> = cast {base}\n%p = index %all, %i");
    assert_eq!(outcome(&among_many("@heap")), Ok(()));
    for step in ["%p = element @one, %i stride=8", &among_many("@one")] {
        assert!(
            outcome(step).is_err_and(|it| it.contains("pointer arithmetic or a cast")),
            "{step}"
        );
    }
}
