//! Componentwise ops on integers and bools.

use super::{Code, Context, rows};
use crate::Op;

impl Context {
    /// A component of the first operand's type, read as signed.
    #[inline]
    pub(super) fn signed(&self, bits: u64) -> i64 {
        let unused = 64 - self.width();
        (bits << unused) as i64 >> unused
    }

    #[inline]
    fn wide(&self, bits: u64) -> i128 {
        self.signed(bits).into()
    }

    /// The bits in a component of the first operand.
    #[inline]
    fn width(&self) -> u64 {
        self.from.scalar.bits().into()
    }

    /// The low bits, as a component of the result.
    #[inline]
    pub(super) fn wrap(&self, bits: u64) -> u64 {
        bits & self.to.scalar.mask()
    }

    pub(super) fn clamp_signed(&self, n: i128) -> u64 {
        let greatest = i128::from(self.to.scalar.mask() >> 1);
        self.wrap(n.clamp(-greatest - 1, greatest) as u64)
    }

    pub(super) fn clamp_unsigned(&self, n: i128) -> u64 {
        n.clamp(0, self.to.scalar.mask().into()) as u64
    }

    /// Maps signed order onto unsigned order, and back.
    #[inline]
    fn biased(&self, bits: u64) -> u64 {
        bits ^ self.from.sign_bit()
    }

    /// A shift takes its count modulo the width, as hardware does.
    #[inline]
    fn shift(&self, count: u64) -> u64 {
        count & (self.width() - 1)
    }
}

pub(super) fn code(op: Op, context: &Context) -> Option<Code> {
    common(op, context).or_else(|| rare(op).map(Code::Component))
}

fn common(op: Op, context: &Context) -> Option<Code> {
    let saturates = context.to.saturates;
    Some(match op {
        Op::INeg => rows!(|t, a| t.wrap(a.wrapping_neg())),
        Op::Not => rows!(|t, a| t.wrap(!a)),
        Op::IAdd => rows!(|t, a, b| t.wrap(a.wrapping_add(b))),
        Op::ISub => rows!(|t, a, b| t.wrap(a.wrapping_sub(b))),
        Op::IMul | Op::UMul24 | Op::SMul24 => rows!(|t, a, b| t.wrap(a.wrapping_mul(b))),
        Op::UDiv => rows!(|t, a, b| t.wrap(a.checked_div(b).unwrap_or(u64::MAX))),
        Op::URem => rows!(|_, a, b| a.checked_rem(b).unwrap_or(a)),
        Op::And => rows!(|_, a, b| a & b),
        Op::Or => rows!(|_, a, b| a | b),
        Op::Xor => rows!(|_, a, b| a ^ b),
        Op::Shl => rows!(|t, a, b| t.wrap(a << t.shift(b))),
        Op::UShr => rows!(|t, a, b| a >> t.shift(b)),
        Op::SShr => rows!(|t, a, b| t.wrap((t.signed(a) >> t.shift(b)) as u64)),
        Op::UMin => rows!(|_, a, b| a.min(b)),
        Op::UMax => rows!(|_, a, b| a.max(b)),
        Op::SMin => rows!(|t, a, b| t.biased(t.biased(a).min(t.biased(b)))),
        Op::SMax => rows!(|t, a, b| t.biased(t.biased(a).max(t.biased(b)))),
        Op::IEq => rows!(|_, a, b| (a == b).into()),
        Op::INe => rows!(|_, a, b| (a != b).into()),
        Op::ULt | Op::USubBorrow => rows!(|_, a, b| (a < b).into()),
        Op::ULe => rows!(|_, a, b| (a <= b).into()),
        Op::SLt => rows!(|t, a, b| (t.biased(a) < t.biased(b)).into()),
        Op::SLe => rows!(|t, a, b| (t.biased(a) <= t.biased(b)).into()),
        Op::UConvert if !saturates => rows!(|t, a| t.wrap(a)),
        Op::SConvert if !saturates => rows!(|t, a| t.wrap(t.signed(a) as u64)),
        _ => return None,
    })
}

