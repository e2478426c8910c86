//! The ops that move bits and components without computing.

use super::{Code, Components, Context};
use crate::Op;

pub(super) fn code(op: Op) -> Option<Code> {
    Some(Code::Rows(match op {
        Op::Vector | Op::Splat => |_, operands, result| {
            let rows = result.chunks_exact_mut(operands[0].len());
            rows.zip(operands.iter().cycle()).for_each(|(row, from)| row.copy_from_slice(from));
        },
        Op::Swizzle => |t, operands, result| {
            let lanes = result.len() / t.result_count;
            for (row, from) in result.chunks_exact_mut(lanes).zip(t.lanes.iter()) {
                row.copy_from_slice(&operands[0][from as usize * lanes..][..lanes]);
            }
        },
        Op::Extract => |t, operands, result| {
            result.copy_from_slice(&operands[0][t.index * result.len()..][..result.len()]);
        },
        Op::Insert => |t, operands, result| {
            let lanes = operands[1].len();
            result.copy_from_slice(operands[0]);
            result[t.index * lanes..][..lanes].copy_from_slice(operands[1]);
        },
        Op::ExtractDynamic => |t, operands, result| {
            let lanes = result.len();
            for (lane, (slot, &index)) in result.iter_mut().zip(operands[1]).enumerate() {
                let exists = index < t.count as u64;
                *slot = if exists { operands[0][index as usize * lanes + lane] } else { 0 };
            }
        },
        Op::InsertDynamic => |t, operands, result| {
            let lanes = operands[1].len();
            result.copy_from_slice(operands[0]);
            for (lane, (&bits, &index)) in operands[1].iter().zip(operands[2]).enumerate() {
                if index < t.count as u64 {
                    result[index as usize * lanes + lane] = bits;
                }
            }
        },
        Op::Select => select,
        Op::Bitcast => |t, operands, result| {
            if t.count == t.result_count {
                result.copy_from_slice(operands[0]);
            } else {
                super::by_lane(t, operands, result, regroup);
            }
        },
        _ => return None,
    }))
}

fn select(_: &Context, operands: &[&[u64]], result: &mut [u64]) {
    let span = operands[0].len();
    let choices = operands[1].chunks_exact(span).zip(operands[2].chunks_exact(span));
    for (result, (a, b)) in result.chunks_exact_mut(span).zip(choices) {
        for ((slot, &condition), (&a, &b)) in
            result.iter_mut().zip(operands[0]).zip(a.iter().zip(b))
        {
            *slot = b ^ (a ^ b) & condition.wrapping_neg();
        }
    }
}

/// The same bits in components of another width.
fn regroup(t: &Context, [a, ..]: &[Components; 3]) -> Components {
    let (from, to) = (t.from.scalar.bits() as usize, t.to.scalar.bits() as usize);
    // The longest run that never straddles two components.
    let run = 1 << (from | to).trailing_zeros();
    let mut result = Components::default();
    for at in (0..t.count * from).step_by(run) {
        result[at / to] |= (a[at / from] >> (at % from) & u64::MAX >> (64 - run)) << (at % to);
    }
    result
}
