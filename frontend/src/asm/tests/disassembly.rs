//! Words to text, and back.

use super::super::{disassemble, disassemble_instruction};
use super::{HEADER_WORDS, Random, SAMPLE, assemble};

fn last_line(text: &str) -> String {
    let words = assemble(text).unwrap().into_words();
    disassemble_instruction(&words, words.len() - 1)
}

#[test]
fn every_form_of_operand_is_written_as_it_is_read() {
    let text = disassemble(assemble(SAMPLE).unwrap().words());
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with(';')).map(str::trim).collect();
    assert_eq!(lines, SAMPLE.lines().collect::<Vec<_>>());
}

#[test]
fn a_module_has_a_header_and_aligned_opcodes() {
    let assembly = assemble("; Version: 1.2\nOpNop %7 = OpLabel OpUnknown(62, 2) 7").unwrap();
    let expected = "\
; SPIR-V
; Version: 1.2
; Generator: 0x00000000
; Bound: 8
; Schema: 0
          OpNop
     %7 = OpLabel
          OpUnknown(62, 2) 7 ; OpStore %7
";
    assert_eq!(disassemble(assembly.words()), expected);
}

#[test]
fn one_instruction_is_read_in_the_light_of_earlier_ones() {
    assert_eq!(last_line("%1 = OpTypeFloat 16 %2 = OpConstant %1 1.5"), "%2 = OpConstant %1 1.5");
    let extended = "%1 = OpExtInstImport \"GLSL.std.450\" %2 = OpExtInst %3 %1 31 %4";
    assert_eq!(last_line(extended), "%2 = OpExtInst %3 %1 Sqrt %4");
}

#[test]
fn what_the_grammar_cannot_explain_is_shown_as_numbers() {
    for (text, line) in [
        ("OpUnknown(9999, 2) 5", "OpUnknown(9999, 2) 5"),
        ("OpDecorate %1 !9999 4", "OpDecorate %1 !9999 !4"),
        ("OpStore %1 %2 !0x40000001", "OpStore %1 %2 !1073741825"),
        ("OpUnknown(253, 2) 5", "OpReturn !5"),
        ("OpName %1 !0x61616161", "OpName %1 !1633771873"),
        ("OpName %1 !0x61000061", "OpName %1 !1627390049"),
        ("%1 = OpTypeInt 8 0 %2 = OpConstant %1 !256", "%2 = OpConstant %1 !256"),
    ] {
        assert_eq!(last_line(text), line);
    }
}

#[test]
fn control_characters_and_broken_utf8_are_escaped() {
    let line = last_line("OpName %1 \"\u{1b}[0m\n\u{202e}\\x{ff}\"");
    assert_eq!(line, r#"OpName %1 "\x{1b}[0m\x{0a}\x{e2}\x{80}\x{ae}\x{ff}""#);
}

#[test]
fn words_outside_any_instruction_give_a_comment() {
    assert_eq!(disassemble(&[7]), "; not a SPIR-V header: 0x00000007\n");
    assert_eq!(disassemble_instruction(&[7], 0), "; header: 0x00000007");
    assert_eq!(disassemble_instruction(&[7], usize::MAX), "; end of module");
}

#[test]
fn damaged_modules_read_back_word_for_word() {
    let mut random = Random(1);
    let sample = assemble(SAMPLE).unwrap().into_words();
    for _ in 0..2000 {
        let mut words = sample.clone();
        for _ in 0..=random.below(3) {
            let at = HEADER_WORDS + random.below(words.len() - HEADER_WORDS);
            words[at] = match random.below(4) {
                0 => random.next() as u32,
                1 => random.below(64) as u32,
                2 => words[at] & !0xffff | random.below(400) as u32,
                _ => words[at] ^ 1 << random.below(32),
            };
        }
        let text = disassemble(&words);
        let again = assemble(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(again.words()[HEADER_WORDS..], words[HEADER_WORDS..], "{text}");
    }
}
