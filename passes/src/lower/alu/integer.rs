//! The expansions of integer ops. Each is exact, and needs no wider type.

use spv2ir_ir::{Op, Sign};

use super::Expansion;
use crate::rewrite::Term;

pub(super) fn expansion(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::IAbs => |[a, ..], _| a.smax(-a),
        Op::ISign => |[a, ..], _| a.smax(-1).smin(1),
        Op::UClamp => |[a, b, c, _], _| a.umax(b).umin(c),
        Op::SClamp => |[a, b, c, _], _| a.smax(b).smin(c),
        Op::UMul24 | Op::SMul24 => |[a, b, ..], _| a * b,
        Op::FindLsb => |[a, ..], _| (a & -a).apply(Op::UFindMsb),
        Op::SFindMsb => |[a, ..], _| (a ^ sign_mask(a)).apply(Op::UFindMsb),
        Op::Clz => |[a, ..], _| a.constant(a.width() - 1) - a.apply(Op::UFindMsb),
        Op::Ctz => |[a, ..], _| a.apply(Op::FindLsb).umin(a.width()),
        Op::UAddCarry => |[a, b, ..], _| a.constant(1).or_else((a + b).ult(a), 0),
        Op::USubBorrow => |[a, b, ..], _| a.constant(1).or_else(a.ult(b), 0),
        Op::UAddSat => |[a, b, ..], _| a + b.umin(!a),
        Op::USubSat => |[a, b, ..], _| a.umax(b) - b,
        Op::SAddSat => |[a, b, ..], _| {
            let sum = a + b;
            sum.except(((sum ^ a) & (sum ^ b)).lt(0), limit_toward(a))
        },
        Op::SSubSat => |[a, b, ..], _| {
            let difference = a - b;
            difference.except(((difference ^ a) & (a ^ b)).lt(0), limit_toward(a))
        },
        Op::UHadd => |[a, b, ..], _| (a & b) + ((a ^ b) >> 1),
        Op::SHadd => |[a, b, ..], _| (a & b) + (a ^ b).sshr(1),
        Op::URhadd => |[a, b, ..], _| (a | b) - ((a ^ b) >> 1),
        Op::SRhadd => |[a, b, ..], _| (a | b) - (a ^ b).sshr(1),
        Op::UAbsDiff => |[a, b, ..], _| a.umax(b) - a.umin(b),
        Op::SAbsDiff => |[a, b, ..], _| a.smax(b) - a.smin(b),
        Op::SMod => |[a, b, ..], _| {
            let rest = a.with(Op::SRem, b);
            rest.except(rest.ne(0) & (rest ^ b).lt(0), rest + b)
        },
        Op::Rotate => |[a, b, ..], _| a << (b & (a.width() - 1)) | a >> (-b & (a.width() - 1)),
        Op::UMadSat => {
            |[a, b, c, _], _| (a * b).with(Op::UAddSat, c).except(a.with(Op::UMulHigh, b).ne(0), -1)
        }
        Op::SMadSat => |[a, b, c, _], _| {
            let product = a * b;
            let high = a.with(Op::SMulHigh, b) + sign_mask(c) + product.with(Op::UAddCarry, c);
            let low = product + c;
            low.except(high.ne(sign_mask(low)), limit_toward(high))
        },
        Op::UBitfieldExtract => |[a, offset, count, _], _| a >> offset & ones(a, count),
        Op::SBitfieldExtract => |[a, offset, count, _], _| {
            let mask = ones(a, count);
            let sign = mask ^ (mask >> 1);
            ((a >> offset & mask) ^ sign) - sign
        },
        Op::BitfieldInsert => {
            |[a, b, offset, count], _| a ^ (a ^ (b << offset)) & (ones(a, count) << offset)
        }
        _ => return None,
    })
}

/// All ones where `a` is negative.
fn sign_mask(a: Term<'_>) -> Term<'_> {
    a.sshr(a.width() - 1)
}

/// The signed extreme that has the sign of `a`.
fn limit_toward(a: Term<'_>) -> Term<'_> {
    sign_mask(a) ^ (a.scalar().mask() >> 1) as i64
}

/// The scalar, as wide as `a`, whose low `count` bits are set. `count` may be the whole width.
fn ones<'e>(a: Term<'e>, count: Term<'e>) -> Term<'e> {
    let count = count.resize(Sign::Unsigned, a.scalar());
    (!(count.constant(-1) << count)).or_else(count.ult(a.width()), -1)
}
