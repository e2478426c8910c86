//! Checks every algebraic rule against the evaluator, on the values at which arithmetic goes wrong.

use spv2ir_ir::{Environment, Module, NewInst, Op, Scalar, Type, Value};

use super::algebra::{Bindings, build, encode};
use super::rules::{Freedom, Pattern, Rule, for_op};
use super::traits::Traits;

const I8: Type = Type::scalar(Scalar::I8);
const TYPES: [Type; 3] = [Type::BOOL, I8, Type::F32];

fn samples(module: &mut Module, ty: Type) -> Vec<Value> {
    let floats = [0.0, -0.0, 1.0, -1.5, 3.0, 1e-45, f32::MAX, f32::INFINITY, f32::NAN];
    let bits = match ty {
        Type::BOOL => vec![0, 1],
        Type::F32 => floats.map(|float: f32| float.to_bits().into()).into(),
        _ => vec![0, 1, 2, 3, 7, 64, 127, 128, 200, 255],
    };
    bits.into_iter().map(|bits| module.splat(ty, bits)).collect()
}

/// The value of a pattern, unless its types do not fit or its constants do not match.
fn evaluate(
    module: &mut Module,
    pattern: &Pattern,
    bindings: &Bindings,
    ty: Type,
) -> Option<Value> {
    match *pattern {
        Pattern::PowerOfTwo(name) => {
            bindings[name].filter(|&it| module.as_scalar(it).unwrap().is_power_of_two())
        }
        Pattern::Op(op, patterns) => {
            let mut operands = Vec::new();
            for (position, pattern) in patterns.iter().enumerate() {
                let ty = if (op, position) == (Op::Select, 0) { Type::BOOL } else { ty };
                operands.push(evaluate(module, pattern, bindings, ty)?);
            }
            let fits = |result: &Type| {
                module.check_signature(&NewInst::new(op, &operands, &[*result])).is_ok()
            };
            let result = TYPES.into_iter().find(fits)?;
            module.fold(&NewInst::new(op, &operands, &[result]))
        }
        _ => build(module, pattern, bindings, ty),
    }
}

fn float(module: &Module, value: Value) -> Option<f32> {
    (module.type_of(value) == Type::F32)
        .then(|| f32::from_bits(module.as_scalar(value).unwrap() as u32))
}

/// Whether the rule applies to these values. If it does, it must keep the result.
fn check(module: &mut Module, op: Op, rule: &Rule, bindings: &Bindings, ty: Type) -> Option<()> {
    let is_special = |&value: &Value| float(module, value).is_some_and(|float| !float.is_finite());
    if rule.needs.contains(Freedom::FINITE) && bindings.iter().flatten().any(is_special) {
        return None;
    }
    let before = evaluate(module, &Pattern::Op(op, rule.operands), bindings, ty)?;
    let ty = if matches!(rule.replacement, Pattern::Op(..)) { ty } else { module.type_of(before) };
    let after = evaluate(module, &rule.replacement, bindings, ty)?;
    (module.type_of(after) == module.type_of(before)).then_some(())?;
    let agree = before == after
        || float(module, before).zip(float(module, after)).is_some_and(|(a, b)| {
            a.is_nan() && b.is_nan() || a == b && rule.needs.contains(Freedom::ANY_ZERO)
        });
    assert!(agree, "{op} {rule:?} on {:?}", bindings.map(|value| module.as_scalar(value?)));
    Some(())
}

#[test]
fn every_rule_keeps_the_result() {
    let mut module = Module::new(Environment::Shader);
    let conditions = samples(&mut module, Type::BOOL);
    for (op, rule) in Op::ALL.iter().flat_map(|&op| for_op(op).iter().map(move |rule| (op, rule))) {
        let mut checked = 0;
        for ty in TYPES {
            let values = samples(&mut module, ty);
            for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                for &c in values.iter().chain(&conditions) {
                    checked += usize::from(
                        check(&mut module, op, rule, &[a, b, c].map(Some), ty).is_some(),
                    );
                }
            }
        }
        assert!(checked > 0, "{op} {rule:?} never applies");
    }
}

#[test]
fn a_number_that_a_rule_spells_out_has_the_trait_that_the_rule_asks_for() {
    let mut module = Module::new(Environment::Shader);
    for rule in Op::ALL.iter().flat_map(|&op| for_op(op)) {
        assert!(!rule.traits.is_empty(), "nothing triggers {rule:?}");
        for pattern in rule.operands {
            let &Pattern::Number(number) = pattern else { continue };
            let wanted = if number.to_bits() == 0 { Traits::ZERO } else { Traits::NUMBER };
            assert!(rule.traits.contains(wanted));
            let can_hold =
                |ty: &Type| ty.is_float() || number.abs() >= 1.0 || number.to_bits() == 0;
            for ty in
                [I8, Type::I32, Type::F32, Type::scalar(Scalar::F16)].into_iter().filter(can_hold)
            {
                let constant = module.splat(ty, encode(ty, number).unwrap());
                assert!(Traits::of(&module, &[constant]).contains(wanted), "{number} as {ty}");
            }
        }
    }
}
