//! Subgroup ops on the way out of a loop, under maximal reconvergence.

use spv2ir_backends::llvm::Target;
use spv2ir_ir::Module;

use crate::{dispatch, emit, interpret, parse, tools};

/// Loop bodies in which each invocation runs `VOTE` in the iteration `%turn`, and then leaves.
const BODIES: [&str; 5] = [
    "if %is_mine { VOTE exit ^0 }",
    "if %is_mine { VOTE return }",
    "if %is_mine {} else { continue ^0 }\n VOTE exit ^0",
    "%done: bool = if %is_mine { VOTE exit true } else { exit false }\n if %done { exit ^0 }",
    "loop ^1 {
       %seen: i64 = load %place access=volatile
       %is_unset = ieq %seen, 0
       if %is_unset { exit ^1 }
       if %is_mine { VOTE exit ^0 }
       %is_set = ine %seen, 1
       if %is_set { exit ^1 }
     }",
];

/// It is the only shuffle. The first of each two invocations that leave together tells its id.
const VOTE: &str = "%first: i64 = subgroup_first %id\n store %place, %first\n";

fn program(body: &str, modes: &str) -> Module {
    parse(&format!(
        "module kernel64 memory_model=opencl
         entry kernel \"main\" @main {modes}
         fn @main(%out: ptr<global i64>) {{
           %id: i64 = system_value i32 0 builtin=global_linear_id
           %place: ptr<global i64> = element %out, %id stride=8
           %turn: i64 = load %place
           loop ^0 (%i: i64 = i64 0) {{
             %square = imul %i, %i
             %is_mine = ule %turn, %square
             {}
           }} continuing {{
             %next = iadd %i, 1
             repeat %next
           }}
         }}",
        body.replace("VOTE", VOTE)
    ))
}

#[test]
#[ignore = "needs clang"]
fn the_invocations_that_leave_in_one_iteration_vote_together() {
    let job = dispatch([6, 1, 1], &[&[9, 4, 4, 16, 9, 16]]);
    for module in BODIES.map(|body| program(body, "maximal_reconvergence")) {
        assert_eq!(interpret(&module, &job), [0, 1, 1, 3, 0, 3]);
        assert_eq!(tools::run_natively(&module, &job), [0, 1, 1, 3, 0, 3]);
    }
}

/// How many loops are around the block of the first shuffle, as `llc` notes on its label.
fn loop_depth(module: &Module, target: Target) -> usize {
    let assembly = tools::optimized_assembly(&emit(module, target), target);
    let shuffle = if target == Target::Amdgpu { "ds_bpermute" } else { "shfl.sync" };
    let before = assembly.split_once(shuffle).unwrap().0;
    let labels = ["\n.LBB", "\n$L__BB", " %bb."].map(|label| before.rfind(label));
    let block = &before[labels.into_iter().max().flatten().unwrap()..];
    block.rsplit_once("Depth=").map_or(0, |(_, depth)| depth[..1].parse().unwrap())
}

#[test]
#[ignore = "needs opt, llc and ptxas"]
fn llvm_leaves_the_vote_in_its_loop() {
    for target in [Target::Amdgpu, Target::Nvptx] {
        assert_eq!(loop_depth(&program(BODIES[0], ""), target), 0);
        for (body, depth) in BODIES.into_iter().zip([1, 1, 1, 1, 2]) {
            let module = program(body, "maximal_reconvergence");
            assert_eq!(loop_depth(&module, target), depth, "{target:?}: {body}");
        }
    }
}
