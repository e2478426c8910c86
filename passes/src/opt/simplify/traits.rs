//! A summary of an instruction's operands, by which most instructions and most rules are passed
//! over unread. It may claim a trait that the operands lack, but never misses one.

use spv2ir_ir::{Constant, Module, Op, Scalar, Type, Value};

#[derive(Clone, Copy, Debug)]
pub(super) struct Traits(u64);

impl Traits {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u64::MAX);
    /// Any operands have it.
    pub(super) const ANY: Self = Self(1);
    /// One is a constant.
    pub(super) const CONSTANT: Self = Self(2);
    /// All are constants.
    pub(super) const FOLDABLE: Self = Self(4);
    /// One is a constant whose first component has no bit set.
    pub(super) const ZERO: Self = Self(8);
    /// One is another constant that a rule may spell out.
    pub(super) const NUMBER: Self = Self(16);
    /// Two are the same value.
    pub(super) const REPEATED: Self = Self(32);

    /// One is a `select`.
    pub(super) const CHOICE: Self = Self(64);

    /// One is a result of this op. It shares its bit with other ops.
    #[inline(always)]
    pub(super) const fn made_by(op: Op) -> Self {
        static BITS: [u8; Op::ALL.len()] = {
            let (mut bits, mut op) = ([0; Op::ALL.len()], 0);
            while op < bits.len() {
                bits[op] = 7 + (op % 57) as u8;
                op += 1;
            }
            bits[Op::Select as usize] = Traits::CHOICE.0.trailing_zeros() as u8;
            bits
        };
        Self(1 << BITS[op as usize])
    }

    #[inline(always)]
    pub(super) fn of(module: &Module, operands: &[Value]) -> Self {
        match *operands {
            [a] => Self::of_one(module, a).alone(),
            [a, b] => Self::of_one(module, a).beside(Self::of_one(module, b), a == b),
            _ => Self::of_many(module, operands),
        }
    }

    #[inline(never)]
    fn of_many(module: &Module, operands: &[Value]) -> Self {
        let &[a, b, c] = operands else { return Self::ALL };
        Self::of(module, &[a, b]).beside(Self::of_one(module, c), a == c || b == c)
    }

    /// What one operand adds: the op that makes it, or what kind of constant it is.
    #[inline(always)]
    fn of_one(module: &Module, operand: Value) -> Self {
        if let Some(producer) = module.producer(operand) {
            return Self::made_by(producer.op());
        }
        match module.as_constant(operand) {
            Some(Constant::Bits(&[0, ..])) => Self::CONSTANT.and(Self::ZERO),
            Some(Constant::Bits(&[bits, ..])) if is_round(module.type_of(operand), bits) => {
                Self::CONSTANT.and(Self::NUMBER)
            }
            Some(_) => Self::CONSTANT,
            None => Self::NONE,
        }
    }

    #[inline(always)]
    fn alone(self) -> Self {
        self.beside(self, false)
    }

    #[inline(always)]
    fn beside(self, other: Self, is_repeated: bool) -> Self {
        let when = |is_so: bool, traits: Self| if is_so { traits } else { Self::NONE };
        let are_constant = Self(self.0 & other.0).contains(Self::CONSTANT);
        let together = when(are_constant, Self::FOLDABLE).and(when(is_repeated, Self::REPEATED));
        self.and(other).and(together).and(Self::ANY)
    }

    pub(super) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub(super) fn intersects(self, other: Self) -> bool {
        other.0 & self.0 != 0
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The rarest of them. Integers often meet constants, and floats often meet each other.
    pub(super) const fn telling(self, is_float: bool) -> Self {
        let rare = self.0 & (Self::ZERO.0 | Self::NUMBER.0 | Self::REPEATED.0);
        match self.0 & Self::CONSTANT.0 {
            _ if self.0 == 0 => Self::ANY,
            _ if rare != 0 => Self(rare),
            constant if constant == self.0 || is_float && constant != 0 => Self::CONSTANT,
            constant => Self(self.0 - constant),
        }
    }
}

/// Whether a component may be a number that rules spell out: 1, 2, -1, or a float with few digits.
#[inline(always)]
fn is_round(ty: Type, bits: u64) -> bool {
    match ty.element() {
        Some(Scalar::F32) => bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 3,
        Some(Scalar::I32) => bits <= 2 || bits == Scalar::I32.mask(),
        _ => true,
    }
}
