//! The lowering of small floats against the evaluator: on every value of a format, and on both sides
//! of every tie.

use spv2ir_ir::{
    Attr, Environment, EvalMode, Evaluator, Flags, Function, Module, Op, Rounding, Scalar, Type,
    Value,
};
use spv2ir_passes::lower::SmallFloats;
use spv2ir_passes::{Profile, prepare};

use super::Form;

const ROUNDINGS: [Option<Rounding>; 4] =
    [None, Some(Rounding::TowardZero), Some(Rounding::Up), Some(Rounding::Down)];

/// Runs a function with no constructs on many lanes at once. Each value has a row for each component.
fn run(module: &Module, function: Function, arguments: &[Vec<u64>]) -> Vec<u64> {
    let body = module.function(function).body().unwrap();
    let params = module.region(body).params();
    let lanes = arguments[0].len() / module.type_of(params[0]).count() as usize;
    let mut rows = vec![Vec::new(); module.value_count()];
    params.iter().zip(arguments).for_each(|(param, row)| rows[param.index()].clone_from(row));
    let controls = |mode: EvalMode, entry: &spv2ir_ir::EntryPoint| mode.float_controls(&entry.info);
    let mode = module.entry_points.iter().fold(EvalMode::new(module.environment()), controls);
    for inst in module.insts_in(body) {
        for &value in inst.operands() {
            if let Some(bits) = module.as_bits(value) {
                rows[value.index()] = bits.iter().flat_map(|&it| vec![it; lanes]).collect();
            }
        }
        let row = |value: &Value| rows[value.index()].as_slice();
        if inst.op() == Op::Return {
            return row(&inst.operands()[0]).into();
        }
        let types: Vec<Type> = inst.operands().iter().map(|&it| module.type_of(it)).collect();
        let ty = module.type_of(inst.result());
        let mut result = vec![0; lanes * ty.count() as usize];
        let evaluator = Evaluator::new(inst.op(), &types, ty, inst.attrs(), inst.flags(), mode);
        evaluator.unwrap().run(&inst.operands().iter().map(row).collect::<Vec<_>>(), &mut result);
        rows[inst.result().index()] = result;
    }
    panic!()
}

fn form(op: Op, operands: &[Scalar], result: Scalar) -> Form {
    let operands = operands.iter().map(|&it| Type::scalar(it)).collect();
    Form { op, operands, result: Type::scalar(result), attrs: Vec::new(), flags: Flags::empty() }
}

/// A form in each rounding, with and without saturation.
fn qualified(form: &Form) -> impl Iterator<Item = Form> {
    ROUNDINGS.into_iter().flat_map(move |rounding| {
        let attrs = Vec::from_iter(rounding.map(Attr::Rounding));
        [Flags::empty(), Flags::SATURATE].map(|flags| Form {
            attrs: attrs.clone(),
            flags,
            ..form.clone()
        })
    })
}

/// A NaN of a small format must have the evaluator's bits. A wider one may have any.
#[track_caller]
fn assert_same(what: &str, scalar: Scalar, inputs: &[Vec<u64>], [expected, found]: [&[u64]; 2]) {
    let is_nan =
        |bits| scalar.is_float() && !scalar.is_small_float() && scalar.decode_float(bits).is_nan();
    assert!(!expected.is_empty() && expected.len() == found.len());
    for (lane, (&expected, &found)) in expected.iter().zip(found).enumerate() {
        assert!(
            expected == found || is_nan(expected) && is_nan(found),
            "{what} of {:x?} is {found:#x}, and not {expected:#x}",
            inputs.iter().map(|row| row[lane % row.len()]).collect::<Vec<_>>()
        );
    }
}

#[track_caller]
fn check(form: &Form, inputs: &[Vec<u64>]) {
    let (original, function) = form.build(Environment::Shader).unwrap();
    let mut module = original.clone();
    SmallFloats::default().run(&mut module).unwrap();
    module.verify().unwrap_or_else(|error| panic!("{form:?}: {error}\n{module}"));
    assert!(!SmallFloats::default().run(&mut module).unwrap(), "{form:?}");
    for inst in module.insts().filter(|it| it.op() != Op::Return) {
        let mut values = inst.operands().iter().chain(inst.results());
        let is_cast = matches!(inst.op(), Op::Bitcast | Op::BitsToF | Op::FToBits);
        assert!(is_cast || !values.any(|&it| module.type_of(it).is_small_float()), "{module}");
    }
    let results = [&original, &module].map(|it| run(it, function, inputs));
    let scalar = form.result.element().unwrap();
    assert_same(&format!("{form:?}"), scalar, inputs, [&results[0], &results[1]]);
}

/// Every value of a format of up to 8 bits. Of a wider one, 16 fractions with each exponent.
fn values(scalar: Scalar) -> Vec<u64> {
    let is_kept = |bits: &u64| scalar.bits() <= 8 || ((bits + 8) & 0x7f) < 16;
    (0..=scalar.mask()).filter(is_kept).collect()
}

/// Each finite value of a format, each tie between two, and what lies beyond its range.
fn landmarks(scalar: Scalar) -> Vec<f64> {
    let mut sizes: Vec<f64> = (values(scalar).into_iter())
        .filter(|bits| scalar.bits() <= 8 || ((bits + 2) & 0x7f) < 4)
        .map(|bits| scalar.decode_float(bits))
        .filter(|it| it.is_finite() && it.is_sign_positive())
        .collect();
    let [.., below, top] = sizes[..] else { panic!() };
    sizes.extend([2.0 * top - below, 2.0 * top]);
    let ties: Vec<f64> = sizes.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    sizes.extend(ties);
    sizes.extend([0.0, 1e-300, 1e-42, 1e-20, 3.4e38, 1e300, f64::INFINITY, f64::NAN]);
    sizes.into_iter().flat_map(|it| [it, -it]).collect()
}

