//! Constant folding.

use smallvec::SmallVec;

use super::{Components, EvalMode, Evaluator};
use crate::{Attr, Class, Constant, FastMath, Flags, Inst, Module, NewInst, Op, Type, Value};

/// With more entry points, floats are not folded, since each fold reads the modes of them all.
const MAX_CONSULTED: usize = 1024;

impl Module {
    /// The constant that an ALU op gives on constant operands, where undef counts as zero. The
    /// instruction must meet [`Self::check_signature`].
    ///
    /// It follows the float controls of the entry points, and gives nothing when they disagree on
    /// the result. Nor does it fold an exact `fmad` that a target could round in another way, or an op
    /// on an open constant or the address of a variable.
    pub fn fold(&mut self, inst: &NewInst<'_>) -> Option<Value> {
        let mut bits = Components::default();
        let folded = self.compute(inst, &mut bits)?;
        Some(self.intern_folded(folded, &bits))
    }

    /// The constant that an instruction would [fold](Self::fold) to on these operands, or else on
    /// its own.
    pub fn fold_inst(&mut self, inst: Inst, operands: Option<&[Value]>) -> Option<Value> {
        let (view, mut bits) = (self.inst(inst), Components::default());
        let types = [self.type_of(*view.results().first()?)];
        let new = NewInst::new(view.op(), operands.unwrap_or(view.operands()), &types);
        let folded = self.compute(&new.attrs(view.attrs()).flags(view.flags()), &mut bits)?;
        Some(self.intern_folded(folded, &bits))
    }

    #[inline]
    fn intern_folded(&mut self, folded: Folded, bits: &Components) -> Value {
        match folded {
            Folded::Operand(value) => value,
            Folded::Bits(ty) => self.constant(ty, Constant::Bits(&bits[..ty.count() as usize])),
        }
    }

    fn compute(&self, inst: &NewInst<'_>, bits: &mut Components) -> Option<Folded> {
        let ty = *inst.results.first().filter(|_| inst.op.info().class == Class::Alu)?;
        if let (Op::Select, &[condition, a, b], false) = (inst.op, inst.operands, ty.is_numeric()) {
            let is_fixed =
                |&it| self.as_constant(it).is_some_and(|it| !matches!(it, Constant::Open(_)));
            let chosen = if self.as_scalar(condition) == Some(1) { a } else { b };
            return inst.operands.iter().all(is_fixed).then_some(Folded::Operand(chosen));
        }
        self.evaluate(inst, ty, bits)?;
        if inst.op == Op::FMad && self.is_invariant(inst, ty) {
            let mut fused = Components::default();
            self.evaluate(&NewInst { op: Op::Fma, ..*inst }, ty, &mut fused)?;
            (fused == *bits).then_some(())?;
        }
        Some(Folded::Bits(ty))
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

    fn evaluate(&self, inst: &NewInst<'_>, ty: Type, result: &mut Components) -> Option<()> {
        static ZERO: Components = [0; Type::MAX_COMPONENTS as usize];
        let (mut types, mut operands) = (SmallVec::<[Type; 4]>::new(), SmallVec::<[_; 4]>::new());
        for &operand in inst.operands {
            operands.push(match self.as_constant(operand)? {
                Constant::Bits(bits) => bits,
                Constant::Open(_) | Constant::Address(..) => return None,
                _ => &ZERO[..self.type_of(operand).count() as usize],
            });
            types.push(self.type_of(operand));
        }
        let under = |mode: EvalMode, result: &mut Components| {
            let evaluator = Evaluator::new(inst.op, &types, ty, inst.attrs, inst.flags, mode)?;
            evaluator.run(&operands, &mut result[..ty.count() as usize]);
            Some(())
        };
        let plain = EvalMode::new(self.environment());
        let has_floats = ty.is_float() || types.iter().any(|ty| ty.is_float());
        let entries = if has_floats { &self.entry_points[..] } else { &[] };
        (entries.len() <= MAX_CONSULTED).then_some(())?;
        let mut modes = entries.iter().map(|entry| plain.float_controls(&entry.info));
        let first = modes.next().unwrap_or(plain);
        under(first, result)?;
        let agrees = |mode| {
            let mut other = ZERO;
            under(mode, &mut other).is_some() && other == *result
        };
        modes.filter(|&mode| mode != first).all(agrees).then_some(())
    }
}

enum Folded {
    /// It is one of the operands.
    Operand(Value),
    /// Its components have been computed.
    Bits(Type),
}
