//! The float code that optimizers rewrite as real numbers: chains of constants, common factors,
//! divisions, roots, powers, clamps and products of matrices.
//!
//! Each formula's true value is a small multiple of 1/16. Where a GPU or a rewrite may round on the
//! way, the result is snapped to the nearest such multiple, which is then the true one.

use spirv::{GlslStd450Op as Math, Op};

use super::Filler;
use super::floats::ARITHMETIC;
use crate::model::Value;
use crate::types::Data;

impl Filler<'_> {
    /// Hashes such a formula, whose value is too large for the pool. A kernel gets none that would
    /// need a math library.
    pub fn float_idiom(&mut self) {
        let data = self.random.pick(&[Data::F32, Data::F32, Data::Vec3]);
        let [x, y, z] = [(); 3].map(|()| self.operand(data));
        let value = match self.random.below(10) {
            0 | 1 => self.constant_chain(x, y),
            2 => {
                let [a, b] = [x, y].map(|it| self.product(it, z));
                let op = self.random.pick(&[Op::FAdd, Op::FSub]);
                self.emit(op, data, &[a, b])
            }
            3 | 4 => self.quotients([x, y], z),
            5 if !self.is_kernel() => {
                let (base, exponent) = (self.positive(x), self.random.pick(&[1.0, 2.0, 3.0]));
                let operands = [base, self.float_constant(data, exponent)];
                let power = self.math(Math::Pow, &operands);
                self.snapped(power)
            }
            6 if !self.is_kernel() => self.math(Math::FMix, &[x, y, z]),
            7 if !self.is_kernel() => self.matrix_chain(),
            _ => self.bounds(x, y),
        };
        self.observe(value);
    }

    /// A product in either order, whose factors may be negated.
    fn product(&mut self, a: Value, b: Value) -> Value {
        let data = self.data_of(a);
        let mut operands = [a, b].map(|it| match self.random.one_in(4) {
            true => self.emit(Op::FNegate, data, &[it]),
            false => it,
        });
        self.random.shuffle(&mut operands);
        self.emit(Op::FMul, data, &operands)
    }

    fn constant_chain(&mut self, mut value: Value, other: Value) -> Value {
        let data = self.data_of(value);
        for _ in 0..3 {
            let operand = if self.random.one_in(5) { other } else { self.constant(data) };
            let mut operands = [value, operand];
            self.random.shuffle(&mut operands);
            let op = self.random.pick(ARITHMETIC);
            value = self.emit(op, data, &operands);
        }
        if self.random.one_in(3) {
            let mut operands = [value, self.float_constant(data, 0.0)];
            self.random.shuffle(&mut operands);
            return self
                .compare(if data == Data::F32 { Data::Bool } else { Data::BVec3 }, operands);
        }
        value
    }

    fn positive(&mut self, value: Value) -> Value {
        let magnitude = self.math(Math::FAbs, &[value]);
        self.apply(Op::FAdd, magnitude, 0.5f32.to_bits().into())
    }

    fn snapped(&mut self, value: Value) -> Value {
        let sixteenths = self.scale(value, 16.0);
        let whole = self.math(Math::RoundEven, &[sixteenths]);
        self.scale(whole, 1.0 / 16.0)
    }

    /// The difference of two divisions by one value, each of a multiple of it.
    fn quotients(&mut self, factors: [Value; 2], source: Value) -> Value {
        let (data, number) = (self.data_of(source), self.random.pick(&[3.0, -5.0, 0.5, 4.0]));
        let mut divisor = self.float_constant(data, number);
        if !self.random.one_in(3) {
            divisor = self.positive(source);
        }
        let dividends = factors.map(|it| self.product(it, divisor));
        if !self.is_kernel() && self.random.one_in(4) {
            let square = self.emit(Op::FMul, data, &[divisor; 2]);
            divisor = self.math(Math::Sqrt, &[square]);
        }
        let quotients = dividends.map(|it| self.emit(Op::FDiv, data, &[it, divisor]));
        let difference = self.emit(Op::FSub, data, &quotients);
        self.snapped(difference)
    }

    /// Minima, maxima and magnitudes, some of which the earlier ones make needless.
    fn bounds(&mut self, mut value: Value, other: Value) -> Value {
        let data = self.data_of(value);
        for step in 0..self.random.within(2..=5) {
            let number = self.random.pick(&[0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 2.0]);
            let bound = self.float_constant(data, number);
            value = match self.random.below(8) {
                0 => self.math(Math::FAbs, &[value]),
                1 if step < 2 => self.emit(Op::FMul, data, &[value; 2]),
                1 | 2 => {
                    let (op, operand) = (
                        self.random.pick(&[Op::FAdd, Op::FSub]),
                        self.random.pick(&[bound, other]),
                    );
                    self.emit(op, data, &[value, operand])
                }
                3..=5 => self.math(Math::FMax, &[value, bound]),
                _ => self.math(Math::FMin, &[value, bound]),
            };
        }
        value
    }

    /// `(A * B) * v` or `v * (A * B)`, as the sums and dot products that they stand for.
    fn matrix_chain(&mut self) -> Value {
        let data = self.random.pick(&[Data::Vec3, Data::Vec4]);
        let mut matrix =
            || -> Vec<Value> { (0..data.arity()).map(|_| self.operand(data)).collect() };
        let (left, right, vector) = (matrix(), matrix(), self.operand(data));
        let columns: Vec<Value> = right.iter().map(|&it| self.weighted_sum(&left, it)).collect();
        if self.random.one_in(2) {
            return self.weighted_sum(&columns, vector);
        }
        let dots: Vec<Value> =
            columns.iter().map(|&it| self.emit(Op::Dot, Data::F32, &[vector, it])).collect();
        self.emit(Op::CompositeConstruct, data, &dots)
    }

    fn weighted_sum(&mut self, columns: &[Value], weights: Value) -> Value {
        let data = self.data_of(weights);
        let term = |(lane, &column)| {
            let weight = self.extract(weights, lane);
            self.emit(Op::VectorTimesScalar, data, &[column, weight])
        };
        let terms: Vec<Value> = columns.iter().enumerate().map(term).collect();
        terms[1..].iter().fold(terms[0], |sum, &term| self.emit(Op::FAdd, data, &[sum, term]))
    }
}
