//! The choices that the generator makes, all drawn from one seed.

use std::ops::RangeInclusive;

use crate::types::mask;

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.u32(..limit as u32) as usize
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// One of `items`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn try_pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    pub fn word(&mut self) -> u64 {
        self.0.u32(..).into()
    }

    /// An integer of that width, often one of those that folding rules and edge cases turn on.
    pub fn integer(&mut self, bits: u32) -> u64 {
        let sign = 1 << (bits - 1);
        let value = match self.below(8) {
            0 => self.pick(&[0, 1, u64::MAX, sign, sign - 1]),
            1 => 1 << self.0.u32(..bits),
            2 => self.0.u64(..20),
            _ => self.0.u64(..),
        };
        value & mask(bits)
    }
}
