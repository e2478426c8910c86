//! Saturating and rounded conversions to integers, as plain ones.

use spv2ir_ir::{Flags, InstBuf, Op, Rounding, Scalar, Sign};

use super::float::power_of_two;
use super::{Expansion, Wanted};
use crate::rewrite::Term;

/// Whether the op is basic when it has no qualifier.
pub(super) fn is_plain(op: Op) -> bool {
    matches!(op, Op::UConvert | Op::SConvert | Op::FToU | Op::FToS)
}

/// The formula that drops a plain conversion's saturation or rounding, if it has either.
pub(super) fn qualified(inst: &InstBuf) -> Option<Expansion> {
    match (inst.op(), inst.rounding()) {
        (op, _) if inst.flags().contains(Flags::SATURATE) => expansion(op),
        (Op::FToU, Some(_)) => Some(|[a, ..], to| rounded(a, to).to(Op::FToU, to.scalar)),
        (Op::FToS, Some(_)) => Some(|[a, ..], to| rounded(a, to).to(Op::FToS, to.scalar)),
        _ => None,
    }
}

/// The saturating form of each conversion.
pub(super) fn expansion(op: Op) -> Option<Expansion> {
    use Sign::{Signed, Unsigned};
    Some(match op {
        Op::UConvert => |[a, ..], to| at_most(a, greatest(to.scalar, Unsigned), to),
        Op::UToSSat => |[a, ..], to| at_most(a, greatest(to.scalar, Signed), to),
        Op::SToUSat => |[a, ..], to| at_most(a.smax(0), greatest(to.scalar, Unsigned), to),
        Op::SConvert => |[a, ..], to| {
            let limit = greatest(to.scalar, Signed) as i64;
            let narrows = to.scalar.bits() < a.scalar().bits();
            if narrows { a.smax(!limit).smin(limit) } else { a }.resize(Signed, to.scalar)
        },
        Op::FToU => |[a, ..], to| {
            let a = rounded(a.exact(), to);
            let is_high = a.constant(power_of_two(to.scalar.bits().into())).fle(a);
            a.to(Op::FToU, to.scalar).or_else(a.gt(0.0), 0).except(is_high, -1)
        },
        Op::FToS => |[a, ..], to| {
            let a = rounded(a.exact(), to);
            let bound = power_of_two(i64::from(to.scalar.bits()) - 1);
            let limit = greatest(to.scalar, Signed) as i64;
            (a.to(Op::FToS, to.scalar).except(a.apply(Op::IsNan), 0))
                .except(a.constant(bound).fle(a), limit)
                .except(a.fle(-bound), !limit)
        },
        _ => return None,
    })
}

fn greatest(scalar: Scalar, sign: Sign) -> u64 {
    scalar.mask() >> u32::from(sign == Sign::Signed)
}

fn at_most(a: Term<'_>, limit: u64, to: Wanted) -> Term<'_> {
    if limit < a.scalar().mask() { a.umin(limit as i64) } else { a }
        .resize(Sign::Unsigned, to.scalar)
}

fn rounded(a: Term<'_>, to: Wanted) -> Term<'_> {
    match to.rounding {
        Some(Rounding::NearestEven) => a.apply(Op::RoundEven),
        Some(Rounding::Up) => a.apply(Op::Ceil),
        Some(Rounding::Down) => a.apply(Op::Floor),
        _ => a,
    }
}
