//! Files that are reached through links and open descriptors, and names that are no files.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use super::IR;
use crate::sandbox::{Run, Sandbox};

fn appending(sandbox: &Sandbox, name: &str) -> File {
    File::options().append(true).open(sandbox.path(name)).unwrap()
}

#[test]
fn no_other_name_for_an_input_is_written_to() {
    let source = format!("; precious\n{IR}");
    let sandbox = Sandbox::new().with("in/a.ir", &source).with("in/b.txt", &source);
    fs::create_dir(sandbox.path("out")).unwrap();
    for (to, link) in
        [("in/a.ir", "soft.ir"), ("in/b.txt", "b.ir"), ("../in/a.ir", "out/a.ir"), ("in", "alias")]
    {
        symlink(to, sandbox.path(link)).unwrap();
    }
    fs::hard_link(sandbox.path("in/a.ir"), sandbox.path("hard.ir")).unwrap();
    for arguments in [
        "-o soft.ir in/a.ir",
        "-o hard.ir in/a.ir",
        "-o in/a.ir soft.ir",
        "-o b.ir b.ir",
        "--link in/a.ir -o soft.ir b.ir",
        "--print -o out in",
        "--print -o alias in",
        "--print -o new/../in in",
    ] {
        assert!(sandbox.run(arguments).failure(2).contains("would replace"), "{arguments}");
    }
    let input = File::open(sandbox.path("in/a.ir")).unwrap();
    let run = sandbox.command("--emit json -o in/a.ir -").stdin(input).output().unwrap();
    assert!(Run::from(run).failure(2).contains("would replace the input <stdin>"));
    assert_eq!([sandbox.read("in/a.ir"), sandbox.read("in/b.txt")], [&*source; 2]);
}

#[test]
fn standard_output_may_not_be_an_input() {
    let job = r#"{"module": "a.ir"}"#;
    let sandbox = Sandbox::new().with("a.ir", IR).with("job.json", job);
    for (arguments, file) in [
        ("--print a.ir", "a.ir"),
        ("--print -o /dev/stdout a.ir", "a.ir"),
        ("run job.json", "job.json"),
        ("run job.json", "a.ir"),
    ] {
        let run = sandbox.command(arguments).stdout(appending(&sandbox, file)).output().unwrap();
        assert!(Run::from(run).failure(2).contains("standard output is the input"), "{arguments}");
    }
    assert_eq!([sandbox.read("a.ir"), sandbox.read("job.json")], [IR, job]);
}

#[test]
fn two_outputs_may_not_meet_through_a_link() {
    let sandbox = Sandbox::new().with("a.ir", IR).with("b.ir", IR).with("out/other", "");
    symlink("b.ir", sandbox.path("out/a.ir")).unwrap();
    assert!(sandbox.run("--print -o out a.ir b.ir").failure(2).contains("would both be written"));
}

#[test]
fn a_dangling_link_gets_its_target_and_a_cycle_stays() {
    let sandbox = Sandbox::new().with("a.ir", IR).with("out/other", "");
    for (to, link) in [("out/next.ir", "new.ir"), ("end.ir", "out/next.ir"), ("o.ir", "o.ir")] {
        symlink(to, sandbox.path(link)).unwrap();
    }
    sandbox.run("-o new.ir a.ir").success();
    assert_eq!(sandbox.read("out/end.ir"), IR);
    sandbox.run("-o o.ir a.ir").failure(2);
    assert!(["new.ir", "out/next.ir", "o.ir"].iter().all(|it| sandbox.path(it).is_symlink()));
}

#[test]
fn an_open_descriptor_is_appended_to() {
    for redirected in
        ["/dev/stdout >> log", "/dev/fd/1 >> log", "/dev/stderr 2>> log", "/dev/fd/7 7>> log"]
    {
        let sandbox = Sandbox::new().with("a.ir", IR).with("log", "keep\n");
        let script = format!("\"$0\" --print a.ir -o {redirected}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_spv2ir")]).current_dir(sandbox.path(""));
        Run::from(shell.output().unwrap()).success();
        assert_eq!(sandbox.read("log"), format!("keep\n{IR}"), "{redirected}");
    }
}

#[test]
fn a_pipe_in_a_folder_is_neither_read_nor_written() {
    let sandbox = Sandbox::new().with("in/a.ir", IR).with("out/other", "");
    let pipes = ["in/pipe.spv", "out/a.ir"].map(|name| sandbox.path(name));
    assert!(Command::new("mkfifo").args(pipes).status().unwrap().success());
    symlink("pipe.spv", sandbox.path("in/link.spv")).unwrap();
    assert_eq!(sandbox.run("--print in").success(), IR);
    assert!(sandbox.run("--print -o out in").failure(2).contains("not a regular file"));
}

#[test]
fn a_link_to_the_file_on_standard_input_is_refused() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    symlink("a.ir", sandbox.path("link.ir")).unwrap();
    let input = File::open(sandbox.path("a.ir")).unwrap();
    let output = sandbox.command("-O - -o link.ir").stdin(input).output().unwrap();
    assert_eq!((output.status.code(), &*sandbox.read("a.ir")), (Some(2), IR));
}
