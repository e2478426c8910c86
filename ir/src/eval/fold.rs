//! Constant folding.

use smallvec::SmallVec;

use super::{Components, EvalMode, Evaluator};
use crate::{Attr, Class, Constant, FastMath, Flags, Module, NewInst, Op, Type, Value};

impl Module {
    /// The constant that an ALU op gives on constant operands, where undef counts as zero. The
    /// instruction must meet [`Self::check_signature`].
    ///
    /// It follows the float controls of the entry points, and gives nothing when they disagree on
    /// the result. Nor does it fold an exact `fmad` that a target could round in another way, or an op
    /// on an open constant or the address of a variable.
    pub fn fold(&mut self, inst: &NewInst<'_>) -> Option<Value> {
        let is_constant = |&value: &Value| {
            self.as_constant(value).is_some_and(|it| !matches!(it, Constant::Open(_)))
        };
        if !inst.operands.iter().all(is_constant) || inst.op.info().class != Class::Alu {
            return None;
        }
        let ty = *inst.results.first()?;
        if let (Op::Select, &[condition, a, b], false) = (inst.op, inst.operands, ty.is_numeric()) {
            return Some(if self.as_scalar(condition) == Some(1) { a } else { b });
        }
        let is_address =
            |&value: &Value| matches!(self.as_constant(value), Some(Constant::Address(..)));
        if inst.operands.iter().any(is_address) {
            return None;
        }
        let bits = self.evaluate(inst, ty)?;
        if inst.op == Op::FMad && self.is_invariant(inst, ty) {
            let fused = self.evaluate(&NewInst { op: Op::Fma, ..*inst }, ty)?;
            (fused == bits).then_some(())?;
        }
        Some(self.constant(ty, Constant::Bits(&bits[..ty.count() as usize])))
    }

    /// Whether an `fmad` must give what every other such one does on equal operands. Under
    /// fast-math flags, a shader says so by leaving out `contract`.
    fn is_invariant(&self, inst: &NewInst<'_>, ty: Type) -> bool {
        let forbids = |allowed: FastMath| !allowed.contains(FastMath::CONTRACT);
        let own = inst.attrs.iter().find_map(|attr| match *attr {
            Attr::FastMath(allowed) => Some(allowed),
            _ => None,
        });
        let mut defaults = self.entry_points.iter().flat_map(|it| it.info.fast_math(ty.element()?));
        inst.flags.contains(Flags::EXACT)
            || !self.environment().is_kernel() && own.map_or_else(|| defaults.any(forbids), forbids)
    }

    fn evaluate(&self, inst: &NewInst<'_>, ty: Type) -> Option<Components> {
        let zero = Components::default();
        let types: SmallVec<[Type; 4]> = inst.operands.iter().map(|&v| self.type_of(v)).collect();
        let bits = |&value: &Value| {
            self.as_bits(value).unwrap_or(&zero[..self.type_of(value).count() as usize])
        };
        let operands: SmallVec<[&[u64]; 4]> = inst.operands.iter().map(bits).collect();
        let under = |mode: EvalMode| {
            let mut result = zero;
            Evaluator::new(inst.op, &types, ty, inst.attrs, inst.flags, mode)?
                .run(&operands, &mut result[..ty.count() as usize]);
            Some(result)
        };
        let plain = EvalMode::new(self.environment());
        if !ty.is_float() && !types.iter().any(|ty| ty.is_float()) {
            return under(plain);
        }
        let mut modes = self.entry_points.iter().map(|entry| plain.float_controls(&entry.info));
        let first = modes.next().unwrap_or(plain);
        let result = under(first)?;
        modes.all(|mode| mode == first || under(mode) == Some(result)).then_some(result)
    }
}
