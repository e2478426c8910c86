//! Writes IR instructions, each checked against its op's signature.
//!
//! [`Builder::write`] takes an instruction just as it is given. The other verbs add those
//! decorations of the current instruction that apply: `produce` and `effect` for any op, `alu` and
//! `compute` for arithmetic, and `rearrange` for an op that only moves bits.

use spv2ir_ir::{Constant, Cursor, Inst, Rule, SignatureError};

use crate::builder::prelude::*;

impl Builder<'_> {
    /// Checks an instruction, writes it, and returns its first result, if it has one. Within an
    /// OpSpecConstantOp it is evaluated instead.
    #[inline(never)]
    pub fn write(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        flags: Flags,
        results: &[Type],
    ) -> Result<Value> {
        self.write_inlined(op, operands, attrs, flags, results)
    }

    /// As [`Self::write`], for the commonest instructions. Given a known op and lists of known
    /// lengths, it compiles to a few comparisons and stores.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write_inlined(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        flags: Flags,
        results: &[Type],
    ) -> Result<Value> {
        Ok(if self.folding {
            self.fold(op, operands, attrs, flags, results)?
        } else {
            let new = NewInst::new(op, operands, results).attrs(attrs).flags(flags);
            self.insert(Cursor::End(self.region), new)?.1
        })
    }

    /// Writes an instruction that meets its signature by the way that it was made.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write_sound(&mut self, new: NewInst<'_>) -> Value {
        debug_assert_eq!(self.module.check_signature(&new), Ok(()));
        self.module.insert_inlined(Cursor::End(self.region), new, self.origin).1
    }

    #[inline(always)]
    fn insert(&mut self, at: Cursor, new: NewInst<'_>) -> Result<(Inst, Value)> {
        self.check(&new)?;
        Ok(self.module.insert_inlined(at, new, self.origin))
    }

    #[inline(always)]
    pub fn check(&self, new: &NewInst<'_>) -> Result {
        match self.module.check_signature(new) {
            Ok(()) => Ok(()),
            Err(error) => Err(self.mismatch(new.op, new.operands, new.results, error)),
        }
    }

    #[cold]
    fn mismatch(
        &self,
        op: Op,
        operands: &[Value],
        results: &[Type],
        error: SignatureError,
    ) -> crate::Error {
        // Only Vulkan says that a uniform block is read-only.
        if matches!(
            op,
            Op::Store | Op::Copy | Op::Atomic | Op::AtomicStore | Op::AtomicCompareExchange
        ) && operands.first().is_some_and(|&to| self.type_of(to).points_into(Space::Uniform))
        {
            return error!(
                Unsupported,
                "Unhandled write to a Uniform block, which is read-only memory"
            );
        }
        let list = |types: &mut dyn Iterator<Item = Type>| {
            let names = types.take(16).map(|ty| self.module.display_type(ty).to_string());
            names.collect::<Vec<_>>().join(", ")
        };
        let operands = list(&mut operands.iter().map(|&value| self.type_of(value)));
        let results = list(&mut results.iter().copied());
        let arrow = if results.is_empty() { "" } else { " -> " };
        error!(Invalid, "{error}, in {op}({operands}){arrow}{results}")
    }

    /// The decorations of the current instruction that apply to an op that is not ALU.
    #[inline(always)]
    pub fn flags_for(&self, results: &[Type]) -> Flags {
        match results {
            [first, ..] if first.is_numeric() => {
                self.outcome.flags & (Flags::RELAXED | Flags::EXACT)
            }
            _ => Flags::empty(),
        }
    }

    /// Writes an instruction that has one result.
    pub fn produce(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        ty: Type,
    ) -> Result<Value> {
        self.write(op, operands, attrs, self.flags_for(&[ty]), &[ty])
    }

    /// Writes an instruction that has any number of results.
    pub fn produce_all(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        results: &[Type],
    ) -> Result<Values> {
        let new = NewInst::new(op, operands, results).attrs(attrs).flags(self.flags_for(results));
        let (inst, _) = self.insert(Cursor::End(self.region), new)?;
        Ok(Values::from_slice(self.module.inst(inst).results()))
    }

    /// Writes an instruction that has no result.
    pub fn effect(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Result {
        self.write(op, operands, attrs, Flags::empty(), &[]).map(drop)
    }

    /// Writes arithmetic.
    #[inline(always)]
    pub fn alu(&mut self, op: Op, operands: &[Value], ty: Type) -> Result<Value> {
        let Outcome { flags, rounding, fast_math, .. } = self.outcome;
        Ok(if rounding.is_none() && fast_math.is_none() {
            self.write_inlined(op, operands, &[], flags, &[ty])?
        } else {
            self.write(op, operands, &self.float_attrs(), flags, &[ty])?
        })
    }

    #[cold]
    pub fn float_attrs(&self) -> Attrs {
        let Outcome { rounding, fast_math, .. } = self.outcome;
        rounding.map(Attr::Rounding).into_iter().chain(fast_math.map(Attr::FastMath)).collect()
    }

    /// As [`Self::alu`], for an op whose result type follows from its first operand.
    pub fn compute(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let first = self.type_of(operands[0]);
        let ty = match op.info().results[0] {
            Rule::Same => first,
            rule => rule.implied(&self.module.types, first).unwrap_or(first),
        };
        self.alu(op, operands, ty)
    }

    /// Writes an op that only moves bits, or gives its result when the operands are constants.
    #[inline(always)]
    pub fn rearrange(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        ty: Type,
    ) -> Result<Value> {
        let flags = self.outcome.flags & Flags::RELAXED;
        let moves = matches!(op, Op::Extract | Op::Insert | Op::Swizzle | Op::Vector | Op::Splat);
        let is_known = |&value: &Value| match self.module.as_constant(value) {
            Some(Constant::Open(_)) => moves,
            content => matches!(content, Some(Constant::Bits(_))),
        };
        Ok(if operands.iter().all(is_known) {
            self.fold(op, operands, attrs, flags, &[ty])?
        } else {
            self.write_inlined(op, operands, attrs, flags, &[ty])?
        })
    }

    /// New function memory, which stands at the function's start.
    #[inline(always)]
    pub fn local(&mut self, ty: Type, attrs: &[Attr], flags: Flags) -> Result<Value> {
        let Some(at) = self.body.locals else { return Err(self.not_constant(Op::Local)) };
        let results = [self.module.types.pointer(Space::Function, ty)?];
        let new = NewInst::new(Op::Local, &[], &results).attrs(attrs).flags(flags);
        let (inst, pointer) = self.insert(at, new)?;
        self.body.locals = Some(Cursor::After(inst));
        Ok(pointer)
    }
}
