//! A quick proof that a short list has no repeats, which spares most modules a sort.

/// False only when the keys all differ.
#[inline]
pub(in crate::builder) fn may_repeat(mut keys: impl Iterator<Item = u64>) -> bool {
    let mut seen = [0u64; 32];
    keys.any(|key| {
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 53;
        let (word, bit) = (&mut seen[hash as usize / 64], 1 << (hash % 64));
        std::mem::replace(word, *word | bit) & bit != 0
    })
}
