//! The toolkit, as a driver uses it.

use spv2ir_ir::{Builder, Cursor, Inst, Module, Op, Properties, Type, Value, Values};
use spv2ir_passes::lower::Scalars;
use spv2ir_passes::rewrite::{
    Rewriter, SideTable, UseIndex, formula, move_inst, rewrite, try_rewrite, use_counts,
};
use spv2ir_passes::{Error, Pass, Runner};

use crate::machine::call;
use crate::{checked_text, function, named_values, parse};

const REMAINDER: &str = "fn @f(%x: i32, %y: i32) -> i32 {\n %z = urem %x, %y\n return %z\n}";

/// The result of `@f`, which must verify.
#[track_caller]
fn run(module: &Module, arguments: &[u64]) -> u64 {
    checked_text(module);
    let arguments: Vec<Vec<u64>> = arguments.iter().map(|&it| vec![it]).collect();
    call(module, function(module, "f"), &arguments)[0]
}

/// A function of two integers, whose body `write` writes.
fn written(mut write: impl FnMut(&mut Builder<'_>, Value, Value) -> Value) -> Module {
    let mut module = parse(REMAINDER);
    let once = Rewriter::default().revisit(false).run(&mut module, |b, inst| {
        Ok((inst.op() == Op::URem).then(|| write(b, inst.operands()[0], inst.operands()[1])))
    });
    assert_eq!(once, Ok(true));
    module
}

fn value(module: &Module, name: &str) -> Value {
    named_values(module).into_iter().find(|&(it, _)| it == name).unwrap().1
}

fn producer(module: &Module, name: &str) -> Inst {
    module.producer(value(module, name)).unwrap().id()
}

#[test]
fn a_replacement_is_lowered_in_turn_and_keeps_the_name() {
    let mut module = parse(REMAINDER);
    let outcome = rewrite(&mut module, |b, inst| match (inst.op(), inst.operands()) {
        (Op::URem, &[x, y]) => Some(formula(b, |f| (f.term(x) - f.term(x) / y * y).value)),
        (Op::ISub, &[x, y]) => {
            let minus_y = b.ineg(y);
            Some(b.iadd(x, minus_y))
        }
        _ => None,
    });
    assert_eq!((outcome, run(&module, &[17, 5])), (Ok(true), 2));
    assert_eq!(module.inst(producer(&module, "z")).op(), Op::IAdd);
}

#[test]
fn a_lowering_that_never_ends_meets_the_memory_limit() {
    let mut module = parse(REMAINDER);
    module.set_memory_limit(1 << 16);
    let outcome =
        rewrite(&mut module, |b, inst| (inst.op() == Op::URem).then(|| b.fold(inst.as_new())));
    assert!(matches!(outcome, Err(Error::Memory(_))));
}

#[test]
fn a_failing_lowering_stops_at_its_error() {
    let (error, mut offered) = (Error::Unsupported { pass: "mine", reason: "no".into() }, 0);
    let outcome = try_rewrite::<Value>(&mut parse(REMAINDER), |_, _| {
        offered += 1;
        Err(error.clone())
    });
    assert_eq!((outcome, offered), (Err(error), 1));
}

#[test]
fn a_construct_with_several_results_can_be_replaced() {
    let mut module = parse(
        "fn @f(%x: i32, %y: i32) -> i32 {
           %less = ult %x, %y
           %low: i32, %high: i32 = if %less { exit %x, %y } else { exit %y, %x }
           %distance = isub %high, %low
           return %distance
         }",
    );
    let (x, y) = (value(&module, "x"), value(&module, "y"));
    let sorted = |b: &mut Builder<'_>| Values::from_slice(&[b.umin(x, y), b.umax(x, y)]);
    assert!(rewrite(&mut module, |b, inst| (inst.op() == Op::If).then(|| sorted(b))).unwrap());
    assert_eq!((run(&module, &[3, 10]), run(&module, &[10, 3]), module.inst_count()), (7, 7, 4));
}

#[test]
fn an_if_gives_the_result_of_the_arm_that_ran() {
    let module = written(|b, x, y| {
        let is_zero = b.ieq(y, 0);
        let choice = b.begin_if(is_zero);
        b.begin_else(choice, &[x]);
        let is_small = b.ult(x, 100);
        let rest = b.when(is_small, |b| b.urem(x, y).into());
        b.end_if(choice, &rest)[0]
    });
    assert_eq!([[17, 0], [17, 5], [117, 5]].map(|it| run(&module, &it)), [17, 2, 0]);
}

