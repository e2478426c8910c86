//! The integer code that optimizers look for: masks, shifts, clamps and comparisons with constants.
//!
//! A formula depends on a seed and a subject alone, so another block can repeat it. That gives
//! values that both arms compute, invariants of loops, and tests that an earlier branch decides.

use spirv::{GlslStd450Op as Math, Op};

use super::Filler;
use super::arithmetic::{COMPARISONS, SHIFTS, TOTAL};
use crate::model::Value;
use crate::random::Random;
use crate::types::{Data, mask};

#[derive(Clone, Copy)]
pub struct Recipe {
    seed: u64,
    subject: Value,
}

/// A word that often lies within the range of a small subject, or just outside it.
fn number(random: &mut Random) -> u64 {
    let bits = match random.below(8) {
        0 => random.integer(32),
        1 => mask(random.within(1..=8) as u32) << random.pick(&[0, 0, 1, 4, 24]),
        2 | 3 => (random.within(1..=9) as u64).wrapping_neg(),
        4 => random.below(18) as u64,
        _ => random.below(5) as u64,
    };
    bits & mask(32)
}

impl Filler<'_> {
    /// Makes a word for formulas to start from.
    pub fn add_subject(&mut self) -> Value {
        let subject = match self.random.below(6) {
            0 | 1 => self.apply(Op::ShiftRightArithmetic, self.state.hash, 29),
            2 => self.operand(Data::U32),
            3 => self.frame.invocation,
            _ => {
                let limit = self.random.pick(&[4, 5, 16]);
                self.noise_below(limit)
            }
        };
        self.state.subjects.push(subject);
        subject
    }

    fn recipe(&mut self) -> (Random, Value) {
        let is_in_scope = |it: &Recipe| self.state.subjects.contains(&it.subject);
        let latest: Vec<Recipe> =
            self.frame.recipes.iter().copied().rev().filter(is_in_scope).take(3).collect();
        let repeated = self.random.try_pick(&latest).filter(|_| self.random.one_in(2));
        let recipe = repeated.unwrap_or_else(|| {
            let subject = self.random.pick(&self.state.subjects);
            let recipe = Recipe { seed: self.random.word(), subject };
            self.frame.recipes.push(recipe);
            recipe
        });
        (Random::new(recipe.seed), recipe.subject)
    }

    /// A word that is a few steps from a subject.
    pub fn formula(&mut self) -> Value {
        let (mut random, subject) = self.recipe();
        (0..random.within(1..=4)).fold(subject, |value, _| self.step(&mut random, value, subject))
    }

    /// A bool that compares subjects, or formulas of them, with constants.
    pub fn test(&mut self) -> Value {
        let first = self.comparison();
        match self.random.below(8) {
            0 => self.emit(Op::LogicalNot, Data::Bool, &[first]),
            kind @ (1 | 2) => {
                let operands = [first, self.comparison()];
                self.emit([Op::LogicalAnd, Op::LogicalOr][kind - 1], Data::Bool, &operands)
            }
            _ => first,
        }
    }

    fn comparison(&mut self) -> Value {
        let (mut random, subject) = self.recipe();
        let value =
            if random.one_in(3) { self.step(&mut random, subject, subject) } else { subject };
        // A repeated test often differs from the first in its op, or by one in its bound.
        let mut op = random.pick(COMPARISONS);
        let mut bound = number(&mut random);
        if self.random.one_in(2) {
            op = self.random.pick(COMPARISONS);
            bound = (bound + self.random.pick(&[0, 1, mask(32)])) & mask(32);
        }
        let mut operands = [value, self.splat(Data::U32, bound)];
        if random.one_in(6) {
            operands[1] = self.random.pick(&self.state.subjects);
        }
        if random.one_in(4) {
            operands.reverse();
        }
        self.emit(op, Data::Bool, &operands)
    }

    fn step(&mut self, random: &mut Random, value: Value, subject: Value) -> Value {
        let bits = number(random);
        let constant = self.splat(Data::U32, bits);
        match random.below(16) {
            0..=2 => {
                self.apply(random.pick(SHIFTS), value, random.pick(&[1, 1, 2, 3, 4, 8, 28, 31]))
            }
            3 | 4 => self.apply(Op::BitwiseAnd, value, bits),
            5 => self.emit(random.pick(TOTAL), Data::U32, &[value, subject]),
            6 => self.emit(random.pick(&[Op::Not, Op::SNegate]), Data::U32, &[value]),
            7 => self.divided(random, value),
            8 | 9 => {
                let function = random.pick(&[Math::UMin, Math::UMax, Math::SMin, Math::SMax]);
                self.math(function, &[value, constant])
            }
            10 => self.clamped(random, value, bits),
            11 => {
                let test = self.emit(random.pick(COMPARISONS), Data::Bool, &[value, constant]);
                let choices = [value, subject, constant, self.u32(0), self.u32(1)];
                self.emit(
                    Op::Select,
                    Data::U32,
                    &[test, random.pick(&choices), random.pick(&choices)],
                )
            }
            12 if !self.is_kernel() => {
                let offset = random.pick(&[0, 1, 2, 24, 28]);
                let count = random.pick(&[0, 1, 3, 4, 32 - offset]);
                let operands = [value, self.u32(offset), self.u32(count)];
                self.emit(
                    random.pick(&[Op::BitFieldUExtract, Op::BitFieldSExtract]),
                    Data::U32,
                    &operands,
                )
            }
            13 => self.emit(random.pick(TOTAL), Data::U32, &[constant, value]),
            _ => self.apply(random.pick(TOTAL), value, bits),
        }
    }

    fn divided(&mut self, random: &mut Random, mut value: Value) -> Value {
        let op = random.pick(&[Op::UDiv, Op::UMod, Op::SDiv, Op::SDiv, Op::SRem, Op::SMod]);
        // Vulkan leaves a signed remainder of a negative number undefined.
        if !self.is_kernel() && matches!(op, Op::SRem | Op::SMod) {
            value = self.apply(Op::BitwiseAnd, value, mask(31));
        }
        self.apply(op, value, random.pick(&[2, 3, 4, 5, 8, 16]))
    }

    fn clamped(&mut self, random: &mut Random, value: Value, bound: u64) -> Value {
        let (mut bounds, function) =
            ([bound, number(random)], random.pick(&[Math::UClamp, Math::SClamp, Math::SAbs]));
        match function {
            Math::SAbs => return self.math(function, &[value]),
            Math::UClamp => bounds.sort_unstable(),
            _ => bounds.sort_by_key(|&it| it as i32),
        }
        let [low, high] = bounds.map(|it| self.splat(Data::U32, it));
        self.math(function, &[value, low, high])
    }
}