fn rare(op: Op) -> Option<fn(&Context, [u64; 4]) -> u64> {
    Some(match op {
        Op::IAbs => |t, [a, ..]| t.signed(a).unsigned_abs(),
        Op::ISign => |t, [a, ..]| t.wrap(t.signed(a).signum() as u64),
        Op::BitReverse => |t, [a, ..]| a.reverse_bits() >> (64 - t.width()),
        Op::BitCount => |_, [a, ..]| a.count_ones().into(),
        Op::FindLsb => |t, [a, ..]| t.wrap(highest_bit(a & a.wrapping_neg())),
        Op::UFindMsb => |t, [a, ..]| t.wrap(highest_bit(a)),
        Op::SFindMsb => |t, [a, ..]| t.wrap(highest_bit(t.signed(a).max(!t.signed(a)) as u64)),
        Op::Clz => |t, [a, ..]| u64::from(a.leading_zeros()) + t.width() - 64,
        Op::Ctz => |t, [a, ..]| u64::from(a.trailing_zeros()).min(t.width()),
        Op::UMulHigh => |t, [a, b, ..]| ((u128::from(a) * u128::from(b)) >> t.width()) as u64,
        Op::SMulHigh => |t, [a, b, ..]| t.wrap(((t.wide(a) * t.wide(b)) >> t.width()) as u64),
        Op::UAddCarry => |t, [a, b, ..]| (t.wrap(a.wrapping_add(b)) < a).into(),
        Op::UAddSat => |t, [a, b, ..]| t.clamp_unsigned(a.saturating_add(b).into()),
        Op::SAddSat => |t, [a, b, ..]| t.clamp_signed(t.wide(a) + t.wide(b)),
        Op::USubSat => |_, [a, b, ..]| a.saturating_sub(b),
        Op::SSubSat => |t, [a, b, ..]| t.clamp_signed(t.wide(a) - t.wide(b)),
        Op::UHadd => |_, [a, b, ..]| a.midpoint(b),
        Op::SHadd => |t, [a, b, ..]| t.wrap(((t.wide(a) + t.wide(b)) >> 1) as u64),
        Op::URhadd => |_, [a, b, ..]| a.midpoint(b) + ((a ^ b) & 1),
        Op::SRhadd => |t, [a, b, ..]| t.wrap(((t.wide(a) + t.wide(b) + 1) >> 1) as u64),
        Op::UAbsDiff => |_, [a, b, ..]| a.abs_diff(b),
        Op::SAbsDiff => |t, [a, b, ..]| t.signed(a).abs_diff(t.signed(b)),
        Op::SDiv => |t, [a, b, ..]| match t.signed(b) {
            0 => t.wrap(u64::MAX),
            b => t.wrap(t.signed(a).wrapping_div(b) as u64),
        },
        Op::SRem => |t, [a, b, ..]| t.wrap(remainder(t.signed(a), t.signed(b)) as u64),
        Op::SMod => |t, [a, b, ..]| {
            let (rest, b) = (remainder(t.signed(a), t.signed(b)), t.signed(b));
            t.wrap(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest } as u64)
        },
        Op::Rotate => |t, [a, b, ..]| t.wrap(a << t.shift(b) | a >> t.shift(b.wrapping_neg())),
        Op::UClamp => |_, [a, b, c, _]| a.max(b).min(c),
        Op::SClamp => |t, [a, b, c, _]| t.biased(t.biased(a).max(t.biased(b)).min(t.biased(c))),
        Op::UMadSat => {
            |t, [a, b, c, _]| t.clamp_unsigned(a.saturating_mul(b).saturating_add(c).into())
        }
        Op::SMadSat => |t, [a, b, c, _]| t.clamp_signed(t.wide(a) * t.wide(b) + t.wide(c)),
        Op::UBitfieldExtract => |t, [a, offset, count, _]| a >> t.shift(offset) & ones(count),
        Op::SBitfieldExtract => |t, [a, offset, count, _]| {
            let field = a >> t.shift(offset) & ones(count);
            let is_negative = field > ones(count) >> 1;
            t.wrap(if is_negative { field | !ones(count) } else { field })
        },
        Op::BitfieldInsert => |t, [a, b, offset, count]| {
            let field = ones(count) << t.shift(offset);
            t.wrap(a & !field | b << t.shift(offset) & field)
        },
        Op::UConvert => |t, [a, ..]| t.clamp_unsigned(a.into()),
        Op::SConvert => |t, [a, ..]| t.clamp_signed(t.wide(a)),
        Op::SToUSat => |t, [a, ..]| t.clamp_unsigned(t.wide(a)),
        Op::UToSSat => |t, [a, ..]| t.clamp_signed(a.into()),
        _ => return None,
    })
}

fn highest_bit(bits: u64) -> u64 {
    bits.checked_ilog2().map_or(u64::MAX, u64::from)
}

fn ones(count: u64) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}

fn remainder(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { a.wrapping_rem(b) }
}
