//! A quick sample of what the fuzz targets do at length.

use spv2ir_frontend::{DiagnosticKind, Options, disassemble, translate};

use crate::edge_cases::COMMON;
use crate::translation::{inputs, words};

const BOUND: usize = 3;
const FIRST_INSTRUCTION: usize = 5;

fn assert_refused_or_verifies(name: &str, words: &[u32]) {
    let fault = match translate(words, &Options::default().fix_storage_class(true)) {
        Ok(translation) => translation.module.verify().err().map(|it| it.to_string()),
        Err(error) => {
            (error.diagnostic().kind == DiagnosticKind::Internal).then(|| error.to_string())
        }
    };
    assert_eq!(fault, None, "{name}:\n{}", disassemble(words));
}

/// Where each instruction is.
fn spans(words: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let from = |at: usize| words.get(at).map(|first| at..at + (first >> 16) as usize);
    std::iter::successors(from(FIRST_INSTRUCTION), move |span| from(span.end))
}

#[test]
fn a_module_with_one_id_changed_is_refused_or_verifies() {
    for (name, words) in inputs() {
        let could_be_id = |&at: &usize| words[at] < words[BOUND];
        for at in (FIRST_INSTRUCTION..words.len()).filter(could_be_id).step_by(5) {
            let mut changed = words.clone();
            changed[at] = (at as u32 * 31 + words[at]) % words[BOUND];
            assert_refused_or_verifies(name, &changed);
        }
    }
}

#[test]
fn a_common_instruction_with_any_wrong_operand_is_refused_or_verifies() {
    let words = words(COMMON);
    for at in spans(&words).flat_map(|span| span.skip(1)) {
        for word in [0, words[at].wrapping_sub(1), words[at] + 1, words[BOUND]] {
            let mut changed = words.clone();
            changed[at] = word;
            assert_refused_or_verifies("common", &changed);
        }
    }
}

#[test]
fn a_common_instruction_that_is_resized_or_misplaced_is_refused_or_verifies() {
    let words = words(COMMON);
    let function =
        spans(&words).find(|span| words[span.start] as u16 == spirv::Op::Function as u16);
    for span in spans(&words) {
        let (before, own, after) = (&words[..span.start], &words[span.clone()], &words[span.end..]);
        let longer = [&[own[0] + (1 << 16)], &own[1..], &[1]].concat();
        let mut shorter = own[..own.len() - 1].to_vec();
        shorter.iter_mut().take(1).for_each(|first| *first -= 1 << 16);
        let changed =
            [longer, shorter, Vec::new(), own.repeat(2)].map(|own| [before, &own, after].concat());
        let copied = [FIRST_INSTRUCTION, function.as_ref().unwrap().start]
            .map(|at| [&words[..at], own, &words[at..]].concat());
        for words in changed.iter().chain(&copied) {
            assert_refused_or_verifies("common", words);
        }
    }
}
