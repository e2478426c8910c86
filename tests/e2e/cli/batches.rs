//! Folders, and many files at once.

use super::{BAD_IR, IR};
use crate::sandbox::Sandbox;

#[test]
fn a_good_batch_is_silent() {
    let sandbox =
        Sandbox::new().with("in/a.ir", IR).with("in/deep/b.IR", IR).with("in/notes.txt", "?");
    assert_eq!(sandbox.run("in").success(), "");
}

#[test]
fn a_batch_goes_on_after_a_bad_file_and_ends_with_a_count() {
    let sandbox = Sandbox::new().with("in/a.ir", BAD_IR).with("in/b.ir", IR);
    let run = sandbox.run("--print in");
    assert_eq!((run.status, run.stdout.ends_with(&format!("b.ir\n{IR}\n"))), (1, true));
    assert!(run.stderr.ends_with("\n1 succeeded, 1 failed\n"), "{}", run.stderr);
    assert!(sandbox.run("missing.ir in").failure(2).ends_with("\n1 succeeded, 2 failed\n"));
}

#[test]
fn outputs_come_in_the_order_of_the_inputs() {
    let module = |number: usize| {
        let padding = "\n".repeat(if number.is_multiple_of(7) { 50_000 } else { 0 });
        IR.replace("1x1x1", &format!("{number}x1x1")) + &padding
    };
    let numbers = || (100..250).rev();
    let sandbox =
        numbers().fold(Sandbox::new(), |sandbox, n| sandbox.with(&format!("{n}.ir"), module(n)));
    let arguments: String = numbers().map(|n| format!(" {n}.ir")).collect();
    let expected: String =
        numbers().map(|n| format!("; {n}.ir\n{}\n\n", module(n).trim_end())).collect();
    assert_eq!(sandbox.run(&format!("--print{arguments}")).success(), expected);
}

#[test]
fn an_output_folder_mirrors_the_inputs() {
    let sandbox =
        Sandbox::new().with("in/a.frag.spv", IR).with("in/x/b.ir", IR).with("in/y/b.ir", IR);
    for (arguments, outputs) in [
        ("one in", &["one/a.frag.ir", "one/x/b.ir", "one/y/b.ir"][..]),
        ("two in/x/b.ir in/x/../y/b.ir", &["two/x/b.ir", "two/y/b.ir"]),
        ("three/ in/x/b.ir", &["three/b.ir"]),
    ] {
        sandbox.run(&format!("--emit ir -o {arguments}")).success();
        outputs.iter().for_each(|output| assert_eq!(sandbox.read(output), IR));
    }
}

#[test]
fn outputs_that_would_destroy_something_are_refused_at_the_start() {
    let sandbox = Sandbox::new().with("in/a.spv", IR).with("in/a.spvasm", IR).with("own/a.ir", IR);
    assert!(sandbox.run("--emit ir -o out in").failure(2).contains("would both be written to"));
    assert!(sandbox.run("--emit ir -o own own").failure(2).contains("would replace the input"));
    assert!(sandbox.run("--emit ir -o own/a.ir in").failure(2).contains("-o names a folder"));
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_folder_with_no_modules_is_an_error() {
    assert!(
        Sandbox::new().with("in/notes.txt", "").run("in").failure(2).contains("in holds no .spv")
    );
}

#[test]
fn an_output_folder_among_the_inputs_is_not_read_on_the_next_run() {
    let sandbox = Sandbox::new().with("in/a.spv", IR).with("in/out/a.ir", BAD_IR);
    sandbox.run("--emit ir -o ./in/out in").success();
    assert_eq!(sandbox.read("in/out/a.ir"), IR);
    assert!(!sandbox.path("in/out/out").exists());
}

#[test]
fn no_output_replaces_another_input() {
    let sandbox = Sandbox::new().with("a.ir", IR).with("out/a.ir", IR);
    let stderr = sandbox.run("--emit ir -o out a.ir out/a.ir").failure(2);
    assert!(stderr.contains("the output of a.ir would replace the input out/a.ir"), "{stderr}");
}

#[test]
fn json_names_the_file_that_cannot_be_read() {
    let stderr = Sandbox::new().run("--message-format json a.spv").failure(2);
    assert_eq!(stderr.parse::<serde_json::Value>().unwrap()["file"], "a.spv");
}
