//! Expansions, at OpenCL's precision, of the math that C's library lacks.

use std::f64::consts::PI;

use spv2ir_ir::{Flags, InstBuf, NewInst, Op, Rounding, Scalar};

use super::float::power_of_two;
use super::{Expansion, Wanted};
use crate::rewrite::Term;

pub(super) fn expansion(inst: &InstBuf) -> Option<Expansion> {
    if inst.rounding().is_some() {
        return match inst.op() {
            _ if inst.flags().contains(Flags::SATURATE) => None,
            Op::FConvert => Some(|[a, ..], to| narrow_float(a, to)),
            Op::UToF => Some(|[a, ..], to| from_integer(a, [Op::UToF, Op::FToU, Op::ULt], to)),
            Op::SToF => Some(|[a, ..], to| from_integer(a, [Op::SToF, Op::FToS, Op::SLt], to)),
            _ => None,
        };
    }
    Some(match inst.op() {
        Op::Length => |[a, ..], to| {
            let (scaled, undo) = scaled(at_least(a.exact(), Scalar::F32));
            (scaled.dot(scaled).apply(Op::Sqrt) * undo).convert(to.scalar)
        },
        Op::Distance => |[a, b, ..], _| (a - b).apply(Op::Length),
        Op::Normalize => |[a, ..], to| {
            let a = at_least(a.exact(), Scalar::F32);
            let is_infinite = a.apply(Op::IsInf);
            let direction = a.constant(1.0).copysign(a).or_else(is_infinite, a * 0.0);
            let (a, _) = scaled(a.except(is_infinite.reduce(Op::Or), direction));
            let square = a.dot(a);
            (a / square.apply(Op::Sqrt)).except(square.eq(0.0), a).convert(to.scalar)
        },
        Op::FMod => |[a, b, ..], _| {
            let rest = a.exact().with(Op::FRem, b);
            let differs = rest.apply(Op::SignBit).ne(b.apply(Op::SignBit));
            rest.except(differs & !rest.eq(0.0), rest + b).copysign(b)
        },
        Op::Rsqrt => |[a, ..], _| a.constant(1.0) / a.apply(Op::Sqrt),
        Op::Exp10 => |[a, ..], _| a.constant(10.0).with(Op::Pow, a),
        Op::SinPi => |[a, ..], _| quarter_turns(a, 0) * a.constant(1.0).copysign(a),
        Op::CosPi => |[a, ..], _| quarter_turns(a, 1),
        Op::TanPi => |[a, ..], _| a.exact().apply(Op::SinPi) / a.apply(Op::CosPi),
        Op::AsinPi => |[a, ..], _| a.exact().apply(Op::Asin) / PI,
        Op::AcosPi => |[a, ..], _| a.exact().apply(Op::Acos) / PI,
        Op::AtanPi => |[a, ..], _| a.exact().apply(Op::Atan) / PI,
        Op::Atan2Pi => |[a, b, ..], _| a.exact().with(Op::Atan2, b) / PI,
        Op::Powr => |[a, b, ..], _| {
            // The defining formula is NaN exactly where `powr` and `pow` disagree.
            let is_nan = (b * a.exact().apply(Op::Log2)).apply(Op::IsNan);
            a.abs().with(Op::Pow, b).except(is_nan, f64::NAN)
        },
        Op::Pown => |[a, n, ..], to| {
            let power = a.convert(Scalar::F64).with(Op::Pow, n.to(Op::SToF, Scalar::F64));
            power.convert(to.scalar)
        },
        Op::Rootn => |[a, n, ..], to| root(a.exact().convert(Scalar::F64), n).convert(to.scalar),
        Op::LgammaSign => |[a, ..], to| {
            let floor = a.exact().apply(Op::Floor);
            let is_odd = (floor * 0.5).apply(Op::Floor).lt(floor * 0.5);
            let is_pole = a.fle(0.0) & (a - floor).eq(0.0);
            a.formula.constant(to.ty, 1).except(a.lt(0.0) & is_odd, -1).except(is_pole, 0)
        },
        Op::RemquoQuotient => |[a, b, ..], to| {
            let [x, y] = [a, b].map(|it| at_least(it.exact(), Scalar::F32).abs());
            let x = x.with(Op::FRem, y * 128.0);
            let multiple = (x / y - x.with(Op::Remainder, y) / y).apply(Op::RoundEven).nmax(0.0);
            let low = multiple.to(Op::FToU, to.scalar) & 127;
            low.except(a.apply(Op::SignBit).ne(b.apply(Op::SignBit)), -low)
        },
        _ => return None,
    })
}

