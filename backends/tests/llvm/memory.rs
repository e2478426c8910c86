//! Atomics, fences, address spaces and initializers.

use spv2ir_backends::llvm::Target;
use spv2ir_ir::Module;

use crate::{dispatch, emit, interpret, parse, tools};

/// An instruction, and what it becomes in AMD's LLVM IR and in PTX.
const ORDERED: &[(&str, &str, &str)] = &[
    (
        "%a: i32 = atomic_load %word memory_scope=device semantics=acquire|global",
        "syncscope(\"agent\") acquire, align 4",
        "ld.acquire.gpu.global.b32",
    ),
    (
        "atomic_store %word, i32 1 memory_scope=cross_device semantics=release|global",
        " release, align 4",
        "st.release.sys.global.b32",
    ),
    (
        "%b: i64 = atomic @tile, i64 1 atomic=smin memory_scope=workgroup semantics=acquire|release|workgroup",
        "i64 1 syncscope(\"workgroup\") acq_rel",
        "atom.acq_rel.cta.shared.min.s64",
    ),
    (
        "%c: i32 = atomic_compare_exchange %word, i32 1, i32 2 memory_scope=device semantics=acquire|release|sequential",
        "syncscope(\"agent\") seq_cst monotonic",
        "fence.sc.gpu;",
    ),
    (
        "%d: i32 = atomic %word, i32 1 atomic=isub memory_scope=workgroup",
        "i32 1 syncscope(\"agent\") monotonic",
        "atom.relaxed.gpu.global.add.u32",
    ),
    (
        "%e: f32 = atomic %float, f32 1.0 atomic=fmax memory_scope=cross_device semantics=acquire|global",
        "atomicrmw fmax",
        "atom.acquire.sys.global.cas.b32",
    ),
    (
        "memory_barrier memory_scope=workgroup semantics=release|workgroup",
        "fence syncscope(\"workgroup\") release",
        "fence.acq_rel.cta;",
    ),
    (
        "barrier scope=workgroup memory_scope=device semantics=acquire|release|global",
        "fence syncscope(\"agent\") acquire",
        "fence.acq_rel.gpu;",
    ),
];

fn ordered(inst: &str) -> Module {
    parse(&format!(
        "module kernel64 memory_model=opencl
         var @tile: workgroup i64
         entry kernel \"main\" @main
         fn @main(%word: ptr<global i32>, %float: ptr<global f32>) {{\n{inst}\n}}"
    ))
}

#[test]
fn atomics_and_fences_keep_their_ordering_and_scope() {
    for (inst, amd, ptx) in ORDERED {
        for (target, wanted) in [(Target::Amdgpu, amd), (Target::Nvptx, ptx)] {
            let text = emit(&ordered(inst), target);
            assert!(text.contains(wanted), "{inst} lacks {wanted}:\n{text}");
        }
    }
}

#[test]
#[ignore = "needs llc and ptxas"]
fn the_ptx_keeps_each_ordering_and_scope() {
    let module = ordered(&ORDERED.iter().map(|row| row.0).collect::<Vec<_>>().join("\n"));
    let ptx = tools::assembly(&module, Target::Nvptx);
    for (inst, _, wanted) in ORDERED {
        assert!(ptx.contains(wanted), "{inst} lacks {wanted}:\n{ptx}");
    }
    assert!(tools::assembly(&module, Target::Amdgpu).contains("buffer_gl1_inv"));
}

#[test]
#[ignore = "needs clang"]
fn a_loop_that_waits_for_a_later_subgroup_lets_it_run() {
    for read in ["load %flag access=volatile", "atomic_load %flag memory_scope=device"] {
        let module = parse(&format!(
            "module kernel64 memory_model=opencl
             entry kernel \"main\" @main
             fn @main(%flag: ptr<global i64>) {{
               %id: i32 = system_value i32 0 builtin=local_invocation_index
               %is_last = ieq %id, 32
               if %is_last {{ atomic_store %flag, i64 7 memory_scope=device }}
               loop ^0 {{
                 %seen: i64 = {read}
                 %is_set = ine %seen, 0
                 if %is_set {{ exit ^0 }}
               }}
             }}"
        ));
        assert_eq!(tools::run_natively(&module, &dispatch([33, 1, 1], &[&[0]])), [7]);
    }
}

/// Pointers in initializers and in memory, casts from the generic space, and a zeroed variable.
const SPACES: &str = r#"
module kernel64 memory_model=opencl
var @table: constant [3 x i64] = [3 x i64] {i64 5, i64 6, i64 0}
var @second: constant ptr<constant i64> = ptr<constant i64> address(@table, 8)
var @tile: workgroup [4 x i64] = [4 x i64] zero
entry kernel "main" @main
fn @main(%out: ptr<global i64>) {
  %slot: ptr<function ptr<workgroup i64>> = local
  %last: ptr<workgroup i64> = index @tile, i32 3
  store %slot, %last
  %pointer: ptr<constant i64> = load @second
  %six: i64 = load %pointer
  %again: ptr<workgroup i64> = load %slot
  %zero: i64 = atomic %again, %six atomic=iadd memory_scope=workgroup
  %generic: ptr<generic i64> = cast %again
  %shared: ptr<workgroup i64> = try_cast %generic
  %global: ptr<global i64> = try_cast %generic
  %found: i64 = load %shared
  %null: i64 = ptr_to_int %global
  %all: i64x3 = vector %zero, %found, %null
  store_at %out, i64 0, %all align=8
}"#;

#[test]
#[ignore = "needs clang, llc and ptxas"]
fn pointers_keep_their_meaning_in_memory_and_through_the_generic_space() {
    let (module, job) = (parse(SPACES), dispatch([1; 3], &[&[9; 3]]));
    assert_eq!(interpret(&module, &job), [0, 6, 0]);
    assert_eq!(tools::run_natively(&module, &job), [0, 6, 0]);
    tools::compile_for_gpus(&module);
}

#[test]
fn a_glsl_barrier_orders_shared_memory_even_when_it_does_not_say_so() {
    let fences = |model: &str| {
        let module = parse(&format!(
            "module shader memory_model={model}
             entry compute \"main\" @main workgroup_size=64x1x1
             fn @main() {{ barrier scope=workgroup }}"
        ));
        emit(&module, Target::Amdgpu).matches("fence syncscope(\"workgroup\")").count()
    };
    assert_eq!((fences("glsl"), fences("vulkan")), (2, 0));
}

#[test]
#[ignore = "needs clang, llc and ptxas"]
fn an_atomic_on_an_invocation_s_own_memory_is_a_plain_access() {
    let module = parse(
        "module kernel64 memory_model=opencl
         entry kernel \"main\" @main
         fn @main(%out: ptr<global i64>) {
           %cell: ptr<function i64> = local
           %given: i64 = load %out
           atomic_store %cell, %given memory_scope=device
           %a: i64 = atomic %cell, i64 3 atomic=isub memory_scope=device
           %b: i64 = atomic_compare_exchange %cell, i64 9, i64 1 memory_scope=device
           %c: i64 = atomic_compare_exchange %cell, i64 6, i64 2 memory_scope=device
           %d: i64 = atomic_load %cell memory_scope=device
           %all: i64x4 = vector %a, %b, %c, %d
           store_at %out, i64 0, %all align=8
         }",
    );
    assert_eq!(tools::run_natively(&module, &dispatch([1; 3], &[&[9; 4]])), [9, 6, 6, 2]);
    assert!(!tools::assembly(&module, Target::Nvptx).contains("atom."));
}
