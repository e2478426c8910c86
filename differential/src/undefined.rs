//! Finds the outputs that the original leaves undefined, by giving its undefined values a meaning.

use spirv::Op;

use crate::capture::HEADER_WORDS;

/// Where the components start in an `OpVectorShuffle`.
const FIRST_COMPONENT: usize = 5;
const UNDEFINED: u32 = u32::MAX;

/// The binary with each undefined component of a shuffle taken from the first, if it has any.
pub fn settle(original: &[u32]) -> Option<Vec<u32>> {
    let (mut words, mut at) = (original.to_vec(), HEADER_WORDS);
    while let Some(&first) = words.get(at) {
        let end = at + (first as usize >> 16).max(1);
        if first & 0xffff == Op::VectorShuffle as u32 {
            let components = words.get_mut(at + FIRST_COMPONENT..end)?.iter_mut();
            components.filter(|lane| **lane == UNDEFINED).for_each(|lane| *lane = 0);
        }
        at = end;
    }
    (words != original).then_some(words)
}
