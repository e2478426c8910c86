//! Variants of the original that mean all but the same. An output in which they disagree with it
//! is undefined, or decided by rounding.

use fastrand::Rng;
use spirv::Op;

use crate::capture::HEADER_WORDS;

const UNDEFINED_COMPONENT: u32 = u32::MAX;
/// The most units in the last place by which a constant moves.
const MOST_UNITS: i32 = 2;

/// The binary with its inexact 32-bit float constants moved a little, and each undefined component
/// of a shuffle taken from the first. Whole numbers stay, since code may test for them.
pub fn variant(original: &[u32], seed: u64) -> Vec<u32> {
    let (mut words, mut at) = (original.to_vec(), HEADER_WORDS);
    let (mut random, mut float) = (Rng::with_seed(seed), None);
    while let Some(&first) = words.get(at) {
        let end = at + (first as usize >> 16).max(1);
        match (Op::from_u32(first & 0xffff), words.get_mut(at + 1..end)) {
            (Some(Op::TypeFloat), Some([id, 32])) => float = Some(*id),
            (Some(Op::Constant), Some([ty, _, bits])) if Some(*ty) == float => {
                let value = f32::from_bits(*bits);
                if value.is_normal() && value.fract() != 0.0 {
                    *bits = bits.wrapping_add_signed(random.i32(-MOST_UNITS..=MOST_UNITS));
                }
            }
            (Some(Op::VectorShuffle), Some([_, _, _, _, components @ ..])) => {
                let undefined = components.iter_mut().filter(|lane| **lane == UNDEFINED_COMPONENT);
                undefined.for_each(|lane| *lane = 0);
            }
            _ => {}
        }
        at = end;
    }
    words
}
