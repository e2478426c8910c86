//! Each lowered form of each ALU op against the evaluator, on edge values and seeded ones.

mod inputs;
mod small_floats;
mod targets;

use spv2ir_ir::{
    Attr, Builder, Class, Cursor, Environment, Flags, Function, Module, Name, NewInst, Op, Param,
    Properties, Qualifiers, Rounding, Scalar, Type,
};
use spv2ir_passes::lower::{Alu, Int64, Scalars};

use crate::machine::call;
use crate::{checked_text, lowered, parse};
use inputs::{Inputs, is_defined, tolerance};

/// One instruction at fixed types.
#[derive(Clone, Debug)]
struct Form {
    op: Op,
    operands: Vec<Type>,
    result: Type,
    attrs: Vec<Attr>,
    flags: Flags,
}

impl Form {
    /// A function that computes it, if it meets its op's signature.
    fn build(&self, environment: Environment) -> Option<(Module, Function)> {
        let mut module = Module::new(environment);
        let param = |&ty: &Type| Param::new(Name::default(), ty, Qualifiers::default());
        let function = module
            .add_function(self.operands.iter().map(param).collect(), Some(self.result))
            .unwrap();
        let body = module.add_body(function);
        let (operands, results) = (module.region(body).params().to_vec(), [self.result]);
        let new = NewInst::new(self.op, &operands, &results).attrs(&self.attrs).flags(self.flags);
        module.check_signature(&new).ok()?;
        let mut builder = Builder::new(&mut module, Cursor::End(body));
        let inst = builder.inst(new);
        let result = builder.module.inst(inst).result();
        builder.effect(Op::Return, &[result], &[]);
        Some((module, function))
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        self.operands.iter().copied().chain([self.result])
    }

    /// The same with each rounding and with saturation, for a conversion.
    fn qualified(self) -> Vec<Self> {
        let saturates = matches!(self.op, Op::UConvert | Op::SConvert | Op::FToU | Op::FToS);
        let rounds = matches!(self.op, Op::UToF | Op::SToF | Op::FToU | Op::FToS);
        let mut forms = vec![self.clone()];
        let rounded =
            |&rounding: &Rounding| Self { attrs: vec![Attr::Rounding(rounding)], ..self.clone() };
        forms.extend(Rounding::ALL.iter().filter(|_| rounds).map(rounded));
        let saturated = forms.iter().map(|form| Self { flags: Flags::SATURATE, ..form.clone() });
        forms.extend(saturated.filter(|_| saturates).collect::<Vec<_>>());
        forms
    }
}

/// Each well-typed form of an op whose first operand has one of these counts of components.
fn forms(op: Op, counts: &[u32]) -> Vec<Form> {
    use Scalar::*;
    let scalars = [Bool, I8, I32, I64, F16, F32, F64];
    let arity = op.info().operands.len();
    let mut found = Vec::new();
    for first in scalars.iter().flat_map(|&it| counts.iter().map(move |&n| Type::vector(it, n))) {
        let mut others = vec![first, first.with_count(1), Type::I32, Type::I64];
        others.extend([I32, I64].map(|it| first.with_element(it)));
        let mut lists = vec![vec![first]];
        for _ in 1..arity {
            lists = lists
                .iter()
                .flat_map(|list| others.iter().map(move |&it| [list, &[it][..]].concat()))
                .collect();
        }
        lists.sort();
        lists.dedup();
        let mut results: Vec<Type> = scalars.map(|it| first.with_element(it)).into();
        results.extend([first.with_count(1), Type::BOOL, Type::I32, Type::I64]);
        results.extend([2, 4].map(|count| Type::F32.with_count(count)));
        results.sort();
        results.dedup();
        let (mut probe, attrs) = (Module::new(Environment::Shader), Vec::new());
        for (operands, &result) in
            lists.iter().flat_map(|list| results.iter().map(move |it| (list, it)))
        {
            let values: Vec<_> = operands.iter().map(|&ty| probe.undef(ty)).collect();
            if probe.check_signature(&NewInst::new(op, &values, &[result])).is_ok() {
                let (operands, attrs) = (operands.clone(), attrs.clone());
                found.extend(
                    Form { op, operands, result, attrs, flags: Flags::empty() }.qualified(),
                );
            }
        }
    }
    found
}

fn alu_ops() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|op| op.info().class == Class::Alu)
}

/// Lowers a form and compares the results. Returns the lowered module, if the pass changed it.
fn compare(
    form: &Form,
    environment: Environment,
    runs: u32,
    pass: impl Fn(&mut Module) -> bool,
) -> Option<Module> {
    compare_within(0, form, environment, runs, pass)
}