fn at_least(a: Term<'_>, scalar: Scalar) -> Term<'_> {
    if a.scalar().bits() < scalar.bits() { a.convert(scalar) } else { a }
}

/// `a`, scaled so that the sum of its squares neither overflows nor loses bits, and the factor
/// that undoes the scaling.
fn scaled(a: Term<'_>) -> (Term<'_>, Term<'_>) {
    let (tiny, scale) = if a.width() == 64 { (-900, 600) } else { (-100, 100) };
    let square = a.dot(a);
    let (is_tiny, is_huge) = (square.lt(power_of_two(tiny)), square.eq(f64::INFINITY));
    let factor = |exponent: i64| {
        let one = square.constant(1.0);
        one.except(is_tiny, power_of_two(exponent)).except(is_huge, power_of_two(-exponent))
    };
    (a * factor(scale), factor(-scale))
}

/// `sin(pi * |a| + turns * pi / 2)`. The reduction to an eighth of a turn is exact.
fn quarter_turns(a: Term<'_>, turns: i64) -> Term<'_> {
    let x = at_least(a.exact(), Scalar::F32).abs();
    let x = x - (x * 0.5).apply(Op::Floor) * 2.0;
    let halves = (x * 2.0).apply(Op::RoundEven);
    let angle = (x - halves * 0.5) * PI;
    let quadrant = halves.to(Op::FToS, Scalar::I32) + turns;
    let value = angle.apply(Op::Sin).or_else((quadrant & 1).eq(0), angle.apply(Op::Cos));
    // Subtracting from 0, unlike negating, leaves a zero positive.
    value.or_else((quadrant & 2).eq(0), value.constant(0.0) - value).convert(a.scalar())
}

/// One Newton step repairs what the rounding of `1 / n` costs.
fn root<'e>(a: Term<'e>, n: Term<'e>) -> Term<'e> {
    let (magnitude, degree) = (a.abs(), n.to(Op::SToF, Scalar::F64));
    let rough = magnitude.with(Op::Pow, degree.constant(1.0) / degree);
    let step = rough * ((magnitude / rough.with(Op::Pow, degree) - 1.0) / degree);
    let root = rough.except(step.abs().lt(rough * 1e-9), rough + step);
    let is_odd = (n & 1).ne(0);
    root.except(is_odd, root.copysign(a)).except(n.eq(0) | !is_odd & a.lt(0.0), f64::NAN)
}

fn narrow_float(a: Term<'_>, to: Wanted) -> Term<'_> {
    let nearest = a.exact().convert(to.scalar);
    let back = nearest.convert(a.scalar());
    redirect(nearest, back.lt(a), back.gt(a), to)
}

fn from_integer(a: Term<'_>, [to_float, to_integer, less]: [Op; 3], to: Wanted) -> Term<'_> {
    let nearest = a.exact().to(to_float, to.scalar);
    let (operands, results) = ([nearest.value], [a.ty()]);
    let saturating = NewInst::new(to_integer, &operands, &results).flags(Flags::SATURATE);
    let back = a.formula.build(|b| b.fold(saturating));
    // A float past the integer's range saturates, and may then seem equal.
    let past = power_of_two(a.width() - i64::from(less == Op::SLt));
    let is_low = back.with(less, a) | nearest.eq(f64::NEG_INFINITY);
    redirect(nearest, is_low, a.with(less, back) | nearest.constant(past).fle(nearest), to)
}

/// Moves the nearest float by one place when it lies on the wrong side of the exact value.
fn redirect<'e>(nearest: Term<'e>, is_low: Term<'e>, is_high: Term<'e>, to: Wanted) -> Term<'e> {
    let (is_wrong, goal) = match to.rounding {
        Some(Rounding::Up) => (is_low, f64::INFINITY),
        Some(Rounding::Down) => (is_high, f64::NEG_INFINITY),
        Some(Rounding::TowardZero) => (is_low & nearest.lt(0.0) | is_high & nearest.gt(0.0), 0.0),
        _ => return nearest,
    };
    nearest.except(is_wrong, nearest.with(Op::NextAfter, goal))
}
