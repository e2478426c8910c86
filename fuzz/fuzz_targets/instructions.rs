//! SPIR-V binaries, changed by whole instructions.
#![no_main]

use spv2ir_fuzz::{mutator, targets, words_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::instructions(bytes));

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutate = if seed.is_multiple_of(4) { spv2ir_safety::mutate } else { mutator::mutate };
    match mutate(&words_of(&bytes[..size]), seed.into()) {
        Some(words) if words.len() * 4 <= max_size => {
            let slots = bytes.as_chunks_mut().0.iter_mut();
            slots.zip(&words).for_each(|(slot, word)| *slot = word.to_le_bytes());
            words.len() * 4
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, max_size),
    }
});
