//! Inputs whose depth or growth could exhaust the stack or the memory.

use spv2ir_ir::{Module, Op};
use spv2ir_passes::{
    InlineOptions, UnrollOptions, inline, lower_exits, merge_common_subexpressions, optimize,
    promote_variables, unroll_loops,
};

use crate::{count, parse};

const DEEP: usize = 5000;

fn repeated(times: usize, line: impl Fn(usize) -> String) -> String {
    (0..times).map(|number| line(number) + "\n").collect()
}

/// A module that exports one function with this code.
fn exporting(code: &str) -> Module {
    parse(&format!(
        "var @out: output i32 location=0\nfn @f(%c: bool) export=\"f\" {{\n{code}\nreturn\n}}"
    ))
}

/// Functions that each call the next this many times.
fn chain(levels: usize, calls: usize, flags: &str) -> Module {
    let function = |level: usize| {
        let calls = format!("call @f{}()\n", level + 1).repeat(calls);
        format!("fn @f{level}() {flags} {{\n{calls}return\n}}")
    };
    parse(&format!(
        "var @out: output i32 location=0\nentry vertex \"main\" @f0 (@out)\n{}\
         fn @f{levels}() {{\nstore @out, i32 1\nreturn\n}}",
        repeated(levels, function)
    ))
}

#[test]
fn inlining_that_doubles_at_each_level_stays_within_its_budget() {
    let mut module = chain(60, 2, "");
    let before = module.inst_count();
    assert_eq!(inline(&mut module, &InlineOptions::default().budget(1000)), Ok(true));
    module.verify().unwrap();
    assert!(module.inst_count() <= before + 1000);
    assert!(count(&module, Op::Call) > 0);
}

#[test]
fn a_function_with_one_call_is_inlined_without_a_budget() {
    let mut module = chain(DEEP, 1, "");
    inline(&mut module, &InlineOptions::default().budget(0)).unwrap();
    assert_eq!((module.functions().count(), module.inst_count()), (1, 2));
}

#[test]
fn dont_inline_is_honored_on_request() {
    let mut module = chain(3, 1, "dont_inline");
    inline(&mut module, &InlineOptions::default().honor_dont_inline(true)).unwrap();
    assert_eq!(count(&module, Op::Call), 2);
}

#[test]
fn deep_constructs_need_no_stack() {
    let open = repeated(DEEP, |level| {
        format!(
            "%a{level}: i32 = load @out\n%t{level}: bool = ieq %a{level}, i32 0\nif %t{level} {{\nstore %x, i32 {level}\nif bool true {{"
        )
    });
    let close = "}\n}\n".repeat(DEEP);
    let mut module = exporting(&format!(
        "%x: ptr<function i32> = local\nscope ^0 {{\n{open}exit ^0\n{close}}}\n%0: i32 = load %x\nstore @out, %0"
    ));
    optimize(&mut module).unwrap();
    assert_eq!((count(&module, Op::Local), count(&module, Op::If)), (0, DEEP));
    lower_exits(&mut module).unwrap();
    module.verify().unwrap();
}

#[test]
fn variables_that_differ_at_every_exit_stay_in_memory_past_the_budget() {
    let many = 6000;
    let mut module = exporting(&format!(
        "{}scope ^0 {{\n{}}}\n{}",
        repeated(many, |n| format!("%x{n}: ptr<function i32> = local")),
        repeated(many, |n| format!("store %x{n}, i32 1\nif %c {{\nexit ^0\n}}")),
        repeated(many, |n| format!("%v{n}: i32 = load %x{n}")),
    ));
    assert!(!promote_variables(&mut module));
}

#[test]
fn a_function_of_nothing_but_expressions_has_each_repeat_merged() {
    // With this many, the table of expressions has to grow.
    let many = 600;
    let sums = repeated(many, |n| format!("%a{}: i32 = isub %a{n}, %a0", n + 1));
    let repeats = repeated(many / 10, |n| format!("%b{n}: i32 = isub %a{}, %a0", n * 10));
    let mut module = exporting(&format!("%a0: i32 = load @out\n{sums}{repeats}"));
    assert!(merge_common_subexpressions(&mut module));
    assert_eq!(count(&module, Op::ISub), many);
}

