//! The lowerings for what a small GPU lacks: dividers, narrow arithmetic and most ops on doubles.

use spv2ir_ir::{Environment, Module, Op, Scalar, Type};
use spv2ir_passes::lower::{Division, Doubles, Packed, Widen};
use spv2ir_passes::{Profile, prepare};

use super::{Form, alu_ops, compare, compare_within, forms};
use crate::machine::call;
use crate::{function, parse};

const DIVISIONS: [Op; 5] = [Op::UDiv, Op::URem, Op::SDiv, Op::SRem, Op::SMod];

fn divides(module: &Module) -> bool {
    module.insts().any(|inst| DIVISIONS.contains(&inst.op()))
}

/// Checks a division by a constant on these dividends.
fn check_divisor(op: Op, scalar: Scalar, divisor: u64, dividends: impl Iterator<Item = u64>) {
    let ty = Type::scalar(scalar);
    let original =
        parse(&format!("fn @f(%a: {ty}) -> {ty} {{\n %b = {op} %a, {divisor}\n return %b\n}}"));
    let mut module = original.clone();
    assert!(Division::by_constants().run(&mut module).unwrap() && !divides(&module));
    for a in dividends.map(|a| a & scalar.mask()) {
        let [want, got] = [&original, &module].map(|it| call(it, function(it, "f"), &[vec![a]]));
        assert_eq!(want, got, "{op} {ty} {a:#x}, {divisor:#x}");
    }
}

#[test]
fn every_byte_divides_by_every_constant() {
    for op in [Op::UDiv, Op::SDiv] {
        (1..256).for_each(|divisor| check_divisor(op, Scalar::I8, divisor, 0..256));
    }
}

#[test]
fn wide_constants_divide_the_dividends_that_are_hardest_for_them() {
    for scalar in [Scalar::I16, Scalar::I32, Scalar::I64] {
        let (mask, half) = (scalar.mask(), scalar.mask() >> 1);
        let seeded = (1..12_u64).map(|it| (it.wrapping_mul(0x9e37_79b9_7f4a_7c15) & mask) >> it);
        let edges = [1, 2, 3, 5, 6, 7, 10, 14, 641, 4096, half, half + 1, half + 2];
        for divisor in edges.into_iter().chain(seeded).flat_map(|it| [it, it.wrapping_neg() & mask])
        {
            // An error in the reciprocal shows first just below the greatest multiple.
            let magnitude = scalar.sign_extend(divisor).unsigned_abs();
            let near = [0, half, mask - mask % divisor, half - half % magnitude];
            let around =
                near.into_iter().flat_map(|it| [it.wrapping_sub(1), it, it.wrapping_add(1)]);
            let dividends = around.flat_map(|it| [it, it.wrapping_neg()]);
            DIVISIONS.iter().for_each(|&op| check_divisor(op, scalar, divisor, dividends.clone()));
        }
    }
}

#[test]
fn division_by_a_variable_is_exact() {
    for form in DIVISIONS.into_iter().flat_map(|op| forms(op, &[1, 2])) {
        let runs = if form.result == Type::I32 { 3000 } else { 20 };
        let pass = |module: &mut Module| Division::default().run(module).unwrap();
        assert!(!divides(&compare(&form, Environment::Shader, runs, pass).unwrap()));
    }
}

#[test]
fn ops_on_doubles_round_correctly() {
    let forms = Doubles::OPS.into_iter().flat_map(|op| forms(op, &[1]));
    for form in forms.filter(|form| form.result == Type::scalar(Scalar::F64)) {
        let pass = |module: &mut Module| Doubles::default().run(module).unwrap();
        let module = compare(&form, Environment::Kernel64, 2000, pass).unwrap();
        let mut left = module.insts().filter(|inst| Doubles::OPS.contains(&inst.op()));
        assert!(left.all(|inst| module.type_of(inst.result()) == Type::F32));
    }
}

#[test]
fn a_quotient_of_doubles_is_right_beside_a_tie() {
    let mut module = parse("fn @f(%a: f64, %b: f64) -> f64 {\n %c = fdiv %a, %b\n return %c\n}");
    assert!(Doubles::default().run(&mut module).unwrap());
    let (below_one, least) = (1.0 - f64::EPSILON / 2.0, f64::from_bits(1));
    for (a, b) in [
        (1.0, below_one),
        (f64::MAX, below_one),
        (f64::MAX, f64::MAX),
        (least * 3.0, 2.0),
        (least, 2.0 * below_one),
        (f64::MIN_POSITIVE, 1.0 + f64::EPSILON),
        (least, -f64::MAX),
    ] {
        let got = call(&module, function(&module, "f"), &[vec![a.to_bits()], vec![b.to_bits()]]);
        assert_eq!(got, [(a / b).to_bits()], "{a:e} / {b:e}");
    }
}

/// A function of the math library is rounded twice once it is widened.
fn slack(form: &Form) -> u64 {
    use Op::*;
    let is_exact = matches!(form.op, FAdd | FSub | FMul | FDiv | Fma | Sqrt | UToF | SToF);
    u64::from(
        form.result.is_float() && !is_exact && !spv2ir_passes::lower::Alu::can_expand(form.op),
    )
}

#[test]
fn narrow_ops_keep_their_values_in_32_bits() {
    let is_narrow = |ty: Type| ty.element().is_some_and(|it| Widen::TYPES.contains(&it));
    let mut widened = 0;
    for form in alu_ops().flat_map(|op| forms(op, &[1])).filter(|it| it.types().any(is_narrow)) {
        let runs = if form.op == Op::Fma { 3000 } else { 40 };
        let pass = |module: &mut Module| Widen::default().run(module).unwrap();
        widened +=
            compare_within(slack(&form), &form, Environment::Shader, runs, pass).iter().count();
    }
    assert!(widened > 200, "{widened}");
}

#[test]
fn a_widened_fma_rounds_once() {
    let mut module =
        parse("fn @f(%a: f16, %b: f16, %c: f16) -> f16 {\n %d = fma %a, %b, %c\n return %d\n}");
    assert!(Widen::default().run(&mut module).unwrap());
    // The product 2049 is a tie, which an addend too small for 32 bits must break.
    let arguments = [3.0, 683.0, 2f64.powi(-24)].map(|it| vec![Scalar::F16.encode_float(it)]);
    assert_eq!(
        call(&module, function(&module, "f"), &arguments),
        [Scalar::F16.encode_float(2050.0)]
    );
}

#[test]
fn pieces_of_vectors_keep_their_values() {
    for form in [Op::IAdd, Op::Select, Op::FLt, Op::FConvert, Op::Dot, Op::Shl]
        .map(|op| forms(op, &[3]))
        .concat()
    {
        let pass = |module: &mut Module| Packed::new(|_| 2).run(module).unwrap();
        let mut module = compare(&form, Environment::Shader, 4, pass).unwrap();
        assert!(!pass(&mut module));
    }
}

#[test]
fn every_op_of_a_kernel_fits_the_minimal_profile() {
    let profile = Profile::minimal();
    for form in alu_ops().flat_map(|op| forms(op, &[1])) {
        let (mut module, function) = form.build(Environment::Kernel64).unwrap();
        let symbol = module.add_name("f");
        module.function_mut(function).linkage = spv2ir_ir::Linkage::Export(symbol);
        prepare(&mut module, &profile).unwrap_or_else(|error| panic!("{form:?}: {error}"));
    }
}
