//! A quick proof that a short list has no repeats, which spares most modules a sort.

#[derive(Default)]
pub struct Sieve {
    seen: [u64; 32],
    /// False only while the keys all differ.
    pub may_repeat: bool,
}

impl Sieve {
    #[inline(always)]
    pub fn add(&mut self, key: u64) {
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 53;
        let (word, bit) = (&mut self.seen[hash as usize / 64], 1 << (hash % 64));
        self.may_repeat |= std::mem::replace(word, *word | bit) & bit != 0;
    }
}

/// False only when the keys all differ.
#[inline]
pub fn may_repeat(keys: impl Iterator<Item = u64>) -> bool {
    let mut sieve = Sieve::default();
    keys.for_each(|key| sieve.add(key));
    sieve.may_repeat
}
