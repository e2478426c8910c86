//! Arithmetic on 8 and 16 bits to arithmetic on 32.

use spv2ir_ir::{
    Attr, Builder, Class, Flags, FloatControls, InstBuf, InstRef, Module, Op, Properties, Scalar,
    Sign, Value, Values,
};

use super::{Alu, run_alone};
use crate::Error;
use crate::rewrite::{Lowering, Term, formula};

/// Computes on `i8`, `i16` and `f16` in 32 bits, with the same results.
///
/// A narrow value remains where it is converted or only moved: by `select`, `bitcast`, vectors,
/// phis, shuffles, memory and calls.
#[derive(Clone, Debug)]
pub struct Widen {
    /// A bit for each scalar type.
    narrow: u32,
}

impl Default for Widen {
    fn default() -> Self {
        Self::only(Self::TYPES)
    }
}

impl Widen {
    /// The types that it can widen.
    pub const TYPES: [Scalar; 3] = [Scalar::I8, Scalar::I16, Scalar::F16];

    /// Widens these of [`Self::TYPES`] alone.
    pub fn only(types: impl IntoIterator<Item = Scalar>) -> Self {
        let types = types.into_iter().filter(|it| Self::TYPES.contains(it));
        Self { narrow: types.fold(0, |mask, it| mask | 1 << it as u32) }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-narrow", self.clone())
    }

    fn is_narrow(&self, scalar: Option<Scalar>) -> bool {
        scalar.is_some_and(|it| self.narrow >> it as u32 & 1 != 0)
    }

    fn widened<'f>(&self, op: Op, a: Term<'f>, sign: Sign) -> Term<'f> {
        match a.ty().element() {
            scalar if !self.is_narrow(scalar) => a,
            Some(Scalar::F16) => a.convert(Scalar::F32),
            _ => match uncut(a).filter(|_| ignores_high_bits(op)) {
                Some(whole) => a.formula.term(whole),
                None => a.resize(sign, Scalar::I32),
            },
        }
    }

    fn compute<'f>(&self, old: &InstBuf, first: Term<'f>) -> Term<'f> {
        let (f, width) = (first.formula, first.width());
        let op = old.alu().unwrap_or(old.op());
        let mut new = old.clone();
        new.set_flags(old.flags() - Flags::NO_WRAP);
        for (position, operand) in new.operands_mut().iter_mut().enumerate() {
            let is_count = position == 1 && matches!(op, Op::Shl | Op::UShr | Op::SShr);
            let (op, sign) = if is_count { (Op::UShr, Sign::Unsigned) } else { (op, sign(op)) };
            *operand = self.widened(op, f.term(*operand), sign).value;
        }
        let operands = Values::from_slice(new.operands());
        let wide = |position: usize| f.term(operands[position]);
        let Some(to) = old.ty().element().filter(|&it| self.is_narrow(Some(it))) else {
            return f.build(|b| b.fold(new.as_new()));
        };
        let rounds_inward = || {
            has_control(&f.module(), Scalar::F16, FloatControls::ROUND_TO_ZERO)
                && old.rounding().is_none()
        };
        let result = match old.op() {
            Op::UMulHigh | Op::SMulHigh => (wide(0) * wide(1)) >> width,
            Op::BitReverse => wide(0).apply(op) >> (32 - width),
            Op::Fma => odd_sum(wide(0).exact() * wide(1), wide(2)),
            Op::FAdd if rounds_inward() => odd_sum(wide(0), wide(1)),
            Op::FSub if rounds_inward() => odd_sum(wide(0), -wide(1)),
            _ => {
                let scalar = if to.is_float() { Scalar::F32 } else { Scalar::I32 };
                new.types_mut()[0] = old.ty().with_element(scalar);
                f.build(|b| b.fold(new.as_new()))
            }
        };
        let greatest = (to.mask() >> 1) as i64;
        match old.alu() {
            _ if to.is_float() => {
                let rounding = old.rounding().map(Attr::Rounding);
                f.build(|b| {
                    b.apply_with(Op::FConvert, &[result.value], rounding.as_slice(), old.ty())
                })
            }
            // An exclusive scan starts at the identity of the narrow type.
            Some(Op::SMin) => result.smin(greatest).resize(Sign::Unsigned, to),
            Some(Op::SMax) => result.smax(!greatest).resize(Sign::Unsigned, to),
            _ => result.resize(Sign::Unsigned, to),
        }
    }
}

impl Lowering for Widen {
    fn wants(&self, op: Op) -> bool {
        self.narrow != 0
            && !only_moves(op)
            && (op.info().class == Class::Alu
                || op.is(Properties::COMPONENTWISE)
                || matches!(op, Op::SubgroupReduce | Op::WorkgroupReduce | Op::Switch))
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let is_narrow = |&value: &Value| self.is_narrow(module.type_of(value).element());
        match inst.op() {
            Op::Switch => is_narrow(&inst.operands()[0]),
            Op::UConvert | Op::SConvert if !inst.flags().contains(Flags::SATURATE) => false,
            _ => inst.operands().iter().chain(inst.results()).any(is_narrow),
        }
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let first = inst.operands()[0];
        if inst.op() == Op::Switch {
            // Cases are stored widened with zeros.
            b.module.operands_mut(inst.id())[0] = b.uconvert(first, Scalar::I32);
            return Ok(None);
        }
        // What depends on the width, as `clz` and `frexp_exponent` do, is composite.
        let expanded = Alu::expand(b, inst);
        Ok(Some(
            expanded
                .unwrap_or_else(|| formula(b, |f| self.compute(inst, f.term(first)).value))
                .into(),
        ))
    }
}

/// Whether an ALU op does nothing that needs arithmetic at the width of its operands.
fn only_moves(op: Op) -> bool {
    use Op::*;
    matches!(op, Vector | Splat | Swizzle | Extract | Insert | Bitcast | Select | Fence | FConvert)
}

fn sign(op: Op) -> Sign {
    use Op::*;
    match op {
        SDiv | SRem | SMin | SMax | SShr | SLt | SLe | SMulHigh | SToF | Pown | Rootn => {
            Sign::Signed
        }
        _ => Sign::Unsigned,
    }
}

fn ignores_high_bits(op: Op) -> bool {
    use Op::*;
    matches!(op, IAdd | ISub | INeg | IMul | And | Or | Xor | Not | Shl)
}

/// The 32-bit integer whose low bits `a` is.
fn uncut(a: Term<'_>) -> Option<Value> {
    let module = a.formula.module();
    let cut =
        module.producer(a.value).filter(|it| it.op() == Op::UConvert && it.flags().is_empty())?;
    Some(cut.operands()[0]).filter(|&whole| module.type_of(whole).element() == Some(Scalar::I32))
}

/// Whether some entry point has this control for floats of this width.
pub(super) fn has_control(module: &Module, scalar: Scalar, control: FloatControls) -> bool {
    module.entry_points.iter().any(|it| it.info.float_controls(scalar).contains(control))
}

/// `a + b`, with its last bit set if it is inexact. Rounding that again to fewer digits gives what
/// rounding once would.
pub(super) fn odd_sum<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let sum = a.exact() + b;
    // Knuth's two-sum gives what the rounding lost.
    let part = sum - a;
    let lost = (a - (sum - part)) + (b - part);
    let toward_zero = sum.bits() + ((sum.bits() ^ lost.bits()).sshr(31));
    sum.except(lost.abs().gt(0.0), (toward_zero | 1).bitcast(sum.ty()))
}
