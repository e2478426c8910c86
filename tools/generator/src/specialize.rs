//! Turns a program's constants into specialization constants whose defaults are wrong.

use std::collections::BTreeSet;

use spirv::{Decoration, Op};

use crate::random::Random;

const HEADER_WORDS: usize = 5;

/// A SpecId, and the bytes that it must be set to.
pub type Setting = (u32, Vec<u8>);

fn instructions(words: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &words[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let (instruction, later) = rest.split_at((*rest.first()? >> 16) as usize);
        rest = later;
        Some((Op::from_u32(instruction[0] & 0xffff), &instruction[1..]))
    })
}

fn push(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

/// The constants that must stay as they are: those that may pick a member, the lengths of a
/// kernel's arrays, and the operands of barriers and atomics.
fn needed(words: &[u32], is_kernel: bool) -> BTreeSet<u32> {
    let ids = instructions(words).flat_map(|(op, operands)| match op {
        Some(Op::AccessChain | Op::InBoundsAccessChain) => operands,
        Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain) => operands,
        Some(Op::ControlBarrier | Op::MemoryBarrier) => operands,
        Some(Op::TypeArray) if is_kernel => operands,
        Some(op) if format!("{op:?}").starts_with("Atomic") => operands,
        _ => &[],
    });
    ids.copied().collect()
}

pub fn open(words: &[u32], is_kernel: bool, random: &mut Random) -> (Vec<u32>, Vec<Setting>) {
    let needed = needed(words, is_kernel);
    let (mut body, mut settings, mut open) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut first_type = None;
    for (op, operands) in instructions(words) {
        let Some(mut op) = op else { continue };
        let mut operands = operands.to_vec();
        if format!("{op:?}").starts_with("Type") {
            first_type.get_or_insert(body.len());
        }
        let is_scalar = matches!(op, Op::Constant | Op::ConstantTrue | Op::ConstantFalse);
        if is_scalar && !needed.contains(&operands[1]) && !random.one_in(3) {
            let (id, truth) = (operands[1], u32::from(op == Op::ConstantTrue));
            let bytes = match operands[2..] {
                [low, high] => (u64::from(high) << 32 | u64::from(low)).to_ne_bytes().to_vec(),
                [word] => word.to_ne_bytes().to_vec(),
                _ => truth.to_ne_bytes().to_vec(),
            };
            settings.push((id, bytes));
            open.insert(id);
            op = match op {
                Op::ConstantTrue => Op::SpecConstantFalse,
                Op::ConstantFalse => Op::SpecConstantTrue,
                _ => Op::SpecConstant,
            };
            // Small defaults are those that a pass would most like to fold.
            operands[2..].fill(0);
            if let Some(low) = operands.get_mut(2) {
                *low = random.below(3) as u32;
            }
        } else if op == Op::ConstantComposite && operands[2..].iter().any(|it| open.contains(it)) {
            open.insert(operands[1]);
            op = Op::SpecConstantComposite;
        }
        push(&mut body, op, &operands);
    }
    let (before, after) = body.split_at(first_type.unwrap_or(0));
    let mut result = [&words[..HEADER_WORDS], before].concat();
    for &(id, _) in &settings {
        push(&mut result, Op::Decorate, &[id, Decoration::SpecId as u32, id]);
    }
    result.extend(after);
    (result, settings)
}
