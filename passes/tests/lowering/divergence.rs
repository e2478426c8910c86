//! A value whose name starts with `u` must be uniform, and one that starts with `d` divergent.

use spv2ir_passes::analysis::Divergence;

use crate::{named_values, parse};

#[track_caller]
fn check(body: &str, functions: &str) {
    let module = parse(&format!(
        "var @lane: input u32 builtin=subgroup_local_invocation_id
        var @group: input u32x3 builtin=workgroup_id
        var @shared: workgroup [4 x u32]
        var @own: private u32
        intrinsic @same(i32) -> i32 uniform
        intrinsic @follows(i32) -> i32 pure
        intrinsic @read<base>(any) -> same reads takes=access
        intrinsic @differs() -> i32 divergent
        entry compute \"main\" @main (@lane, @group) workgroup_size=1x1x1
        fn @main() {{
          %d = load @lane
          %u_ids = load @group
          %u = extract %u_ids index=0
          %d_if = ieq %d, 0
          %u_if = ieq %u, 0
          {body}
        }}
        {functions}"
    ));
    let divergence = Divergence::of(&module);
    for (name, value) in named_values(&module) {
        assert_eq!(divergence.is_uniform(value), name.starts_with('u'), "%{name}");
    }
}

#[test]
fn a_load_is_uniform_only_from_one_shared_address() {
    check(
        "%u_at: ptr<workgroup u32> = index @shared, %u
        %d_at: ptr<workgroup u32> = index @shared, %d
        %u1 = load %u_at
        %d1 = load %d_at
        %d2 = load @own
        %d3 = atomic %u_at, %u atomic=iadd memory_scope=device",
        "",
    );
}

#[test]
fn whole_reductions_are_uniform_and_scans_are_not() {
    check(
        "%u1 = subgroup_reduce %d alu=iadd
        %d1 = subgroup_reduce %u alu=iadd scan=inclusive
        %d2 = subgroup_reduce %d alu=iadd cluster=2
        %u2 = subgroup_first %d",
        "",
    );
}

#[test]
fn a_driver_s_intrinsics_are_taken_at_their_word() {
    check(
        "%u1: i32 = intrinsic @same(%d)
        %u2: i32 = intrinsic @follows(%u)
        %d1: i32 = intrinsic @follows(%d)
        %u3 = intrinsic @read<base=4>(%u) access=coherent
        %d3 = intrinsic @read<base=4>(%d_if) access=read_only|restrict
        %d2: i32 = intrinsic @differs()",
        "",
    );
}

#[test]
fn only_a_divergent_branch_makes_a_merge_of_constants_divergent() {
    check(
        "%d1: i32 = if %d_if {
          %u1: i32 = if %u_if { exit i32 1 } else { exit i32 2 }
          exit %u1
        } else { exit i32 3 }",
        "",
    );
}

#[test]
fn an_exit_is_divergent_when_others_wait_in_a_construct_that_it_leaves() {
    check(
        "%d1: i32 = scope ^0 {
          scope ^1 {
            if %d_if { exit ^1 }
            exit ^0 i32 1
          }
          exit i32 2
        }
        %u1: i32 = scope ^2 {
          if %d_if { return }
          if %u_if { exit ^2 i32 1 }
          exit i32 2
        }",
        "",
    );
}

#[test]
fn a_counter_is_uniform_inside_a_loop_and_divergent_after_a_divergent_exit() {
    check(
        "loop ^0 (%u_i: i32 = i32 0) {
          %d_done = ieq %u_i, %d
          if %d_done { exit ^0 }
        } continuing {
          %u_next = iadd %u_i, 1
          repeat %u_next
        }
        %d_last = escape %u_i
        %u_count: i32 = loop (%u_j: i32 = i32 0) {
          if %d_if { store @own, %u_j }
        } continuing {
          %u_step = iadd %u_j, 1
          repeat_if %u_if, %u_step, %u_step
        }
        %u_last = escape %u_j",
        "",
    );
}

