//! The expansions that Vulkan's precision rules allow and OpenCL's do not.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_10, LOG2_E, LOG10_2, PI, SQRT_2};

use spv2ir_ir::Op;

use super::Expansion;
use crate::rewrite::Term;

pub(super) fn expansion(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::Exp => |[a, ..], _| (a * LOG2_E).apply(Op::Exp2),
        Op::Exp10 => |[a, ..], _| (a * LOG2_10).apply(Op::Exp2),
        Op::Log => |[a, ..], _| a.apply(Op::Log2) * LN_2,
        Op::Log10 => |[a, ..], _| a.apply(Op::Log2) * LOG10_2,
        Op::Pow | Op::Powr => |[a, b, ..], _| (a.apply(Op::Log2) * b).apply(Op::Exp2),
        Op::Tan => |[a, ..], _| a.apply(Op::Sin) / a.apply(Op::Cos),
        Op::Sinh => |[a, ..], _| (a.apply(Op::Exp) - (-a).apply(Op::Exp)) * 0.5,
        Op::Cosh => |[a, ..], _| (a.apply(Op::Exp) + (-a).apply(Op::Exp)) * 0.5,
        // In this form nothing overflows.
        Op::Tanh => |[a, ..], _| {
            let decay = (a.abs() * -2.0).apply(Op::Exp);
            ((a.constant(1.0) - decay) / (decay + 1.0)).copysign(a)
        },
        Op::Asinh => |[a, ..], _| log_of_sum(a.abs(), 1.0).copysign(a),
        Op::Acosh => |[a, ..], _| log_of_sum(a, -1.0),
        Op::Atanh => |[a, ..], _| ((a + 1.0) / (a.constant(1.0) - a)).apply(Op::Log) * 0.5,
        Op::Asin => |[a, ..], _| a.with(Op::Atan2, other_leg(a)),
        Op::Acos => |[a, ..], _| other_leg(a).with(Op::Atan2, a),
        Op::Atan => |[a, ..], _| a.with(Op::Atan2, 1.0),
        Op::Atan2 => |[y, x, ..], _| atan2(y, x),
        Op::FMod => |[a, b, ..], _| a - b * (a / b).apply(Op::Floor),
        Op::FRem => |[a, b, ..], _| a - b * (a / b).apply(Op::Trunc),
        Op::Length => {
            |[a, ..], _| if a.ty().is_scalar() { a.abs() } else { a.dot(a).apply(Op::Sqrt) }
        }
        Op::Distance => |[a, b, ..], _| (a - b).apply(Op::Length),
        Op::Normalize => |[a, ..], _| a / a.apply(Op::Length),
        _ => return None,
    })
}

/// `log(a + sqrt(a * a + addend))`. For a large `a` that is `log(2 * a)`, and the square overflows.
fn log_of_sum(a: Term<'_>, addend: f64) -> Term<'_> {
    let is_large = a.gt(if a.width() > 16 { 1e9 } else { 64.0 });
    let log = (a + (a * a + addend).apply(Op::Sqrt)).except(is_large, a).apply(Op::Log);
    log.except(is_large, log + LN_2)
}

/// `sqrt(1 - a * a)`, without cancellation near 1.
fn other_leg(a: Term<'_>) -> Term<'_> {
    ((a.constant(1.0) - a) * (a + 1.0)).apply(Op::Sqrt)
}

/// Reflects the point until its angle is within pi/8 of 0 or of pi/4, where eight terms of the
/// Taylor series reach single precision.
fn atan2<'e>(y: Term<'e>, x: Term<'e>) -> Term<'e> {
    let (height, width) = (y.abs(), x.abs());
    let is_steep = width.lt(height);
    let (low, high) = (height.except(is_steep, width), width.except(is_steep, height));
    let slope = (low / high).except(low.eq(high), 1.0).except(low.eq(0.0), 0.0);
    let is_diagonal = slope.gt(SQRT_2 - 1.0);
    let t = slope.except(is_diagonal, (slope - 1.0) / (slope + 1.0));
    let square = t * t;
    let term = |k: u32| f64::from(1 - 2 * (k as i32 % 2)) / f64::from(2 * k + 1);
    let angle = (0..7).rev().fold(t.constant(term(7)), |sum, k| sum * square + term(k)) * t;
    let angle = angle.except(is_diagonal, angle + FRAC_PI_4);
    let angle = angle.except(is_steep, angle.constant(FRAC_PI_2) - angle);
    angle.except(x.apply(Op::SignBit), angle.constant(PI) - angle).copysign(y)
}
