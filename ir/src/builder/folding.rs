//! Writing an op only when its result is not already at hand.

use smallvec::SmallVec;

use super::Builder;
use crate::{Attr, Class, FastMath, Flags, Module, NewInst, Op, Properties, Type, Value};

fn is_geometric(op: Op) -> bool {
    use Op::*;
    matches!(op, Dot | Length | Distance | Normalize | Cross | Reflect | FaceForward | Refract)
}

impl Builder<'_> {
    /// Writes an instruction that has one result, unless [`Module::known_result`] has that.
    pub fn fold(&mut self, new: NewInst<'_>) -> Value {
        if let Some(known) = self.module.known_result(&new) {
            return known;
        }
        let new = NewInst { results: &[new.results[0]], ..new };
        let (inst, result) = self.module.insert_inlined(self.cursor, new, self.origin);
        self.step_past(inst);
        result
    }

    /// Folds or writes an op with these attributes and this result type. Arithmetic on floats also
    /// gets [`Self::float_flags`] and [`Self::fast_math`].
    #[inline]
    pub fn apply_with(&mut self, op: Op, operands: &[Value], attrs: &[Attr], ty: Type) -> Value {
        let computes = matches!(op.info().class, Class::Alu | Class::Stage)
            && (op.is(Properties::COMPONENTWISE) || is_geometric(op))
            && operands.first().is_some_and(|&first| self.module.type_of(first).is_float());
        let flags = if computes { self.float_flags } else { Flags::empty() };
        let new = NewInst::new(op, operands, std::slice::from_ref(&ty)).flags(flags);
        let Some(fast_math) = self.fast_math.filter(|_| computes) else {
            return self.fold(new.attrs(attrs));
        };
        self.fold_with_fast_math(new.attrs(attrs), fast_math)
    }

    fn fold_with_fast_math(&mut self, new: NewInst<'_>, fast_math: FastMath) -> Value {
        let attrs: SmallVec<[Attr; 4]> =
            new.attrs.iter().copied().chain([Attr::FastMath(fast_math)]).collect();
        self.fold(new.attrs(&attrs))
    }
}

impl Module {
    /// A value that already equals the one result of an instruction: the constant that
    /// [`Self::fold`] gives, or what follows from an identity such as `x + 0`, a conversion to the
    /// same type, or a component of a vector that was just put together.
    #[inline(always)]
    pub fn known_result(&mut self, new: &NewInst<'_>) -> Option<Value> {
        let (&first, &ty) = (new.operands.first()?, new.results.first()?);
        let is = |position: usize, bits: u64| {
            self.as_bits(new.operands[position]).is_some_and(|all| all.iter().all(|&it| it == bits))
        };
        let known = match (new.op, new.attrs) {
            (Op::IAdd | Op::ISub | Op::Or | Op::Xor | Op::Shl | Op::UShr | Op::SShr, _)
                if is(1, 0) =>
            {
                Some(first)
            }
            (Op::IAdd | Op::Or | Op::Xor, _) if is(0, 0) => Some(new.operands[1]),
            (Op::IMul | Op::UDiv, _) if is(1, 1) => Some(first),
            (Op::IMul | Op::UMulHigh | Op::And, _) if is(0, 0) || is(1, 0) => Some(self.zero(ty)),
            (Op::Select, _) if is(0, 0) => Some(new.operands[2]),
            (Op::Select, _) if is(0, 1) => Some(new.operands[1]),
            (Op::Bitcast | Op::UConvert | Op::SConvert | Op::Vector | Op::Extract, _)
                if self.type_of(first) == ty =>
            {
                Some(first)
            }
            (Op::Bitcast, _) => (self.producer(first))
                .filter(|cast| cast.op() == Op::Bitcast)
                .map(|cast| cast.operands()[0])
                .filter(|&original| self.type_of(original) == ty),
            (Op::Extract, &[Attr::Index(index)]) => self.component(first, index),
            (Op::Escape, _) if self.home(first).is_none() => Some(first),
            _ => None,
        };
        known.or_else(|| self.is_constant(first).then(|| self.fold_constants(new))?)
    }

    #[inline(never)]
    fn fold_constants(&mut self, new: &NewInst<'_>) -> Option<Value> {
        new.operands.iter().all(|&it| self.is_constant(it)).then(|| self.fold(new))?
    }

    /// The scalar that a vector was given as one of its components.
    fn component(&mut self, vector: Value, index: u32) -> Option<Value> {
        if let Some(components) = self.as_bits(vector) {
            let bits = *components.get(index as usize)?;
            return Some(self.splat(self.type_of(vector).with_count(1), bits));
        }
        let made = self.producer(vector)?;
        match made.op() {
            Op::Vector => made.operands().get(index as usize).copied(),
            Op::Splat => Some(made.operands()[0]),
            _ => None,
        }
    }
}
