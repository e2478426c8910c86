use super::{Test, shader};

/// The output, which must not depend on the size of a subgroup.
#[track_caller]
fn at_every_size(test: impl Fn() -> Test) -> Vec<u32> {
    let alone = test().subgroups_of(1).output();
    for size in [2, 4, 32, 64, 128] {
        assert_eq!(test().subgroups_of(size).output(), alone, "subgroups of {size}");
    }
    alone
}

#[test]
fn loop_parameters_move_in_parallel() {
    let body = "
        %r: i32 = loop ^0 (%n: i32 = i32 0, %a: i32 = i32 1, %b: i32 = i32 2) {
          %done = ieq %n, %i
          if %done { exit ^0 %a }
        } continuing {
          %next = iadd %n, 1
          repeat %next, %b, %a
        }
        store %out, %r";
    assert_eq!(at_every_size(|| shader(130, "", body)), [1, 2].repeat(65));
}

#[test]
fn an_escape_gives_each_lane_its_own_last_value() {
    let body = "
        loop (%n: i32 = i32 0) {
          %square = imul %n, %n
        } continuing {
          %next = iadd %n, 1
          %again = ult %n, %i
          repeat_if %again, %next
        }
        %last: i32 = escape %square
        %count: i32 = escape %n
        %sum = iadd %last, %count
        store %out, %sum";
    assert_eq!(at_every_size(|| shader(5, "", body)), [0, 2, 6, 12, 20]);
}

#[test]
fn cases_fall_through_and_leave_outer_constructs() {
    let body = "
        %r: i32 = scope ^0 {
          %s: i32 = switch %i, i32 10, i32 20 {
          case 3:
            fallthrough i32 30
          case 1, default (%a: i32):
            %b = iadd %a, 1
            fallthrough %b
          case 0 (%c: i32):
            exit %c
          case 2:
            exit ^0 i32 7
          }
          %t = iadd %s, 100
          exit %t
        }
        store %out, %r";
    assert_eq!(at_every_size(|| shader(5, "", body)), [120, 111, 7, 131, 111]);
}

#[test]
fn lanes_return_apart_and_go_on_together() {
    let callee = "fn @f(%x: i32) -> i32 {
          %small = ult %x, 2
          if %small { return i32 9 }
          return %x
        }";
    let body = "
        %a: i32 = call @f(%i)
        %b: i32 = call @f(i32 5)
        %n = subgroup_reduce i32 1 alu=iadd
        %ab = imul %a, %b
        %r = iadd %ab, %n
        store %out, %r";
    assert_eq!(shader(4, callee, body).output(), [49, 49, 14, 19]);
}

#[test]
fn lanes_reconverge_at_a_continuing_region_but_not_at_an_exit() {
    let body = "
        %r: i32 = loop ^0 (%n: i32 = i32 0, %seen: i32 = i32 0) {
          %done = ieq %n, %i
          if %done {
            %leaving = subgroup_reduce i32 100 alu=iadd
            %total = iadd %leaving, %seen
            exit ^0 %total
          }
          %first = ieq %i, 1
          if %first { continue ^0 }
        } continuing {
          %staying = subgroup_reduce i32 1 alu=iadd
          %more = iadd %seen, %staying
          %next = iadd %n, 1
          repeat %next, %more
        }
        store %out, %r";
    assert_eq!(shader(4, "", body).output(), [100, 103, 105, 106]);
}

#[test]
fn a_local_keeps_its_value_in_lanes_that_skip_a_store() {
    let body = "
        %x: ptr<function u32> = local
        store %x, i32 5
        %odd = ieq %i, 1
        if %odd { store %x, i32 6 }
        %r = load %x
        store %out, %r";
    assert_eq!(at_every_size(|| shader(3, "", body)), [5, 6, 5]);
}

#[test]
fn deep_constructs_and_calls_need_no_stack() {
    const DEPTH: usize = 20_000;
    let call =
        |n: usize| format!("fn @f{n}() -> i32 {{\n%r: i32 = call @f{}()\nreturn %r\n}}\n", n + 1);
    let chain: String = (0..DEPTH).map(call).collect();
    let functions = format!("{chain}fn @f{DEPTH}() -> i32 {{ return i32 3 }}");
    let (open, close) = ("scope {\n".repeat(DEPTH), "}\n".repeat(DEPTH));
    let body = format!("{open}%r: i32 = call @f0()\nstore %out, %r\n{close}");
    assert_eq!(shader(1, &functions, &body).output(), [3]);
}

#[test]
fn a_subgroup_that_spins_lets_a_later_one_run() {
    let body = "
        %waits = ieq %i, 0
        if %waits {
          loop {
          } continuing {
            %flag = atomic_load @flag memory_scope=workgroup
            %again = ieq %flag, 0
            repeat_if %again
          }
          store %out, i32 1
        } else {
          atomic_store @flag, i32 1 memory_scope=workgroup
        }";
    assert_eq!(shader(2, "var @flag: workgroup u32", body).subgroups_of(1).output(), [1, 0]);
}