#[test]
fn loops_carry_their_state_to_their_results() {
    let gcd = written(|b, x, y| {
        let (head, carried) = b.begin_loop(&[x, y]);
        let is_done = b.ieq(carried[1], 0);
        b.exit_if(is_done, head, &carried[..1]);
        let rest = b.urem(carried[0], carried[1]);
        b.end_loop(head, &[carried[1], rest])[0]
    });
    assert_eq!(run(&gcd, &[84, 36]), 12);
    let digits = written(|b, x, y| {
        formula(b, |f| {
            let [zero, one] = [0, 1].map(|number| f.constant(Type::I32, number));
            let counted = f.repeat(3, [zero], |at, [sum]| [sum * 10 + at + 1]);
            f.stride(f.term(x), f.term(y), one, counted, |at, [sum]| [sum * 10 + at])[0].value
        })
    });
    assert_eq!([[7, 9], [9, 7]].map(|it| run(&digits, &it)), [12378, 123]);
}

const NEST: &str = "
fn @f(%x: i32, %y: i32) -> i32 {
  loop ^0 (%i: i32 = %x) {
    %square = imul %i, %i
    %late = iadd %square, %y
    %done = ult %y, %square
    if %done { exit ^0 }
  } continuing {
    %next = iadd %i, i32 1
    repeat %next
  }
  %kept = escape %late
  %twice = iadd %kept, %kept
  %result = iadd %twice, i32 1
  return %result
}";

#[test]
fn moved_code_gets_the_escapes_that_it_needs_and_keeps_its_result() {
    let mut module = parse(NEST);
    let mut uses = UseIndex::of(&module);
    let [late, done, kept, twice] =
        ["late", "done", "kept", "twice"].map(|it| producer(&module, it));
    // `late` leaves the loop and comes back, and `twice` follows it in.
    for (inst, before) in [(late, kept), (late, done), (twice, done)] {
        move_inst(&mut module, inst, Cursor::Before(before), &mut uses);
        assert_eq!(run(&module, &[1, 10]), 53);
    }
    assert_eq!(module.inst(twice).operands(), [value(&module, "late"); 2]);
}

#[test]
fn only_an_op_that_cannot_fault_is_speculatable() {
    let is_speculatable = |op: Op| op.is(Properties::SPECULATABLE);
    assert!([Op::IAdd, Op::FDiv, Op::Select, Op::Member].into_iter().all(is_speculatable));
    let guarded = [Op::Descriptor, Op::TexFetch, Op::Index, Op::UDiv, Op::Load, Op::Ddx];
    assert!(!guarded.into_iter().any(is_speculatable));
    assert!(Op::ALL.iter().all(|&op| !is_speculatable(op) || op.is(Properties::PURE)));
}

#[test]
fn tables_stay_right_when_instructions_go() {
    let mut module = parse(NEST);
    let (uses, counts) = (UseIndex::of(&module), use_counts(&module));
    let (square, done) = (value(&module, "square"), producer(&module, "done"));
    let (late, mut marks) = (producer(&module, "late"), SideTable::<Inst, bool>::default());
    marks[late] = true;
    assert_eq!((counts[square], uses.uses(&module, square).count()), (2, 2));
    module.remove(late);
    assert!(uses.uses(&module, square).eq([(done, 1)]));
    let new = Builder::new(&mut module, Cursor::Before(done)).ineg(square);
    assert!(!marks[module.producer(new).unwrap().id()] && counts[new] == 0);
}

#[test]
fn passes_and_callbacks_see_the_state_of_their_caller() {
    const NOTHING: Pass = Pass::new("nothing", "", |_| Ok(false));
    let mut module = parse("fn @f(%v: f32x2) -> f32x2 {\n %w = fadd %v, %v\n return %w\n}");
    let (packed, mut runs) = (vec![Op::FAdd], 0);
    let scalars = Scalars::default().keep(|_, inst| packed.contains(&inst.op()));
    let pass = Pass::new("mine", "", |module| {
        runs += 1;
        scalars.run(module)
    });
    assert_eq!((Runner::new().run(&mut module, pass), runs), (Ok(false), 1));
    for pass in [NOTHING, Pass::named("lower-scalars").unwrap(), NOTHING] {
        assert_eq!(Runner::new().run(&mut module, pass), Ok(pass.name() != NOTHING.name()));
    }
}
