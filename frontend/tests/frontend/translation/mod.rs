//! Snapshots of the IR of valid modules, which are written in [`shorthand`](crate::shorthand).

use std::io::Write;
use std::process::{Command, Stdio};

use spv2ir_frontend::{Options, assemble, translate};

use crate::shorthand::expand;

/// A snapshot test for each input, and the list of the inputs.
macro_rules! cases {
    ($($name:ident: $text:literal)*) => {
        pub(super) const INPUTS: &[(&str, &str)] = &[$((stringify!($name), $text)),*];

        $(#[test]
        fn $name() {
            super::pin(module_path!(), stringify!($name), &super::ir($text, Default::default()));
        })*
    };
}

mod arithmetic;
mod atomics;
mod composites;
mod control_flow;
mod declarations;
mod extended_sets;
mod groups;
mod images;
mod kernels;
mod memory;
mod options;
mod preamble;
mod qualifiers;
mod rays;
mod stages;

/// The name and the words of each input.
pub fn inputs() -> impl Iterator<Item = (&'static str, Vec<u32>)> {
    let subjects = [
        arithmetic::INPUTS,
        atomics::INPUTS,
        composites::INPUTS,
        control_flow::INPUTS,
        declarations::INPUTS,
        extended_sets::INPUTS,
        groups::INPUTS,
        images::INPUTS,
        kernels::INPUTS,
        memory::INPUTS,
        options::INPUTS,
        preamble::INPUTS,
        rays::INPUTS,
        stages::INPUTS,
    ];
    subjects.into_iter().flatten().map(|&(name, text)| (name, words(text)))
}

pub fn words(text: &str) -> Vec<u32> {
    let text = expand(text);
    let assembly = assemble(&text).unwrap_or_else(|error| {
        panic!("{error}\nin {}", text.lines().nth(error.position().line() - 1).unwrap_or(""))
    });
    assembly.into_words()
}

/// The text of the IR, which must come without a warning and verify.
fn ir(text: &str, options: Options) -> String {
    let words = words(text);
    let mut translation = translate(&words, &options.strict(true)).unwrap_or_else(|error| {
        let (text, offset) = (expand(text), error.diagnostic().word_offset.unwrap_or(0));
        let line = assemble(&text).unwrap().position(offset).map_or(1, |position| position.line());
        panic!("{error}\nin {}", text.lines().nth(line - 1).unwrap())
    });
    assert_eq!(translation.warnings, []);
    translation.module.verify().unwrap_or_else(|error| panic!("{error}"));
    // The shorthand declares most capabilities for every input.
    translation.module.features = Default::default();
    translation.module.to_string()
}

fn pin(module: &str, name: &str, ir: &str) {
    let subject = module.rsplit("::").next().unwrap();
    let path = format!("snapshots/{subject}");
    insta::with_settings!({snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, ir);
    });
}

#[test]
#[ignore = "needs spirv-val on the PATH"]
fn spirv_val_takes_each_input() {
    let mut complaints = String::new();
    for (name, words) in inputs() {
        let mut command = Command::new("spirv-val");
        command.arg("-").stdin(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("spirv-val must be on the PATH");
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        child.stdin.take().unwrap().write_all(&bytes).unwrap();
        let output = child.wait_with_output().unwrap();
        if !output.status.success() {
            complaints += &format!("{name}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
    assert!(complaints.is_empty(), "{complaints}");
}
