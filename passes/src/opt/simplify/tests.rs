//! Checks every algebraic rule against the evaluator, on the values at which arithmetic goes wrong.

use spv2ir_ir::{Environment, Module, NewInst, Op, Scalar, Type, Value};

use super::algebra::{Bindings, Writer, encode, is_power_of_two};
use super::rules::{Pattern, Rule, for_op, for_sole_uses};
use super::traits::Traits;
use crate::analysis::freedom::Freedom;

const I8: Type = Type::scalar(Scalar::I8);
const TYPES: [Type; 3] = [Type::BOOL, I8, Type::F32];

/// A rule that changes rounding holds only for real numbers, so it gets moderate ones.
fn samples(module: &mut Module, ty: Type, rule: &Rule) -> Vec<Value> {
    let floats: &[f32] = match rule.needs.intersects(Freedom::ROUNDING) {
        true => &[1.0, -1.5, 3.0, 0.25, 0.7],
        false => &[0.0, -0.0, 1.0, -1.5, 3.0, 4.0, 1e-45, f32::MAX, f32::INFINITY, f32::NAN],
    };
    let bits = match ty {
        Type::BOOL => vec![0, 1],
        Type::F32 => floats.iter().map(|float| float.to_bits().into()).collect(),
        _ => vec![0, 1, 2, 3, 7, 64, 127, 128, 200, 255],
    };
    bits.into_iter().map(|bits| module.splat(ty, bits)).collect()
}

/// The value of a pattern, unless its types do not fit or its constants do not match.
fn evaluate(module: &mut Module, pattern: &Pattern, writer: &Writer, ty: Type) -> Option<Value> {
    match *pattern {
        Pattern::PowerOfTwo(name) => {
            writer.bindings[name].filter(|&it| is_power_of_two(module, it))
        }
        Pattern::Op(op, patterns) => {
            let mut operands = Vec::new();
            for (position, pattern) in patterns.iter().enumerate() {
                let ty = if (op, position) == (Op::Select, 0) { Type::BOOL } else { ty };
                operands.push(evaluate(module, pattern, writer, ty)?);
            }
            let fits = |result: &Type| {
                module.check_signature(&NewInst::new(op, &operands, &[*result])).is_ok()
            };
            let result = TYPES.into_iter().find(fits)?;
            module.fold(&NewInst::new(op, &operands, &[result]))
        }
        _ => writer.build(module, pattern, ty),
    }
}

fn float(module: &Module, value: Value) -> Option<f32> {
    (module.type_of(value) == Type::F32)
        .then(|| f32::from_bits(module.as_scalar(value).unwrap() as u32))
}

/// Whether the rule applies to these values. If it does, it must keep the result.
fn check(module: &mut Module, op: Op, rule: &Rule, bindings: Bindings, ty: Type) -> Option<()> {
    let is_special = |&value: &Value| float(module, value).is_some_and(|float| !float.is_finite());
    if rule.needs.contains(Freedom::FINITE) && bindings.iter().flatten().any(is_special) {
        return None;
    }
    let writer =
        Writer { bindings, precision: Default::default(), needs: rule.needs, before: None };
    let before = evaluate(module, &Pattern::Op(op, rule.operands), &writer, ty)?;
    writer.holds(module, rule, ty).then_some(())?;
    let ty = if matches!(rule.replacement, Pattern::Op(..)) { ty } else { module.type_of(before) };
    let after = evaluate(module, &rule.replacement, &writer, ty)?;
    (module.type_of(after) == module.type_of(before)).then_some(())?;
    let agree = before == after
        || float(module, before).zip(float(module, after)).is_some_and(|(a, b)| {
            match rule.needs.intersects(Freedom::ROUNDING) {
                // Outside an op's domain, any value will do.
                true => a.is_nan() || (a - b).abs() <= 1e-6 * a.abs().max(1.0),
                false => {
                    a.is_nan() && b.is_nan() || a == b && rule.needs.contains(Freedom::ANY_ZERO)
                }
            }
        });
    assert!(agree, "{op} {rule:?} on {:?}", bindings.map(|value| module.as_scalar(value?)));
    Some(())
}

fn uses(patterns: &[Pattern], wanted: usize) -> bool {
    patterns.iter().any(|pattern| match *pattern {
        Pattern::Any(name) | Pattern::Constant(name) | Pattern::PowerOfTwo(name) => name == wanted,
        Pattern::Op(_, patterns) => uses(patterns, wanted),
        _ => false,
    })
}

#[test]
fn every_rule_keeps_the_result() {
    let mut module = Module::new(Environment::Shader);
    for (op, rule) in Op::ALL
        .iter()
        .flat_map(|&op| for_op(op).iter().chain(for_sole_uses(op)).map(move |rule| (op, rule)))
    {
        let mut checked = 0;
        for ty in TYPES {
            let mut values = samples(&mut module, ty, rule);
            values.extend(samples(&mut module, Type::BOOL, rule));
            let mut all = vec![Bindings::default()];
            for name in (0..4).filter(|&name| uses(rule.operands, name)) {
                let bind = |mut bindings: Bindings, value| {
                    bindings[name] = Some(value);
                    bindings
                };
                all = all.iter().flat_map(|&it| values.iter().map(move |&v| bind(it, v))).collect();
            }
            checked +=
                all.into_iter().filter_map(|it| check(&mut module, op, rule, it, ty)).count();
        }
        assert!(checked > 0, "{op} {rule:?} never applies");
    }
}

#[test]
fn a_number_that_a_rule_spells_out_has_the_trait_that_the_rule_asks_for() {
    let mut module = Module::new(Environment::Shader);
    for rule in Op::ALL.iter().flat_map(|&op| for_op(op)) {
        for pattern in rule.operands {
            let &Pattern::Number(number) = pattern else { continue };
            let wanted = if number.to_bits() == 0 { Traits::ZERO } else { Traits::NUMBER };
            assert!(rule.traits.contains(wanted));
            let can_hold = |ty: &Type| {
                ty.is_float() || [1.0, 2.0].contains(&number.abs()) || number.to_bits() == 0
            };
            for ty in
                [I8, Type::I32, Type::F32, Type::scalar(Scalar::F16)].into_iter().filter(can_hold)
            {
                let constant = module.splat(ty, encode(ty, number).unwrap());
                assert!(Traits::of(&module, &[constant]).contains(wanted), "{number} as {ty}");
            }
        }
    }
}