/// [`compare`] for results that may be this many places off.
fn compare_within(
    places: u64,
    form: &Form,
    environment: Environment,
    runs: u32,
    pass: impl Fn(&mut Module) -> bool,
) -> Option<Module> {
    let (original, function) = form.build(environment).unwrap();
    let mut module = original.clone();
    if !pass(&mut module) {
        return None;
    }
    module.verify().unwrap_or_else(|error| panic!("{form:?}: {error}\n{module}"));
    let (mut inputs, scalar) = (Inputs::new(form), form.result.element().unwrap());
    for _ in 0..runs {
        let arguments = inputs.next(form);
        if !is_defined(form, &arguments) {
            continue;
        }
        let [want, got] = [&original, &module].map(|module| call(module, function, &arguments));
        let agrees = |(&want, &got): (&u64, &u64)| {
            let [x, y] = [want, got]
                .map(|bits| if scalar.is_float() { scalar.decode_float(bits) } else { 0.0 });
            let is_close = |error: f64| x == y || (x - y).abs() <= error * x.abs().max(1.0);
            want.abs_diff(got) <= places
                || x.is_nan() && y.is_nan()
                || tolerance(form).is_some_and(is_close)
        };
        assert!(
            want.iter().zip(&got).all(agrees),
            "{form:?} of {arguments:x?} is {want:x?}, not {got:x?}\n{module}"
        );
    }
    Some(module)
}

#[test]
fn each_expansion_of_a_composite_op_keeps_its_value() {
    let composite: Vec<Op> = Alu::ops().filter(|op| op.info().class == Class::Alu).collect();
    for &op in &composite {
        let counts: &[u32] = if op.is(Properties::COMPONENTWISE) { &[1, 2] } else { &[1, 2, 3, 4] };
        let mut expanded = 0;
        for form in forms(op, counts) {
            let runs = if form.operands[0].is_scalar() { 400 } else { 40 };
            let pass = |module: &mut Module| Alu::default().run(module).unwrap();
            let Some(mut module) = compare(&form, Environment::Shader, runs, pass) else {
                continue;
            };
            assert!(!pass(&mut module), "{form:?} leaves a composite op");
            expanded += 1;
        }
        assert!(expanded > 0, "no form of {op} was expanded");
    }
}

#[test]
fn each_op_on_64_bit_integers_keeps_its_value_in_halves() {
    let is_wide = |ty: Type| ty.element() == Some(Scalar::I64);
    let moves = [Op::Bitcast, Op::Vector, Op::Extract];
    for form in alu_ops().flat_map(|op| forms(op, &[1, 2])).filter(|form| form.types().any(is_wide))
    {
        let loops = matches!(form.op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::SMod);
        let runs = if form.operands[0].is_vector() {
            8
        } else if loops {
            60
        } else {
            200
        };
        let module =
            compare(&form, Environment::Kernel64, runs, |it| Int64::default().run(it).unwrap());
        let module = module.unwrap_or_else(|| form.build(Environment::Kernel64).unwrap().0);
        for inst in
            module.insts().filter(|it| it.info().class == Class::Alu && !moves.contains(&it.op()))
        {
            let mut values = inst.operands().iter().chain(inst.results());
            let is_power = matches!(form.op, Op::Pown | Op::Rootn);
            assert!(
                is_power || !values.any(|&it| is_wide(module.type_of(it))),
                "{form:?} leaves\n{module}"
            );
        }
    }
}

#[test]
fn each_componentwise_op_keeps_its_value_on_scalars() {
    let ops = alu_ops().filter(|op| op.is(Properties::COMPONENTWISE));
    for form in ops.flat_map(|op| forms(op, &[3])) {
        let pass = |module: &mut Module| Scalars::default().run(module).unwrap();
        let module = compare(&form, Environment::Shader, 4, pass).unwrap();
        let mut split = module.insts().filter(|inst| inst.op() == form.op);
        assert!(split.all(|inst| module.type_of(inst.result()).is_scalar()), "{module}");
    }
}

#[test]
fn a_kernel_keeps_math_that_only_expands_to_vulkan_precision() {
    let text = "module kernel64
        fn @f(%x: f32) -> f32 {
          %precise = exp %x
          %quick = exp %precise native
          %kept = fclamp %quick, 0.0, 1.0
          return %kept
        }";
    insta::assert_snapshot!(lowered(text, |module| Alu::except([Op::FClamp]).run(module)));
}

#[test]
fn phis_and_switches_on_64_bit_integers_use_halves() {
    let mut module = parse(
        "fn @f(%n: i64) -> i64 {
          %last: i64 = loop ^0 (%x: i64 = %n) {
            %next: i64 = switch %x {
            case 1:
              exit ^0 i64 7
            case 0x100000001, 0xffffffff:
              exit ^0 %x
            default:
              %half = ushr %x, i32 1
              exit %half
            }
            continue %next
          } continuing (%y: i64) {
            repeat %y
          }
          return %last
        }",
    );
    assert!(Int64::default().run(&mut module).unwrap());
    let text = checked_text(&module);
    assert!(
        text.lines()
            .all(|line| !line.contains("i64") || line.contains("bitcast") || line.contains("fn")),
        "{text}"
    );
    let run = |n: u64| call(&module, crate::function(&module, "f"), &[vec![n]])[0];
    assert_eq!([run(1 << 40), run(0x4_0000_0004), run(u64::MAX)], [7, 0x1_0000_0001, 0xffff_ffff]);
}
