//! Finds a constant that has been made before, by its hash.

use hashbrown::HashTable;

use crate::Value;

/// Most modules have no more constants than this, and then need no table.
const FEW: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Interner {
    /// The first ones, which are searched in turn.
    hashes: [u32; FEW],
    values: [Value; FEW],
    count: usize,
    /// Each of the others with its hash, so that growing the table reads nothing else.
    rest: HashTable<(Value, u32)>,
}

/// The table wants well-mixed bits at both ends.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    pub fn new() -> Self {
        let (hashes, values) = ([0; FEW], [Value(0); FEW]);
        Self { hashes, values, count: 0, rest: HashTable::new() }
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_same: impl Fn(Value) -> bool) -> Option<Value> {
        // Without an early exit, this is a few vector compares.
        if self.hashes.iter().fold(false, |found, &other| found | (other == hash)) {
            let mut first = self.hashes.iter().zip(&self.values).take(self.count);
            let found = first.find(|&(&other, &value)| other == hash && is_same(value));
            if let Some((_, &value)) = found {
                return Some(value);
            }
        }
        if self.rest.is_empty() {
            return None;
        }
        let found = self.rest.find(spread(hash), |&(value, other)| other == hash && is_same(value));
        found.map(|&(value, _)| value)
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u32, value: Value) {
        if self.count < FEW {
            (self.hashes[self.count], self.values[self.count]) = (hash, value);
            self.count += 1;
        } else {
            self.insert_in_table(hash, value);
        }
    }

    #[inline(never)]
    fn insert_in_table(&mut self, hash: u32, value: Value) {
        if self.rest.capacity() == 0 {
            self.rest = HashTable::with_capacity(3 * FEW);
        }
        self.rest.insert_unique(spread(hash), (value, hash), |&(_, hash)| spread(hash));
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> {
        self.values[..self.count].iter().copied().chain(self.rest.iter().map(|&(value, _)| value))
    }
}
