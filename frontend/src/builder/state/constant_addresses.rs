//! The pointer conversions and access chains of OpSpecConstantOp, and the sums that LLVM makes of
//! their integers.

use spv2ir_ir::{Constant, Def};

use crate::builder::prelude::*;

/// An address that is known before the program runs.
#[derive(Clone, Copy)]
struct Address {
    /// The pointer to the variable that it counts from. With none, it counts from null.
    variable: Option<Value>,
    /// It wraps.
    bytes: u64,
}

impl Address {
    fn after(self, bytes: u64) -> Self {
        Self { bytes: self.bytes.wrapping_add(bytes), ..self }
    }
}

impl Builder<'_> {
    /// What a pointer or an integer holds.
    fn address_in(&self, value: Value) -> Option<Address> {
        let (variable, bytes) = match self.module.def(value) {
            Def::Variable(_) => (Some(value), 0),
            Def::Constant(Constant::Address(variable, offset)) => (Some(variable), offset as u64),
            Def::Constant(Constant::Absolute(bytes) | Constant::Bits(&[bytes])) => (None, bytes),
            Def::Constant(Constant::Zero) => (None, 0),
            _ => return None,
        };
        Some(Address { variable, bytes })
    }

    /// An address as a pointer or an integer.
    fn address_as(&mut self, ty: Type, address: Address) -> Option<Value> {
        let Some(variable) = address.variable else {
            return Some(match ty.is_pointer() {
                true => self.module.absolute(ty, address.bytes),
                false => self.module.splat(ty, address.bytes),
            });
        };
        let space = self.type_of(variable).space()?;
        let is_shared = matches!(space, Space::Global | Space::Constant | Space::Workgroup);
        let width = self.module.environment().address_type().element()?;
        let offset = width.sign_extend(address.bytes & width.mask()).try_into().ok()?;
        let fits = match ty.space() {
            Some(to) => to == space || to == Space::Generic,
            None => is_shared && ty.is_scalar(),
        };
        fits.then(|| self.module.constant(ty, Constant::Address(variable, offset)))
    }

    /// Whether an integer holds all of its address, which a narrow one of a variable does not.
    fn is_whole_address(&self, value: Value) -> bool {
        let bits = |ty: Type| ty.element().map(Scalar::bits);
        self.module.as_scalar(value).is_some()
            || bits(self.type_of(value)) == bits(self.module.environment().address_type())
    }

    pub fn fold_address(&mut self, new: NewInst<'_>) -> Option<Value> {
        let (&base, &ty) = (new.operands.first()?, new.results.first()?);
        if self.module.as_constant(base) == Some(Constant::Undef) {
            return Some(self.module.undef(ty));
        }
        self.fix_sizes(self.type_of(base));
        let types = &self.module.types;
        let pointee = types.pointee(self.type_of(base));
        let index = new.operands.get(1).and_then(|&index| {
            Some(self.type_of(index).element()?.sign_extend(self.module.as_scalar(index)?) as u64)
        });
        let step = match (new.op, new.attrs) {
            (Op::Cast | Op::PtrToInt, _) => 0,
            (Op::IntToPtr, _) if self.is_whole_address(base) => 0,
            (Op::Member, &[Attr::Index(member)]) => types.child(pointee?, member)?.1,
            (Op::Index, _) => index?.wrapping_mul(types.stride(pointee?).into()),
            (Op::Element, &[Attr::Stride(stride)]) => index?.wrapping_mul(stride.into()),
            _ => return None,
        };
        self.address_as(ty, self.address_in(base)?.after(step))
    }

    /// Integer arithmetic whose result is still a distance from one variable, or from none.
    #[cold]
    pub fn fold_address_arithmetic(&mut self, new: NewInst<'_>) -> Option<Value> {
        let ty = *new.results.first()?;
        let address = |value| self.address_in(value);
        let result = match (new.op, new.operands) {
            (Op::Select, &[condition, a, b]) => {
                return Some(if self.module.as_scalar(condition)? == 1 { a } else { b });
            }
            (Op::UConvert | Op::SConvert, &[a])
                if ty.element()?.bits() <= self.type_of(a).element()?.bits() =>
            {
                address(a)?
            }
            (Op::IAdd, &[a, b]) => match (address(a)?, address(b)?) {
                (a, Address { variable: None, bytes }) | (Address { variable: None, bytes }, a) => {
                    a.after(bytes)
                }
                _ => return None,
            },
            (Op::ISub, &[a, b]) => match (address(a)?, address(b)?) {
                (a, Address { variable: None, bytes }) => a.after(bytes.wrapping_neg()),
                (a, b) if a.variable == b.variable => {
                    Address { variable: None, bytes: a.bytes.wrapping_sub(b.bytes) }
                }
                _ => return None,
            },
            _ => return None,
        };
        self.address_as(ty, result)
    }
}
