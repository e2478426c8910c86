//! Variants of the original that mean all but the same. An output in which they disagree with it
//! is undefined, or decided by rounding.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use spirv::{Op, StorageClass};

use crate::capture::{HEADER_WORDS, encode};

/// The word of the header that every id is below.
const BOUND: usize = 3;
const OUTPUT: u32 = StorageClass::Output as u32;
const UNDEFINED_COMPONENT: u32 = u32::MAX;
/// The most units in the last place by which a constant moves.
const MOST_UNITS: i32 = 2;

/// The binary with its inexact 32-bit float constants moved a little, each undefined component of a
/// shuffle taken from the first, and its outputs starting as zero. Whole numbers stay, since code
/// may test for them.
pub fn variant(original: &[u32], seed: u64) -> Vec<u32> {
    let (header, mut rest) = original.split_at(HEADER_WORDS);
    let (mut words, mut random, mut float) = (header.to_vec(), Rng::with_seed(seed), None);
    let (mut numeric, mut pointees) = (HashSet::new(), HashMap::new());
    while let Some((own, after)) =
        rest.first().and_then(|&first| rest.split_at_checked((first as usize >> 16).max(1)))
    {
        let (mut own, op) = (own.to_vec(), Op::from_u32(own[0] & 0xffff));
        rest = after;
        match (op, &mut own[1..]) {
            (Some(op @ (Op::TypeFloat | Op::TypeInt | Op::TypeVector)), [id, width, ..]) => {
                numeric.insert(*id);
                float = (op == Op::TypeFloat && *width == 32).then_some(*id).or(float);
            }
            (Some(Op::TypePointer), [id, OUTPUT, pointee]) if numeric.contains(pointee) => {
                pointees.insert(*id, *pointee);
            }
            (Some(Op::Variable), &mut [ty, id, OUTPUT]) if pointees.contains_key(&ty) => {
                let zero = words[BOUND];
                words[BOUND] += 1;
                encode(&mut words, Op::ConstantNull, &[pointees[&ty], zero]);
                encode(&mut words, Op::Variable, &[ty, id, OUTPUT, zero]);
                continue;
            }
            (Some(Op::Constant), [ty, _, bits]) if Some(*ty) == float => {
                let value = f32::from_bits(*bits);
                if value.is_normal() && value.fract() != 0.0 {
                    *bits = bits.wrapping_add_signed(random.i32(-MOST_UNITS..=MOST_UNITS));
                }
            }
            (Some(Op::VectorShuffle), [_, _, _, _, components @ ..]) => {
                let undefined = components.iter_mut().filter(|lane| **lane == UNDEFINED_COMPONENT);
                undefined.for_each(|lane| *lane = 0);
            }
            _ => {}
        }
        words.extend(own);
    }
    words
}