#[test]
fn unrolling_a_nest_stays_within_its_limit() {
    let open = repeated(12, |level| format!("loop (%i{level}: i32 = i32 0) {{"));
    let close = repeated(12, |n| {
        format!(
            "}} continuing {{\n%j{n}: i32 = iadd %i{}, i32 1\n%c{n}: bool = ult %j{n}, i32 4\nrepeat_if %c{n}, %j{n}\n}}",
            11 - n
        )
    });
    let mut module = exporting(&format!("{open}store @out, %i0\n{close}"));
    unroll_loops(&mut module, &UnrollOptions::default().max_size(100)).unwrap();
    assert_eq!((count(&module, Op::Store), count(&module, Op::Loop)), (64, 9));
}

#[test]
fn locals_stay_in_memory_when_their_merges_might_pass_the_memory_limit() {
    let locals = repeated(100, |n| format!("%l{n}: ptr<function i32> = local"));
    let exits = repeated(100, |n| format!("store %l{n}, i32 1\nif %c {{ exit ^all }}"));
    let reads = repeated(100, |n| format!("%v{n} = load %l{n}\nstore @out, %v{n}"));
    let mut roomy = exporting(&format!("{locals}scope ^all {{\n{exits}}}\n{reads}"));
    let mut tight = roomy.clone();
    tight.set_memory_limit(tight.memory_used() + 1000 * Module::BYTES_PER_INST);
    assert!(promote_variables(&mut roomy) && !promote_variables(&mut tight));
    assert_eq!((count(&roomy, Op::Local), count(&tight, Op::Local)), (0, 100));
}

/// Four times the size must give about four times the operands, and leave this many locals.
#[track_caller]
fn assert_linear(code: impl Fn(usize) -> String, pass: fn(&mut Module), locals: usize) {
    let [small, large] = [300, 1200].map(|size| {
        let mut module = exporting(&code(size));
        pass(&mut module);
        module.verify().unwrap();
        assert_eq!(count(&module, Op::Local), locals);
        module.insts().map(|inst| inst.operands().len()).sum::<usize>()
    });
    assert!(large < small * 9 / 2, "{small} operands became {large}");
}

#[test]
fn lowered_exits_to_many_goals_share_what_they_carry() {
    let code = |goals| {
        let open = repeated(goals, |n| format!("%r{n}: i32 = scope ^{n} {{"));
        let exits = repeated(goals, |n| format!("if %c {{\nexit ^{n} i32 {n}\n}}"));
        let close = repeated(goals - 1, |n| format!("}}\nexit %r{}", goals - 1 - n));
        format!("{open}{exits}exit i32 0\n{close}}}\nstore @out, %r0")
    };
    assert_linear(code, |module| assert_eq!(lower_exits(module), Ok(true)), 0);
}

#[test]
fn lowered_exits_do_not_carry_escapes_round_an_outer_loop() {
    let step = |n| {
        format!(
            "loop {{\n%v{n}: i32 = load @out\nif %c {{\ncontinue ^0\n}}\nexit\n}}\n\
             %e{n}: i32 = escape %v{n}\nstore @out, %e{n}"
        )
    };
    let code = |steps| format!("loop ^0 {{\n{}exit\n}}", repeated(steps, step));
    assert_linear(code, |module| assert_eq!(lower_exits(module), Ok(true)), 0);
}

#[test]
fn an_array_that_is_copied_for_each_element_becomes_one_local() {
    let code = |length| {
        let local = |n| format!("%a{n}: ptr<function [{length} x i32]> = local");
        let element = |n, index| format!("%p{n}: ptr<function i32> = index %a{n}, {index}");
        let insert = |n| {
            let element = element(n, format!("i32 {n}"));
            format!("{element}\nstore %p{n}, i32 {n}\ncopy %a{}, %a{n}", n + 1)
        };
        format!(
            "{}{}%i: i32 = load @out\n{}\n%x: i32 = load %p{length}\nstore @out, %x",
            repeated(length + 1, local),
            repeated(length, insert),
            element(length, "%i".into()),
        )
    };
    assert_linear(code, |module| optimize(module).unwrap(), 1);
}
