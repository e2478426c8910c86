//! The shortcuts for common instructions must do just what the general handlers do.

use spv2ir_frontend::{Options, disassemble, translate};

const BOUND: usize = 3;
const FIRST_INSTRUCTION: usize = 5;

fn assert_agreement(name: &str, words: &[u32]) {
    let [with, without] =
        [Options::default(), Options::default().without_shortcuts()].map(|options| {
            let translation =
                translate(words, &options).map_err(|error| error.diagnostic().clone());
            translation.map(|translation| (translation.module.to_string(), translation.warnings))
        });
    assert!(with == without, "{name}:\n{}\n{with:#?}\n{without:#?}", disassemble(words));
}

#[test]
fn a_valid_module_gives_the_same_ir_without_shortcuts() {
    for (name, words) in crate::translation::inputs() {
        assert_agreement(name, &words);
    }
}

#[test]
fn a_module_with_one_word_changed_gives_the_same_result_without_shortcuts() {
    for (name, words) in crate::translation::inputs() {
        for at in (FIRST_INSTRUCTION..words.len()).step_by(7) {
            let mut changed = words.clone();
            changed[at] = match at % 3 {
                0 => words[at].wrapping_add(1),
                1 => words[at].wrapping_sub(1),
                _ => at as u32 * 31 % words[BOUND],
            };
            assert_agreement(name, &changed);
        }
    }
}
