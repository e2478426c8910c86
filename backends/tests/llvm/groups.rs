//! Subgroup ops, workgroup ops and built-ins, against the interpreter.

use std::fmt::Write;

use spv2ir_backends::dispatch::Dispatch;
use spv2ir_backends::llvm::Target;
use spv2ir_ir::{Class, Module, Op};
use spv2ir_passes::lower;

use crate::{dispatch, emit, interpret, parse, tools};

const LOCAL: [u32; 3] = [7, 5, 2];
const INVOCATIONS: usize = 70;

/// These run in a branch within a loop, which each lane leaves at its own time.
const IN_SUBGROUP: &str = "\
bool = subgroup_elect
bool = subgroup_all %odd
bool = subgroup_any %odd
bool = quad_all %odd
bool = quad_any %odd
bool = subgroup_all_equal %odd
bool = inverse_ballot %ballot
bool = ballot_bit %ballot, i32 3
i32 = ballot_count %ballot
i32 = ballot_count %ballot scan=exclusive
i32 = ballot_lsb %ballot
i32 = ballot_msb %ballot
i32 = ballot_count %peers scan=inclusive
i64 = subgroup_first %wide
i8 = subgroup_shuffle_xor %byte, i32 1
f32 = subgroup_shuffle_up %float, i32 2
i32 = subgroup_shuffle_down %x, i32 1
i32 = subgroup_rotate %x, i32 3 cluster=4
i32 = quad_broadcast %x, i32 2
i32 = quad_swap %x index=2
i32 = quad_swizzle %x, i32x4 (3, 3, 0, 1)
i32 = write_invocation %x, i32 9, i32 2
i64 = subgroup_reduce %wide alu=iadd
f32 = subgroup_reduce %float alu=fmax scan=exclusive
i8 = subgroup_reduce %byte alu=smin scan=inclusive
i32 = subgroup_reduce %x alu=imul cluster=4
i32 = subgroup_reduce %x, partition: %peers alu=xor
bool = subgroup_reduce %odd alu=and scan=exclusive";

const IN_WORKGROUP: &str = "\
i32 = ballot_count %everyone
bool = workgroup_all %odd
bool = workgroup_any %odd
i64 = workgroup_broadcast %wide, i64x2 (3, 4)
i32 = workgroup_reduce %x alu=umax
i64 = workgroup_reduce %wide alu=iadd scan=exclusive
f32 = workgroup_reduce %float alu=fadd scan=inclusive
i32 = system_value i32 0 builtin=subgroup_size
i32 = system_value i32 0 builtin=subgroup_id
i32 = system_value i32 0 builtin=num_subgroups
i32 = system_value i32 0 builtin=work_dim
i64 = system_value i32 0 builtin=subgroup_gt_mask
i64 = system_value i32 0 builtin=subgroup_le_mask";

fn rows() -> impl Iterator<Item = &'static str> {
    IN_SUBGROUP.lines().chain(IN_WORKGROUP.lines())
}

fn program() -> Module {
    let mut stores = rows().enumerate().map(|(n, row)| {
        let mut text = format!("%r{n}: {row}\n %p{n} = iadd %place, {}\n", 16 * INVOCATIONS * n);
        let stored = if row.starts_with("bool") { "w" } else { "r" };
        if row.starts_with("bool") {
            writeln!(text, "%w{n}: i32 = select %r{n}, i32 1, i32 2").unwrap();
        }
        text + &format!("store_at %out, %p{n}, %{stored}{n} align=8\n")
    });
    let inner: String = stores.by_ref().take(IN_SUBGROUP.lines().count()).collect();
    let outer: String = stores.collect();
    parse(&format!(
        "module kernel64 memory_model=opencl
         entry kernel \"main\" @main
         fn @main(%out: ptr<global>) {{
           %id: i64 = system_value i32 0 builtin=global_linear_id
           %place = imul %id, 8
           %wide = imul %id, 0x1234567890abcdef
           %high = ushr %wide, i32 37
           %x: i32 = uconvert %high
           %byte: i8 = uconvert %x
           %float: f32 = s_to_f %byte
           %odd = slt %byte, 0
           %trips = urem %x, 3
           loop ^0 (%i: i32 = i32 0) {{
             %sum = iadd %x, %i
             %bits = and %sum, 6
             %enters = ine %bits, 0
             if %enters {{
               %ballot: i32x4 = subgroup_ballot %odd
               %peers: i32x4 = subgroup_partition %bits
               {inner}
             }}
             %done = ule %trips, %i
             if %done {{ exit ^0 }}
           }} continuing {{
             %next = iadd %i, 1
             repeat %next
           }}
           %everyone: i32x4 = subgroup_ballot true
           {outer}
         }}"
    ))
}

