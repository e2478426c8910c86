//! Arithmetic on scalars, and the ops that build vectors.
//!
//! Where the IR gives any value, LLVM gives poison or worse, so such operands are made harmless.

use spv2ir_ir::{Flags, InstRef, Op};

use super::{Writer, refuse};
use crate::llvm::Result;
use crate::llvm::syntax::{Code, Ty, Val};

/// Whether an op that has an expansion is better left to LLVM.
pub(in crate::llvm) fn is_direct(op: Op) -> bool {
    op == Op::Rotate || intrinsic(op).is_some() || super::float::is_direct(op)
}

/// The intrinsic, and whether it takes a flag that would make an edge case poison.
fn intrinsic(op: Op) -> Option<(&'static str, bool)> {
    Some(match op {
        Op::IAbs => ("abs", true),
        Op::Clz => ("ctlz", true),
        Op::Ctz => ("cttz", true),
        Op::BitCount => ("ctpop", false),
        Op::BitReverse => ("bitreverse", false),
        Op::UMin | Op::UMax | Op::SMin | Op::SMax => (op.info().name, false),
        Op::UAddSat => ("uadd.sat", false),
        Op::SAddSat => ("sadd.sat", false),
        Op::USubSat => ("usub.sat", false),
        Op::SSubSat => ("ssub.sat", false),
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn alu(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (ty, operands) = (self.result_ty(inst)?, self.operands(inst)?);
        let (a, index) = (operands[0], inst.index().unwrap_or(0));
        Ok(match inst.op() {
            Op::Vector => self.vector(ty, &operands),
            Op::Extract => self.code.extract(a, index),
            Op::Select => self.code.select(a, operands[1], operands[2]),
            Op::Bitcast => self.code.cast("bitcast", a, ty),
            _ if a.ty.scalar().is_float() || ty.scalar().is_float() => {
                self.float(inst, ty, operands)?
            }
            op => match integer(self.code, op, inst.flags(), ty, &operands) {
                Some(result) => result,
                None => return refuse(inst),
            },
        })
    }
}

fn integer(code: &mut Code, op: Op, flags: Flags, ty: Ty, operands: &[Val]) -> Option<Val> {
    let (a, b) = (operands[0], *operands.last()?);
    if let Some((name, takes_flag)) = intrinsic(op) {
        let arguments = [operands, &[Ty::BOOL.constant(0)][..usize::from(takes_flag)]].concat();
        let result = code.call(a.ty, &format!("llvm.{name}.{}", a.ty), &arguments);
        return Some(code.resize("zext", result, ty));
    }
    let wrapping = |name: &str| {
        let promises = [(Flags::NO_UNSIGNED_WRAP, " nuw"), (Flags::NO_SIGNED_WRAP, " nsw")];
        promises
            .iter()
            .filter(|it| flags.contains(it.0))
            .fold(name.to_owned(), |text, it| text + it.1)
    };
    Some(match op {
        Op::IAdd => code.binary(&wrapping("add"), a, b),
        Op::ISub => code.binary(&wrapping("sub"), a, b),
        Op::IMul => code.binary(&wrapping("mul"), a, b),
        Op::INeg => code.binary("sub", ty.constant(0), a),
        Op::And | Op::Or | Op::Xor => code.binary(op.info().name, a, b),
        Op::Not => code.binary("xor", a, ty.constant(u64::MAX)),
        Op::Shl => shift(code, &wrapping("shl"), a, b),
        Op::UShr => shift(code, "lshr", a, b),
        Op::SShr => shift(code, "ashr", a, b),
        Op::Rotate => code.call(ty, &format!("llvm.fshl.{ty}"), &[a, a, b]),
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => divide(code, op, a, b),
        Op::UMulHigh => high_half(code, "zext", a, b),
        Op::SMulHigh => high_half(code, "sext", a, b),
        Op::UFindMsb => {
            let zeros = integer(code, Op::Clz, flags, ty, operands)?;
            code.binary("sub", ty.constant((ty.bits() - 1).into()), zeros)
        }
        Op::UConvert => code.resize("zext", a, ty),
        Op::SConvert => code.resize("sext", a, ty),
        Op::IEq => code.compare("icmp eq", a, b),
        Op::INe => code.compare("icmp ne", a, b),
        Op::ULt | Op::ULe | Op::SLt | Op::SLe => code.compare(&format!("icmp {op}"), a, b),
        _ => return None,
    })
}

fn shift(code: &mut Code, name: &str, a: Val, count: Val) -> Val {
    let count = code.resize("zext", count, a.ty);
    let count = code.binary("and", count, a.ty.constant((a.ty.bits() - 1).into()));
    code.binary(name, a, count)
}

/// Divides by 1 in place of a divisor that would trap.
fn divide(code: &mut Code, op: Op, a: Val, b: Val) -> Val {
    let mut traps = code.compare("icmp eq", b, b.ty.constant(0));
    if matches!(op, Op::SDiv | Op::SRem) {
        let is_least = code.compare("icmp eq", a, a.ty.constant(1 << (a.ty.bits() - 1)));
        let negates = code.compare("icmp eq", b, b.ty.constant(u64::MAX));
        let overflows = code.binary("and", is_least, negates);
        traps = code.binary("or", traps, overflows);
    }
    let divisor = code.select(traps, b.ty.constant(1), b);
    code.binary(op.info().name, a, divisor)
}

fn high_half(code: &mut Code, extension: &str, a: Val, b: Val) -> Val {
    let wide = Ty::int(2 * a.ty.bits());
    let [x, y] = [a, b].map(|factor| code.cast(extension, factor, wide));
    let product = code.binary("mul", x, y);
    let high = code.binary("lshr", product, wide.constant(a.ty.bits().into()));
    code.cast("trunc", high, a.ty)
}
