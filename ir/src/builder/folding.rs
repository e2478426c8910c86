//! Writing an op only when its result is not already at hand.

use smallvec::SmallVec;

use super::Builder;
use crate::{Attr, Class, Flags, Module, NewInst, Op, Properties, Type, Value};

fn is_geometric(op: Op) -> bool {
    use Op::*;
    matches!(op, Dot | Length | Distance | Normalize | Cross | Reflect | FaceForward | Refract)
}

impl Builder<'_> {
    /// Writes an instruction that has one result, unless [`Module::known_result`] has that.
    pub fn fold(&mut self, new: NewInst<'_>) -> Value {
        self.module.known_result(&new).unwrap_or_else(|| {
            let inst = self.inst(new);
            self.module.inst(inst).result()
        })
    }

    /// Folds or writes an op with these attributes and this result type. Arithmetic on floats also
    /// gets [`Self::float_flags`] and [`Self::fast_math`].
    pub fn apply_with(&mut self, op: Op, operands: &[Value], attrs: &[Attr], ty: Type) -> Value {
        let computes = matches!(op.info().class, Class::Alu | Class::Stage)
            && (op.is(Properties::COMPONENTWISE) || is_geometric(op))
            && operands.first().is_some_and(|&first| self.module.type_of(first).is_float());
        let flags = if computes { self.float_flags } else { Flags::empty() };
        let new = NewInst::new(op, operands, std::slice::from_ref(&ty)).flags(flags);
        let Some(fast_math) = self.fast_math.filter(|_| computes) else {
            return self.fold(new.attrs(attrs));
        };
        let attrs: SmallVec<[Attr; 4]> =
            attrs.iter().copied().chain([Attr::FastMath(fast_math)]).collect();
        self.fold(new.attrs(&attrs))
    }
}

impl Module {
    /// A value that already equals the one result of an instruction: the constant that
    /// [`Self::fold`] gives, or what follows from an identity such as `x + 0`, a conversion to the
    /// same type, or a component of a vector that was just put together.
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
        known.or_else(|| self.is_constant(first).then(|| self.fold(new))?)
    }

    /// The scalar that a vector was given as one of its components.
    fn component(&self, vector: Value, index: u32) -> Option<Value> {
        let made = self.producer(vector)?;
        match made.op() {
            Op::Vector => made.operands().get(index as usize).copied(),
            Op::Splat => Some(made.operands()[0]),
            _ => None,
        }
    }
}
