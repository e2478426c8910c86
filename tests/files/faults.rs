//! A file that is wrong, or that checks nothing, must fail.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;

use crate::file::TestFile;
use crate::{compare, find, transform, trial};

const GOOD: &str = "; passes: fold-constants
; run: @f(1) == 7
fn @f(%n: i32) -> i32 {
  %six = imul i32 2, i32 3
  %sum = iadd %six, %n
  return %sum
}

; expect:
;   spv2ir 1
;   module shader memory_model=glsl
;
;   fn @f(%n: i32) -> i32 {
;     %sum: i32 = iadd i32 6, %n
;     return %sum
;   }
";

/// The name of a fault, the text that it replaces in `GOOD`, its own text, and part of the message.
const FAULTS: &[[&str; 4]] = &[
    ["no_passes", "; passes: fold-constants", "", "there are no `passes`"],
    ["an_unknown_pass", "fold-constants", "fold", "line 1: no pass is `fold`"],
    ["an_idle_pass", "fold-constants", "fold-constants, cse", "cse changes nothing"],
    ["no_run", "; run: @f(1) == 7", "", "there is no `run`"],
    ["a_misspelt_directive", "; run:", "; runs:", "line 2: no directive is `runs`"],
    ["a_run_with_no_result", " == 7", "", "line 2: the run checks nothing"],
    ["a_job_that_expects_nothing", "@f(1) == 7", "{}", "line 2: the run checks nothing"],
    ["a_wrong_result", "== 7", "== 8", "line 2, before the passes: `call @f(1)` gives 7, not 8"],
    ["a_wrong_second_result", "== 7", "== 7 then @f(-9) == 3", "gives -3, not 3"],
    ["a_needless_run_after", "== 7", "== 7\n; run-after: @f(1) == 7", "it does not fault"],
    ["no_expected_text", "; expect:", "", "there is no expected text"],
    ["other_text", "i32 6,", "i32 5,", "-  %sum: i32 = iadd i32 5, %n\n+  %sum: i32 = iadd i32 6"],
];

fn check(text: &str) -> Result<()> {
    let file = TestFile::parse(text)?;
    compare(&file, &transform(&file)?)
}

fn fails<T>(outcome: Result<T>, part: &str) -> Result<()> {
    let message = outcome.map_or_else(|error| format!("{error:#}"), |_| "it passes".into());
    ensure!(message.contains(part), "expected {part:?}, but: {message}");
    Ok(())
}

fn a_pass_that_changes_a_result_fails() -> Result<()> {
    let mut file = TestFile::parse(GOOD)?;
    file.passes = vec![spv2ir::passes::Pass::new("wrong", "", |module| {
        let text = module.to_string();
        *module = text.replace("iadd", "isub").parse().unwrap_or_else(|_| module.clone());
        Ok(text.contains("iadd"))
    })];
    fails(transform(&file), "line 2, after the passes: `call @f(1)` gives 5, not 7")
}

fn renewing_replaces_or_adds_the_expected_text() -> Result<()> {
    let (without, _) = GOOD.split_once("\n; expect:").unwrap_or_default();
    for text in [without, &GOOD.replace("i32 6,", "i32 5,")] {
        let file = TestFile::parse(text)?;
        ensure!(file.expecting(&transform(&file)?) == GOOD);
    }
    Ok(())
}

pub fn trials() -> impl Iterator<Item = Trial> {
    let faults = FAULTS.iter().map(|&[name, old, new, message]| {
        trial(format!("faults::{name}_fails"), move || {
            fails(check(&GOOD.replace(old, new)), message)
        })
    });
    faults.chain([
        trial("faults::a_pass_that_changes_a_result_fails", a_pass_that_changes_a_result_fails),
        trial("faults::a_folder_with_no_files_fails", || {
            fails(find("src".as_ref()), "there is no .ir file under src")
        }),
        trial("faults::windows_line_ends_and_a_byte_order_mark_are_no_fault", || {
            check(&format!("\u{feff}{}", GOOD.replace('\n', "\r\n")))
        }),
        trial(
            "faults::renewing_replaces_or_adds_the_expected_text",
            renewing_replaces_or_adds_the_expected_text,
        ),
    ])
}
