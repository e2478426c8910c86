//! Integer and logical instructions, with their operands kept where the result is defined.

use spirv::Op;

use super::Filler;
use crate::model::Value;
use crate::types::{Data, mask};

pub const TOTAL: &[Op] =
    &[Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor];
pub const SHIFTS: &[Op] = &[Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic];
const DIVISIONS: &[Op] = &[Op::UDiv, Op::UMod, Op::SDiv, Op::SRem, Op::SMod];
const LOGICAL: &[Op] = &[Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual];
pub const COMPARISONS: &[Op] = &[
    Op::IEqual,
    Op::INotEqual,
    Op::ULessThan,
    Op::ULessThanEqual,
    Op::UGreaterThan,
    Op::UGreaterThanEqual,
    Op::SLessThan,
    Op::SLessThanEqual,
    Op::SGreaterThan,
    Op::SGreaterThanEqual,
];

impl Filler<'_> {
    /// One of `ops`, on operands of those types from the pool.
    pub fn any_of(&mut self, ops: &[Op], result: Data, operands: &[Data]) -> Value {
        let op = self.random.pick(ops);
        let operands: Vec<Value> = operands.iter().map(|&data| self.operand(data)).collect();
        self.emit(op, result, &operands)
    }

    /// An integer, or a vector of them.
    pub fn integer(&mut self, data: Data) -> Value {
        use Data::*;
        match (self.random.below(14), data) {
            (0 | 1, _) => self.shift(data),
            (2 | 3, _) => self.division(data),
            (4, _) => self.any_of(&[Op::Not, Op::SNegate], data, &[data]),
            (5, U32 | U64) => self.any_of(&[Op::Select], data, &[Bool, data, data]),
            (5, UVec3) => self.any_of(&[Op::Select], data, &[BVec3, data, data]),
            (6, U32) => self.any_of(&[Op::UConvert, Op::SConvert], U32, &[U64]),
            (6 | 7, U64) => self.any_of(&[Op::UConvert, Op::SConvert], U64, &[U32]),
            (6, UVec2) => self.any_of(&[Op::Bitcast], UVec2, &[U64]),
            (8, U64) => self.any_of(&[Op::Bitcast], U64, &[UVec2]),
            (7 | 8, U32) => self.bits(),
            (9, UVec2 | UVec3) => {
                let operands = [self.operand(UVec3), self.operand(UVec2)];
                self.shuffle(data, operands)
            }
            _ => self.any_of(TOTAL, data, &[data, data]),
        }
    }

    fn shift(&mut self, data: Data) -> Value {
        let count_data = if data == Data::U64 && self.random.one_in(2) { Data::U32 } else { data };
        let count = if self.random.one_in(3) {
            let count = self.random.below(data.bits() as usize);
            self.splat(count_data, count as u64)
        } else {
            let count = self.operand(count_data);
            self.apply(Op::BitwiseAnd, count, u64::from(data.bits()) - 1)
        };
        let (op, base) = (self.random.pick(SHIFTS), self.operand(data));
        self.emit(op, data, &[base, count])
    }

    fn division(&mut self, data: Data) -> Value {
        let op = self.random.pick(DIVISIONS);
        let all = mask(data.bits());
        // Vulkan leaves a signed remainder undefined when either operand is negative.
        let is_positive = !self.is_kernel() && matches!(op, Op::SRem | Op::SMod);
        let mut dividend = self.operand(data);
        if is_positive {
            dividend = self.apply(Op::BitwiseAnd, dividend, all >> 1);
        }
        let divisor = if self.random.one_in(3) {
            let divisor = self.random.pick(&[1, 2, 3, 7, 16, 1000, 1 << 30]);
            self.splat(data, divisor)
        } else {
            // With bit 1 set and bit 0 clear, it is neither 0 nor -1.
            let (any, shift) = (self.operand(data), self.random.below(data.bits() as usize));
            let small = self.apply(Op::ShiftRightArithmetic, any, shift as u64);
            let even = self.apply(Op::BitwiseAnd, small, (all >> u32::from(is_positive)) - 1);
            self.apply(Op::BitwiseOr, even, 2)
        };
        self.emit(op, data, &[dividend, divisor])
    }

    /// Vulkan has these for 32 bits only, and OpenCL has only the count.
    fn bits(&mut self) -> Value {
        let fields = [Op::BitFieldUExtract, Op::BitFieldSExtract, Op::BitFieldInsert];
        if self.is_kernel() {
            return self.any_of(&[Op::BitCount], Data::U32, &[Data::U32]);
        } else if self.random.one_in(3) {
            return self.any_of(&[Op::BitCount, Op::BitReverse], Data::U32, &[Data::U32]);
        }
        let op = self.random.pick(&fields);
        let mut operands = vec![self.operand(Data::U32)];
        if op == Op::BitFieldInsert {
            operands.push(self.operand(Data::U32));
        }
        operands.extend([self.noise_below(16), self.noise_below(18)]);
        self.emit(op, Data::U32, &operands)
    }

    pub fn shuffle(&mut self, data: Data, operands: [Value; 2]) -> Value {
        let lanes = operands.iter().map(|&it| self.data_of(it).arity()).sum();
        let picks: Vec<u32> = (0..data.arity()).map(|_| self.random.below(lanes) as u32).collect();
        self.emit_with_literals(Op::VectorShuffle, data, &operands, &picks)
    }

    /// A bool, or a vector of them.
    pub fn boolean(&mut self, data: Data) -> Value {
        use Data::*;
        match (self.random.below(8), data) {
            (0 | 1, _) => self.any_of(LOGICAL, data, &[data, data]),
            (2, _) => self.any_of(&[Op::LogicalNot], data, &[data]),
            (7, _) => self.float_comparison(data),
            (_, BVec3) => self.any_of(COMPARISONS, data, &[UVec3, UVec3]),
            (3, _) => self.any_of(&[Op::Any, Op::All], data, &[BVec3]),
            (4, _) => self.any_of(COMPARISONS, data, &[U64, U64]),
            _ => self.any_of(COMPARISONS, data, &[U32, U32]),
        }
    }
}