#[test]
fn a_value_that_escapes_past_a_loop_s_own_end_is_divergent() {
    check(
        "scope ^0 {
          loop (%u_i: i32 = i32 0) {
            %d_done = ieq %u_i, %d
            if %d_done { exit ^0 }
          } continuing {
            %u_next = iadd %u_i, 1
            repeat %u_next
          }
          unreachable
        }
        %d_last = escape %u_i",
        "",
    );
}

#[test]
fn a_divergent_continue_makes_what_it_carries_divergent() {
    check(
        "loop ^0 (%d_i: i32 = i32 0, %u_j: i32 = i32 0) {
          if %d_if { continue ^0 i32 1 }
          continue i32 2
        } continuing (%d_step: i32) {
          repeat_if %u_if, %d_step, %u_j
        }",
        "",
    );
}

#[test]
fn a_case_s_parameters_follow_the_selector_and_the_fallthrough() {
    let switch = |selector: &str, param: &str| {
        format!(
            "switch {selector}, i32 1 {{\ncase 0:\nfallthrough i32 2\ndefault ({param}: i32):\nexit\n}}\n"
        )
    };
    check(&(switch("%u", "%u1") + &switch("%d", "%d1")), "");
}

#[test]
fn divergence_crosses_calls_both_ways() {
    check(
        "%u1: i32 = call @twice(%u)
        %d1: i32 = call @pick(%d_if)",
        "fn @twice(%u_x: i32) -> i32 {
          %u_y = iadd %u_x, %u_x
          return %u_y
        }
        fn @pick(%d_c: bool) -> i32 {
          if %d_c { return 1 }
          return 2
        }
        fn @open(%d_any: i32) export=\"open\" { }",
    );
}

#[test]
fn what_only_one_subgroup_agreed_on_is_divergent_across_a_repack() {
    check(
        "%u_before = subgroup_first %d
        %d_kept = subgroup_first %d
        %d_read = load @counter
        %u_fixed = load @settings
        %d_size = load @size
        call @regroup()
        %u_after = subgroup_first %d
        %d1 = iadd %d_kept, %u_after
        %d2 = iadd %d_read, %d_size
        %u1 = iadd %u_fixed, %u_after",
        "var @counter: storage u32
        var @settings: push_constant u32
        var @size: input u32 builtin=subgroup_size
        fn @regroup() { reorder 1, 1 }",
    );
}

#[test]
fn a_repack_mixes_trips_calls_and_arms() {
    check(
        "%d_outside = subgroup_first %d
        loop (%d_trip: i32 = i32 0) {
          %d1 = iadd %d_outside, 1
          reorder 1, 1
        } continuing {
          %d_next = iadd %d_trip, 1
          repeat_if %u_if, %d_next
        }
        %u_any = subgroup_any %d_if
        %d_arm: i32 = if %u_any {
          reorder 1, 1
          exit i32 1
        } else {
          exit i32 2
        }
        %d2 = call @after(i32 1)
        %d3 = call @after(i32 2)",
        "fn @after(%d_argument: i32) -> i32 {
          reorder 1, 1
          return %d_argument
        }",
    );
}

#[test]
fn a_kernel_s_built_in_diverges_in_any_space_and_through_a_constant_address() {
    let module = parse(
        r#"module kernel64
        var @id: global u64x3 builtin=global_invocation_id
        var @lane: input u64x3 builtin=local_invocation_id
        var @size: global u64x3 builtin=global_size
        entry kernel "main" @main
        fn @main() {
          %d_id = load @id
          %d_lane = load ptr<input u64> address(@lane, 8)
          %u_size = load ptr<global u64> address(@size, 8)
        }"#,
    );
    let divergence = Divergence::of(&module);
    for (name, value) in named_values(&module) {
        assert_eq!(divergence.is_uniform(value), name.starts_with('u'), "%{name}");
    }
}
