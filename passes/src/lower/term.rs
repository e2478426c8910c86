//! Values with operators, so that an expansion reads like its formula.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use spv2ir_ir::{Attr, Op, Scalar, Sign, Type, Value};

use super::emit::Emitter;

/// A value, and the place where ops on it are written. `>>` and `/` are unsigned.
#[derive(Clone, Copy)]
pub(super) struct Term<'e> {
    pub emitter: &'e Emitter<'e>,
    pub value: Value,
}

/// A term, or a number that takes the type of the term beside it.
pub(super) trait Operand<'e>: Copy {
    fn like(self, other: Term<'e>) -> Term<'e>;
}

impl<'e> Operand<'e> for Term<'e> {
    /// A scalar beside a vector is repeated.
    fn like(self, other: Term<'e>) -> Term<'e> {
        let count = other.ty().count();
        if self.ty().is_scalar() && count > 1 {
            self.emitter.value(Op::Splat, &[self.value], &[], self.ty().with_count(count))
        } else {
            self
        }
    }
}

impl<'e> Operand<'e> for i64 {
    fn like(self, other: Term<'e>) -> Term<'e> {
        other.emitter.splat(other.ty(), self as u64)
    }
}

impl<'e> Operand<'e> for f64 {
    fn like(self, other: Term<'e>) -> Term<'e> {
        other.emitter.splat(other.ty(), other.scalar().encode_float(self))
    }
}

/// Methods that apply an op of two operands.
macro_rules! binary {
    ($($name:ident $op:ident)*) => {$(
        pub fn $name(self, other: impl Operand<'e>) -> Self {
            self.with(Op::$op, other)
        }
    )*};
}

impl<'e> Term<'e> {
    pub fn ty(self) -> Type {
        self.emitter.module().type_of(self.value)
    }

    pub fn scalar(self) -> Scalar {
        self.ty().element().unwrap_or(Scalar::I64)
    }

    /// The bits in a component.
    pub fn width(self) -> i64 {
        self.scalar().bits().into()
    }

    pub fn as_scalar(self) -> Option<u64> {
        self.emitter.module().as_scalar(self.value)
    }

    /// A constant of this term's type.
    pub fn constant(self, number: impl Operand<'e>) -> Self {
        number.like(self)
    }

    /// Applies an op whose result type follows from its first operand.
    fn implied(self, op: Op, operands: &[Value]) -> Self {
        let ty = op.info().results[0].implied(&self.emitter.module().types, self.ty());
        self.emitter.value(op, operands, &[], ty.unwrap_or(self.ty()))
    }

    pub fn apply(self, op: Op) -> Self {
        self.implied(op, &[self.value])
    }

    pub fn with(self, op: Op, other: impl Operand<'e>) -> Self {
        let other = other.like(self);
        let first = self.like(other);
        first.implied(op, &[first.value, other.value])
    }

    /// Applies a componentwise op whose result has another element.
    pub fn to(self, op: Op, scalar: Scalar) -> Self {
        self.emitter.value(op, &[self.value], &[], self.ty().with_element(scalar))
    }

    /// An integer at another width.
    pub fn resize(self, sign: Sign, scalar: Scalar) -> Self {
        self.to(if sign == Sign::Signed { Op::SConvert } else { Op::UConvert }, scalar)
    }

    pub fn bitcast(self, ty: Type) -> Self {
        self.emitter.value(Op::Bitcast, &[self.value], &[], ty)
    }

    /// A float's bits as an integer.
    pub fn bits(self) -> Self {
        self.to(Op::Bitcast, Scalar::int(self.scalar().bits()).unwrap_or(Scalar::I32))
    }

    /// `self` where the condition holds, and `other` elsewhere.
    pub fn or_else(self, condition: Self, other: impl Operand<'e>) -> Self {
        let operands = [condition.value, self.value, other.like(self).value];
        self.emitter.value(Op::Select, &operands, &[], self.ty())
    }

    /// `other` where the condition holds, and `self` elsewhere.
    pub fn except(self, condition: Self, other: impl Operand<'e>) -> Self {
        other.like(self).or_else(condition, self)
    }

    /// One component. A scalar serves as each.
    pub fn get(self, index: u32) -> Self {
        if !self.ty().is_vector() {
            return self;
        }
        let ty = self.ty().with_count(1);
        self.emitter.value(Op::Extract, &[self.value], &[Attr::Index(index)], ty)
    }

    pub fn components(self) -> impl Iterator<Item = Self> {
        (0..self.ty().count()).map(move |index| self.get(index))
    }

    /// Combines the components from first to last.
    pub fn reduce(self, op: Op) -> Self {
        self.components().reduce(|a, b| a.with(op, b)).unwrap_or(self)
    }

    pub fn abs(self) -> Self {
        self.apply(if self.ty().is_float() { Op::FAbs } else { Op::IAbs })
    }

    /// An ordered comparison of floats, or any of integers.
    pub fn eq(self, other: impl Operand<'e>) -> Self {
        self.with(if self.ty().is_float() { Op::FEq } else { Op::IEq }, other)
    }

    /// An ordered comparison of floats, or a signed one of integers.
    pub fn lt(self, other: impl Operand<'e>) -> Self {
        self.with(if self.ty().is_float() { Op::FLt } else { Op::SLt }, other)
    }

    pub fn gt(self, other: impl Operand<'e>) -> Self {
        other.like(self).lt(self)
    }

    binary! {
        ne INe  ult ULt  ule ULe  fle FLe  sshr SShr  copysign CopySign  dot Dot
        umin UMin  umax UMax  smin SMin  smax SMax  nmin NMin  nmax NMax
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $float:ident $int:ident)*) => {$(
        impl<'e, T: Operand<'e>> $name<T> for Term<'e> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(if self.ty().is_float() { Op::$float } else { Op::$int }, other)
            }
        }
    )*};
}

operators! {
    Add add FAdd IAdd  Sub sub FSub ISub  Mul mul FMul IMul  Div div FDiv UDiv
    BitAnd bitand And And  BitOr bitor Or Or  BitXor bitxor Xor Xor
    Shl shl Shl Shl  Shr shr UShr UShr
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(if self.ty().is_float() { Op::FNeg } else { Op::INeg })
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Op::Not)
    }
}