/// The landmarks of a small format in a wider type, each with its two neighbours there.
fn around(small: Scalar, wide: Scalar) -> Vec<u64> {
    let bits = |it: f64| if wide.is_float() { wide.encode_float(it) } else { it as i128 as u64 };
    let nearby = |it| [u64::MAX, 0, 1].map(|step| bits(it).wrapping_add(step) & wide.mask());
    let mut all: Vec<u64> = landmarks(small).into_iter().flat_map(nearby).collect();
    all.sort_unstable();
    all.dedup();
    all
}

#[test]
fn every_small_float_widens_exactly() {
    for from in SmallFloats::formats() {
        check(&form(Op::FConvert, &[from], Scalar::F32), &[(0..=from.mask()).collect()]);
        check(&form(Op::FConvert, &[from], Scalar::F64), &[values(from)]);
        for (op, to) in
            [(Op::FConvert, Scalar::F16), (Op::FToU, Scalar::I8), (Op::FToS, Scalar::I64)]
        {
            qualified(&form(op, &[from], to)).for_each(|form| check(&form, &[values(from)]));
        }
    }
}

#[test]
fn a_number_is_rounded_once_in_each_direction() {
    use Scalar::*;
    let floats = [F16, F32, F64].map(|it| (Op::FConvert, it));
    let integers = [I8, I16, I32, I64].into_iter().flat_map(|it| [(Op::UToF, it), (Op::SToF, it)]);
    for (op, from) in floats.into_iter().chain(integers) {
        for to in SmallFloats::formats() {
            let inputs = [around(to, from)];
            qualified(&form(op, &[from], to)).for_each(|form| check(&form, &inputs));
        }
    }
}

#[test]
fn each_small_format_converts_to_each() {
    for from in SmallFloats::formats() {
        for to in SmallFloats::formats() {
            check(&form(Op::FConvert, &[from], to), &[values(from)]);
        }
    }
}

fn scattered(scalar: Scalar, count: u64, seed: u64) -> Vec<u64> {
    let mix = |n: u64| (n ^ n >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..count).map(|n| mix(mix(n + 1) ^ seed) >> (64 - scalar.bits())).collect()
}

#[test]
fn arithmetic_is_rounded_once() {
    use Op::*;
    for scalar in [Scalar::BF16, Scalar::E4M3, Scalar::E5M2] {
        let mut inputs = [1, 2, 3].map(|seed| scattered(scalar, 2000, seed));
        // Numbers of one size are the ones that carry and cancel.
        let near: Vec<u64> = inputs[0].iter().zip(&inputs[2]).map(|(a, c)| a ^ c & 0xff).collect();
        inputs[1][..1000].copy_from_slice(&near[..1000]);
        for op in [FAdd, FSub, FMul, FDiv, Sqrt, Floor, NMin, Fma, FMad, FLt, FNeU, IsInf] {
            let count = op.info().operands.len();
            let result = if matches!(op, FLt | FNeU | IsInf) { Scalar::Bool } else { scalar };
            check(&form(op, &[scalar; 3][..count], result), &inputs[..count]);
        }
        let operands = vec![Type::vector(scalar, 4); 2];
        check(&Form { operands, ..form(Dot, &[], scalar) }, &inputs[..2]);
    }
}

#[test]
fn bits_are_regrouped_lowest_first() {
    let all =
        Scalar::ALL[1..].iter().flat_map(|&it| [1, 2, 3, 4, 8, 16].map(|n| Type::vector(it, n)));
    let size = |ty: Type| ty.element().unwrap().bits() * ty.count();
    for small in all.clone().filter(|it| it.is_small_float()) {
        for other in all.clone().filter(|&it| size(it) == size(small) && it != small) {
            for (from, result) in [(small, other), (other, small)] {
                let bitcast =
                    Form { operands: vec![from], result, ..form(Op::Bitcast, &[], Scalar::I8) };
                check(
                    &bitcast,
                    &[scattered(from.element().unwrap(), 4 * u64::from(from.count()), 1)],
                );
            }
        }
    }
}

/// The optimizer and the other lowerings see the formulas too, and so do an entry point's controls.
#[test]
fn conversions_hold_when_prepared_under_any_float_controls() {
    for controls in ["", "f32_controls=round_to_zero", "f32_controls=flush_denorms"] {
        for small in SmallFloats::formats() {
            for wide in [Scalar::F32, Scalar::F64] {
                // What passes through a denormal `f32` may be flushed.
                let is_normal = |bits: &u64| wide.decode_float(*bits).abs() > 1e-37;
                let mut inputs = around(small, wide);
                inputs.retain(|it| {
                    wide == Scalar::F32 || !controls.contains("flush") || is_normal(it)
                });
                let original = crate::parse(&format!(
                    r#"entry compute "main" @main workgroup_size=1x1x1 {controls}
                    fn @main() {{ }}
                    fn @f(%x: {wide}) -> f32 export="f" {{
                      %small: {small} = fconvert %x
                      %back: f32 = fconvert %small
                      return %back
                    }}"#
                ));
                let mut module = original.clone();
                prepare(&mut module, &Profile::minimal()).unwrap();
                assert!(!module.to_string().contains(small.name()));
                let inputs = [inputs];
                let results =
                    [&original, &module].map(|it| run(it, crate::function(it, "f"), &inputs));
                let what = format!("{wide} to {small} with `{controls}`");
                assert_same(&what, Scalar::F32, &inputs, [&results[0], &results[1]]);
            }
        }
    }
}