fn job(subgroup_size: u32) -> Dispatch {
    let mut job = dispatch(LOCAL, &[&vec![0; 2 * INVOCATIONS * rows().count()]]);
    (job.groups, job.subgroup_size) = ([2, 1, 1], Some(subgroup_size));
    job
}

fn check(got: &[u64], subgroup_size: u32) {
    let want = interpret(&program(), &job(subgroup_size));
    for (row, (got, want)) in
        rows().zip(got.chunks(2 * INVOCATIONS).zip(want.chunks(2 * INVOCATIONS)))
    {
        assert_eq!(got, want, "{row}, in subgroups of {subgroup_size}");
    }
}

#[test]
fn lowering_leaves_only_ballots_and_shuffles_and_keeps_each_result() {
    for size in [4, 32, 64, 128] {
        let mut module = program();
        assert!(lower::Groups::new(size).run(&mut module).unwrap());
        let mut left = module.insts().filter(|inst| inst.info().class == Class::Group);
        assert!(left.all(|inst| matches!(inst.op(), Op::SubgroupBallot | Op::SubgroupShuffle)));
        check(&interpret(&module, &job(size)), size);
    }
}

#[test]
fn each_op_that_a_target_has_is_kept_alone() {
    for kept in lower::Groups::ops().filter(|&op| program().insts().any(|inst| inst.op() == op)) {
        let mut module = program();
        assert!(lower::Groups::new(16).keep([kept]).run(&mut module).unwrap());
        assert!(module.insts().any(|inst| inst.op() == kept), "{kept}");
        let mut left = module.insts().filter(|inst| lower::Groups::can_lower(inst.op()));
        assert!(left.all(|inst| [kept, Op::SubgroupShuffle].contains(&inst.op())), "{kept}");
        check(&interpret(&module, &job(16)), 16);
    }
}

#[test]
fn nvidia_s_lanes_wait_for_the_whole_warp_only_where_all_arrive() {
    let uses_active_mask = |body: &str| {
        let text = format!(
            "entry compute \"main\" @main workgroup_size=64x1x1
             fn @main() {{
               %lane: i32 = system_value i32 0 builtin=subgroup_local_invocation_id
               %ids: i32x3 = system_value i32 0 builtin=workgroup_id
               %group: i32 = extract %ids index=0
               %divergent = ult %lane, 3
               %uniform = ult %group, 3
               {}
             }}",
            body.replace("WAIT", "barrier scope=subgroup\n")
        );
        emit(&parse(&text), Target::Nvptx).contains("activemask")
    };
    assert!(!uses_active_mask("if %divergent { return }\n if %uniform { WAIT }"));
    assert!(uses_active_mask("if %divergent { WAIT }"));
    assert!(uses_active_mask("loop ^0 { WAIT if %divergent { exit ^0 }\n }"));
    assert!(!uses_active_mask("loop ^0 { WAIT if %uniform { exit ^0 }\n }"));
}

#[test]
#[ignore = "needs clang"]
fn the_host_s_lanes_run_together_as_the_interpreter_s_do() {
    for size in [8, 64] {
        check(&tools::run_natively(&program(), &job(size)), size);
    }
}

#[test]
#[ignore = "needs llc and ptxas"]
fn group_ops_compile_for_both_gpus() {
    tools::compile_for_gpus(&program());
}
