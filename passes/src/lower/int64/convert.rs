//! Conversions to and from 64-bit scalars.

use spv2ir_ir::{Attr, InstBuf, Op, Scalar, Sign, Type};

use super::{halves, join};
use crate::rewrite::Term;

const TWO_TO_32: f64 = 4_294_967_296.0;

pub(super) fn lower<'e>(old: &InstBuf, a: Term<'e>) -> Option<Term<'e>> {
    let to = old.ty().element()?;
    let sign = match old.op() {
        Op::SConvert | Op::SToF | Op::FToS => Sign::Signed,
        _ => Sign::Unsigned,
    };
    Some(match old.op() {
        Op::UConvert | Op::SConvert => resize(a, sign, to),
        Op::BitCount if a.scalar() == Scalar::I64 => {
            let [low, high] = halves(a).map(|half| half.to(Op::BitCount, Scalar::I32));
            (low + high).resize(sign, to)
        }
        Op::BitCount | Op::LgammaSign | Op::RemquoQuotient => {
            redo(old, a, Type::I32).resize(Sign::Signed, to)
        }
        Op::FToU | Op::FToS => from_float(a, sign),
        Op::UToF | Op::SToF if to == Scalar::F64 => {
            let [low, high] = halves(a.exact());
            let parts = [(high.to(old.op(), to) * TWO_TO_32).value, low.to(Op::UToF, to).value];
            let rounding = old.rounding().map(Attr::Rounding);
            a.formula.build(|b| b.apply_with(Op::FAdd, &parts, rounding.as_slice(), old.ty()))
        }
        Op::UToF | Op::SToF => to_narrow_float(old, a, sign, to),
        _ => return None,
    })
}

/// The same instruction with another first operand and another result type.
pub(super) fn redo<'e>(old: &InstBuf, first: Term<'e>, ty: Type) -> Term<'e> {
    let mut new = old.clone();
    (new.operands_mut()[0], new.types_mut()[0]) = (first.value, ty);
    first.formula.build(|b| b.fold(new.as_new()))
}

fn resize(a: Term<'_>, sign: Sign, to: Scalar) -> Term<'_> {
    match (a.scalar(), to) {
        (Scalar::I64, Scalar::I64) => a,
        (Scalar::I64, _) => halves(a)[0].resize(sign, to),
        _ => {
            let low = a.resize(sign, Scalar::I32);
            join(low, if sign == Sign::Signed { low.sshr(31) } else { low.constant(0) })
        }
    }
}

/// Each step is exact: the high half takes the leading bits of the fraction, and the low the rest.
fn from_float(a: Term<'_>, sign: Sign) -> Term<'_> {
    let a = a.exact();
    let a = if a.width() < 32 { a.to(Op::FConvert, Scalar::F32) } else { a };
    let whole = a.abs().apply(Op::Trunc);
    let high = (whole * TWO_TO_32.recip()).apply(Op::Trunc);
    let [low, high] = [whole - high * TWO_TO_32, high].map(|half| half.to(Op::FToU, Scalar::I32));
    let magnitude = join(low, high);
    if sign == Sign::Signed { magnitude.except(a.lt(0.0), -magnitude) } else { magnitude }
}

/// Shifts `a` down until it fits in 32 bits, and sets the lowest if any set bit was dropped. That
/// rounds the same in every direction, since the float has far fewer digits.
fn to_narrow_float<'e>(old: &InstBuf, a: Term<'e>, sign: Sign, to: Scalar) -> Term<'e> {
    let a = a.exact();
    let (shift, excess) = match sign {
        Sign::Signed => (Op::SShr, halves((a ^ a.sshr(63)) >> 31)[0]),
        _ => (Op::UShr, halves(a)[1]),
    };
    let dropped = excess.apply(Op::UFindMsb) + 1;
    let kept = a.with(shift, dropped);
    let low = halves(kept)[0];
    let rounded = redo(old, low.or_else((kept << dropped).eq(a), low | 1), old.ty());
    let scale = || ((dropped + 127) << 23).bitcast(Type::F32);
    match to {
        Scalar::F32 => rounded * scale(),
        Scalar::BF16 => rounded * scale().to(Op::FConvert, to),
        // These formats overflow long before any bit is dropped.
        _ => rounded,
    }
}
