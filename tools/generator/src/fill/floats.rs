//! Float instructions whose results do not depend on the freedoms that a compiler has.
//!
//! Every float in the pool or in memory is a multiple of 1/2 from -8 to 8. An expression is two
//! levels deep on those, so each of its terms is a multiple of 1/16 below 2^17, and no fusing,
//! regrouping or direction of rounding changes it. Nothing can tell the two zeros apart.
//!
//! The one exception is [`Filler::rounded`], whose instructions are marked exact.

use spirv::{GlslStd450Op as Math, Op};

use super::Filler;
use crate::model::Value;
use crate::types::Data;

const ROUNDINGS: &[Math] = &[Math::Floor, Math::Ceil, Math::Trunc, Math::RoundEven];
pub const ARITHMETIC: &[Op] = &[Op::FAdd, Op::FSub, Op::FMul];
const COMPARISONS: &[Op] = &[
    Op::FOrdEqual,
    Op::FUnordNotEqual,
    Op::FOrdLessThan,
    Op::FUnordLessThan,
    Op::FOrdLessThanEqual,
    Op::FOrdGreaterThan,
    Op::FUnordGreaterThanEqual,
];

impl Filler<'_> {
    /// The bits of a constant for the pool, often one that algebraic rules turn on.
    pub fn float_bits(&mut self) -> u64 {
        let (special, any) =
            (self.random.pick(&[0, 1, 2, -2, 4]), self.random.below(33) as i8 - 16);
        (f32::from(if self.random.one_in(2) { special } else { any }) / 2.0).to_bits().into()
    }

    pub fn float_constant(&mut self, data: Data, value: f32) -> Value {
        self.splat(data, value.to_bits().into())
    }

    pub fn scale(&mut self, value: Value, factor: f32) -> Value {
        self.apply(Op::FMul, value, factor.to_bits().into())
    }

    pub fn math(&mut self, function: Math, operands: &[Value]) -> Value {
        let data = self.data_of(operands[0]);
        self.emit_with_literals(Op::ExtInst, data, operands, &[function as u32])
    }

    /// A float, or a vector of them, for the pool.
    pub fn float(&mut self, data: Data) -> Value {
        let Some(words) = data.words().filter(|_| self.random.one_in(2)) else {
            let (value, rounding) = (self.observed_expression(data), self.random.pick(ROUNDINGS));
            let whole = self.math(rounding, &[value]);
            let [low, high] = [-8.0, 8.0].map(|bound| self.float_constant(data, bound));
            return self.math(Math::FClamp, &[whole, low, high]);
        };
        let any = if self.random.one_in(2) {
            self.operand(words)
        } else {
            let value = self.observed_expression(data);
            self.emit(Op::ConvertFToS, words, &[value])
        };
        let small = self.apply(Op::BitwiseAnd, any, 31);
        let halves = if self.random.one_in(2) {
            let signed = self.apply(Op::ISub, small, 16);
            self.emit(Op::ConvertSToF, data, &[signed])
        } else {
            let unsigned = self.emit(Op::ConvertUToF, data, &[small]);
            self.apply(Op::FSub, unsigned, 16f32.to_bits().into())
        };
        self.scale(halves, 0.5)
    }

    fn observed_expression(&mut self, data: Data) -> Value {
        let value = self.expression(data, 2);
        self.observe(value);
        value
    }

    fn expression(&mut self, data: Data, levels: u32) -> Value {
        use Data::*;
        if levels == 0 || self.random.one_in(8) {
            return self.operand(data);
        }
        let (kind, vector) = (self.random.below(12), self.random.pick(&[Vec3, Vec4]));
        let types: &[Data] = match (kind, data) {
            (0 | 1, _) => &[data],
            (2, _) => &[data; 3],
            (3 | 4, F32) => &[vector; 2],
            (3, _) => &[data, F32],
            (4, _) => &[Vec4, Vec3],
            _ => &[data; 2],
        };
        let operands: Vec<Value> =
            types.iter().map(|&it| self.expression(it, levels - 1)).collect();
        let op = match (kind, data) {
            (0, _) => Op::FNegate,
            (1, _) => return self.math(Math::FAbs, &operands),
            (2, _) => return self.math(Math::Fma, &operands),
            (3 | 4, F32) => Op::Dot,
            (3, _) => Op::VectorTimesScalar,
            (4, _) => return self.shuffle(data, [operands[0], operands[1]]),
            (5, _) => return self.math(Math::FMin, &operands),
            (6, _) => return self.math(Math::FMax, &operands),
            (7, F32 | Vec3) => {
                let bools = if data == F32 { Bool } else { BVec3 };
                let condition = self.compare(bools, [operands[0], operands[1]]);
                return self.emit(Op::Select, data, &[condition, operands[0], operands[1]]);
            }
            _ => self.random.pick(ARITHMETIC),
        };
        self.emit(op, data, &operands)
    }

    /// A bool, or a vector of them.
    pub fn float_comparison(&mut self, bools: Data) -> Value {
        let data = if bools == Data::Bool { Data::F32 } else { Data::Vec3 };
        let operands = [self.expression(data, 1), self.operand(data)];
        self.compare(bools, operands)
    }

    pub fn compare(&mut self, bools: Data, operands: [Value; 2]) -> Value {
        let op = self.random.pick(COMPARISONS);
        self.emit(op, bools, &operands)
    }

    /// The bits, without the sign, of a few exact operations that round. Fusing or regrouping them
    /// changes the result. They start between 1/2 and 2 in magnitude, so nothing overflows or
    /// becomes denormal.
    pub fn rounded(&mut self, words: Data) -> Value {
        let data = if words == Data::U32 { Data::F32 } else { Data::Vec3 };
        let mut value = self.near_one(data, words);
        let shared = self.near_one(data, words);
        for _ in 0..self.random.within(2..=4) {
            let other = if self.random.one_in(4) { shared } else { self.near_one(data, words) };
            let mut operands = [value, other];
            self.random.shuffle(&mut operands);
            let op = self.random.pick(ARITHMETIC);
            value = self.emit(op, data, &operands);
            self.module.rounded.insert(value);
        }
        let bits = self.emit(Op::Bitcast, words, &[value]);
        self.apply(Op::BitwiseAnd, bits, 0x7fff_ffff)
    }

    fn near_one(&mut self, data: Data, words: Data) -> Value {
        let (kept, half) = (0x80ff_ffff, u64::from(0.5f32.to_bits()));
        if self.random.one_in(3) {
            let bits = self.random.word() & kept | half;
            return self.splat(data, bits);
        }
        let any = self.operand(words);
        let mixed = self.apply(Op::IMul, any, super::hash::MULTIPLIER);
        let masked = self.apply(Op::BitwiseAnd, mixed, kept);
        let bits = self.apply(Op::BitwiseOr, masked, half);
        self.emit(Op::Bitcast, data, &[bits])
    }
}
