//! Values with operators.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use spv2ir_ir::{Argument, Flags, Op, Scalar, Sign, Type, Value};

use super::Formula;

/// A value in a [`formula`](super::formula()). Its operators pick the op by its type, and take a
/// term, a value or a number on the right. On integers, `>>` and `/` are unsigned.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Term<'f> {
    /// Where ops on it are written.
    pub formula: Formula<'f>,
    /// The value.
    pub value: Value,
}

impl From<Term<'_>> for Argument {
    fn from(term: Term<'_>) -> Self {
        Self::Value(term.value)
    }
}

/// Methods that apply an op of two operands.
macro_rules! binary {
    ($($name:ident $op:ident)*) => {$(
        #[doc = concat!("Applies [`Op::", stringify!($op), "`].")]
        pub fn $name(self, other: impl Into<Argument>) -> Self {
            self.with(Op::$op, other)
        }
    )*};
}

impl Term<'_> {
    /// Its type.
    pub fn ty(self) -> Type {
        self.formula.module().type_of(self.value)
    }

    /// The type of a component.
    pub fn scalar(self) -> Scalar {
        self.ty().element().unwrap_or(Scalar::I64)
    }

    /// The bits in a component.
    pub fn width(self) -> i64 {
        self.scalar().bits().into()
    }

    /// Its bits, if it is a scalar constant.
    pub fn as_scalar(self) -> Option<u64> {
        self.formula.module().as_scalar(self.value)
    }

    /// A constant of its type.
    pub fn constant(self, number: impl Into<Argument>) -> Self {
        self.formula.constant(self.ty(), number)
    }

    /// Itself. The formula's later ops are exact: none is rewritten as if floats were real numbers.
    pub fn exact(self) -> Self {
        self.formula.builder().float_flags |= Flags::EXACT;
        self
    }

    /// Applies an op of one operand, whose result type follows from it.
    pub fn apply(self, op: Op) -> Self {
        self.formula.build(|b| b.apply(op, &[self.into()]))
    }

    /// Applies an op of two operands, whose result type follows from them.
    pub fn with(self, op: Op, other: impl Into<Argument>) -> Self {
        self.formula.build(|b| b.apply(op, &[self.into(), other.into()]))
    }

    /// Applies a componentwise op whose result has another element.
    pub fn to(self, op: Op, scalar: Scalar) -> Self {
        let ty = self.ty().with_element(scalar);
        self.formula.build(|b| b.apply_with(op, &[self.value], &[], ty))
    }

    /// An integer at another width.
    pub fn resize(self, sign: Sign, scalar: Scalar) -> Self {
        self.to(if sign == Sign::Signed { Op::SConvert } else { Op::UConvert }, scalar)
    }

    /// A float in this format, which it may already have.
    pub fn convert(self, scalar: Scalar) -> Self {
        if self.scalar() == scalar { self } else { self.to(Op::FConvert, scalar) }
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Into<Argument>, addend: impl Into<Argument>) -> Self {
        self.formula.build(|b| b.fma(self, factor, addend))
    }

    /// The same bits as another type.
    pub fn bitcast(self, ty: Type) -> Self {
        self.formula.build(|b| b.bitcast(self, ty))
    }

    /// A float's bits as an integer.
    pub fn bits(self) -> Self {
        self.to(Op::Bitcast, Scalar::int(self.scalar().bits()).unwrap_or(Scalar::I32))
    }

    /// `self` where the condition holds, and `other` elsewhere.
    pub fn or_else(self, condition: Self, other: impl Into<Argument>) -> Self {
        self.formula.build(|b| b.select(condition, self, other))
    }

    /// `other` where the condition holds, and `self` elsewhere.
    pub fn except(self, condition: Self, other: impl Into<Argument>) -> Self {
        self.formula.build(|b| b.select(condition, other, self))
    }

    /// One component. A scalar serves as each.
    pub fn get(self, index: u32) -> Self {
        self.formula.build(|b| b.extract(self, index))
    }

    /// Each component in turn.
    pub fn components(self) -> impl Iterator<Item = Self> {
        (0..self.ty().count()).map(move |index| self.get(index))
    }

    /// Combines the components from first to last.
    pub fn reduce(self, op: Op) -> Self {
        self.components().reduce(|a, b| a.with(op, b)).unwrap_or(self)
    }

    /// The magnitude of a float, or of a signed integer.
    pub fn abs(self) -> Self {
        self.apply(self.pick(Op::FAbs, Op::IAbs))
    }

    /// Whether they are equal, which NaN never is.
    pub fn eq(self, other: impl Into<Argument>) -> Self {
        self.with(self.pick(Op::FEq, Op::IEq), other)
    }

    /// The opposite of [`Self::eq`].
    pub fn ne(self, other: impl Into<Argument>) -> Self {
        self.with(self.pick(Op::FNeU, Op::INe), other)
    }

    /// An ordered comparison of floats, or a signed one of integers.
    pub fn lt(self, other: impl Into<Argument>) -> Self {
        self.with(self.pick(Op::FLt, Op::SLt), other)
    }

    /// The mirror image of [`Self::lt`].
    pub fn gt(self, other: impl Into<Argument>) -> Self {
        self.constant(other).lt(self)
    }

    binary! {
        ult ULt  ule ULe  fle FLe  sshr SShr  copysign CopySign  dot Dot
        umin UMin  umax UMax  smin SMin  smax SMax  nmin NMin  nmax NMax
    }

    fn pick(self, float: Op, int: Op) -> Op {
        if self.ty().is_float() { float } else { int }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $float:ident $int:ident)*) => {$(
        impl<T: Into<Argument>> $name<T> for Term<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(self.pick(Op::$float, Op::$int), other)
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
        self.apply(self.pick(Op::FNeg, Op::INeg))
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Op::Not)
    }
}
