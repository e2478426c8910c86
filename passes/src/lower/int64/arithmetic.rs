//! The basic 64-bit ops on scalars. One may be written with simpler ones, which are lowered next.

use spv2ir_ir::{Op, Scalar, Sign};

use super::{halves, join};
use crate::lower::division;
use crate::rewrite::Term;

pub(super) fn lower<'e>(op: Op, operands: &[Term<'e>]) -> Option<Term<'e>> {
    match (op, operands) {
        (Op::Select, &[condition, a, b]) => Some(by_halves(a, b, |a, b| a.or_else(condition, b))),
        (Op::Shl | Op::UShr | Op::SShr, &[a, count]) => Some(shift(op, a, count)),
        (_, &[a]) if a.scalar() == Scalar::I64 => unary(op, a),
        (_, &[a, b]) if a.scalar() == Scalar::I64 => binary(op, a, b),
        _ => None,
    }
}

fn by_halves<'e>(
    a: Term<'e>,
    b: Term<'e>,
    op: impl Fn(Term<'e>, Term<'e>) -> Term<'e>,
) -> Term<'e> {
    let ([a0, a1], [b0, b1]) = (halves(a), halves(b));
    join(op(a0, b0), op(a1, b1))
}

fn unary(op: Op, a: Term<'_>) -> Option<Term<'_>> {
    let halves = || halves(a);
    Some(match op {
        Op::INeg => a.constant(0) - a,
        Op::Not => a ^ -1,
        Op::BitReverse => {
            let [low, high] = halves();
            join(high.apply(op), low.apply(op))
        }
        Op::UFindMsb => {
            let [low, high] = halves();
            low.apply(op).or_else(high.eq(0), high.apply(op) + 32).resize(Sign::Signed, Scalar::I64)
        }
        _ => return None,
    })
}

fn binary<'e>(op: Op, a: Term<'e>, b: Term<'e>) -> Option<Term<'e>> {
    Some(match op {
        Op::And | Op::Or | Op::Xor => by_halves(a, b, |a, b| a.with(op, b)),
        Op::UMin => a.or_else(a.ult(b), b),
        Op::UMax => a.except(a.ult(b), b),
        Op::SMin => a.or_else(a.lt(b), b),
        Op::SMax => a.except(a.lt(b), b),
        Op::INe => !a.eq(b),
        Op::ULe => !b.ult(a),
        Op::SLe => !b.lt(a),
        Op::UDiv => divide(a, b)[0],
        Op::URem => divide(a, b)[1],
        Op::SDiv | Op::SRem => division::signed(op, a, b),
        Op::SMulHigh => a.with(Op::UMulHigh, b) - (a.sshr(63) & b) - (b.sshr(63) & a),
        _ => return with_halves(op, halves(a), halves(b)),
    })
}

fn with_halves<'e>(op: Op, [a0, a1]: [Term<'e>; 2], [b0, b1]: [Term<'e>; 2]) -> Option<Term<'e>> {
    let bit = |condition: Term<'e>| a0.constant(1).or_else(condition, 0);
    let product = |a: Term<'e>, b: Term<'e>| join(a * b, a.with(Op::UMulHigh, b));
    Some(match op {
        Op::IEq => a0.eq(b0) & a1.eq(b1),
        Op::ULt | Op::SLt => a0.ult(b0).or_else(a1.eq(b1), a1.with(op, b1)),
        Op::IAdd => {
            let low = a0 + b0;
            join(low, a1 + b1 + bit(low.ult(a0)))
        }
        Op::ISub => join(a0 - b0, a1 - b1 - bit(a0.ult(b0))),
        Op::IMul => join(a0 * b0, a0.with(Op::UMulHigh, b0) + a0 * b1 + a1 * b0),
        Op::UMulHigh => {
            let first = product(a1, b0) + (product(a0, b0) >> 32);
            let second = product(a0, b1) + (first & 0xffff_ffff);
            product(a1, b1) + (first >> 32) + (second >> 32)
        }
        _ => return None,
    })
}

fn shift<'e>(op: Op, a: Term<'e>, count: Term<'e>) -> Term<'e> {
    let count = count.resize(Sign::Unsigned, Scalar::I32);
    if a.scalar() != Scalar::I64 {
        return a.with(op, count);
    }
    let [low, high] = halves(a);
    let (within, crosses) = (count & 31, (count & 32).ne(0));
    // The bits that change halves move in two steps, since a shift by 32 is undefined.
    let rest = within ^ 31;
    if op == Op::Shl {
        let moved = low << within;
        let high = high << within | low >> 1 >> rest;
        return join(moved.except(crosses, 0), high.except(crosses, moved));
    }
    let moved = high.with(op, within);
    let fill = if op == Op::SShr { high.sshr(31) } else { high.constant(0) };
    let low = low >> within | high << 1 << rest;
    join(low.except(crosses, moved), moved.except(crosses, fill))
}

/// The unsigned quotient and remainder, by long division. The quotient's bits move in from the
/// right as the dividend's move out into the remainder.
pub(in crate::lower) fn divide<'e>(a: Term<'e>, b: Term<'e>) -> [Term<'e>; 2] {
    if let Some(divisor) = b.as_scalar().filter(|divisor| divisor.is_power_of_two()) {
        return [a >> i64::from(divisor.ilog2()), a & (divisor - 1) as i64];
    }
    let [low, high] = halves(a);
    let zero = low.constant(0);
    let [q0, q1, r0, r1] = a.formula.repeat(64, [low, high, zero, zero], |_, [q0, q1, r0, r1]| {
        let (quotient, remainder) = (join(q0, q1), join(r0, r1));
        let remainder = remainder << 1 | quotient >> 63;
        let fits = b.ule(remainder);
        let [q0, q1] = halves(quotient << 1 | a.constant(1).or_else(fits, 0));
        let [r0, r1] = halves(remainder.except(fits, remainder - b));
        [q0, q1, r0, r1]
    });
    [join(q0, q1), join(r0, r1)]
}
