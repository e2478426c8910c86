//! The command line's contract.

mod batches;
mod binary;
mod draws;
mod inputs;
mod job_meanings;
mod jobs;
mod linking;
#[cfg(unix)]
mod links;
mod llvm;
mod memory;
mod outputs;
mod passes;
mod run;
mod shipping;
mod spirv;
mod strangers;

use crate::sandbox::Sandbox;

/// A module, as the printer writes it.
const IR: &str = "spv2ir 1
module shader memory_model=glsl

entry compute \"main\" @main workgroup_size=1x1x1

fn @main() {
  return
}
";

const BAD_IR: &str = "fn @f() {\n  %sum = iadd i32 1, f32 2\n}\n";

#[test]
fn help_has_examples_and_the_version_is_the_package_s() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("--help").success().contains("Examples:\n  spv2ir shader.spv"));
    assert!(sandbox.run("help run").success().contains("A job:"));
    assert_eq!(
        sandbox.run("--version").success(),
        format!("spv2ir {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Sandbox::new()
                .run(&format!("completions {shell}"))
                .success()
                .contains("fix-storage-class")
        );
    }
}

#[test]
fn a_mistake_in_the_arguments_is_status_2() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    for (arguments, complaint) in [
        ("", "Usage:"),
        ("--frob a.ir", "--frob"),
        ("--print", "<FILE>"),
        ("--stage pixel a.ir", "fragment"),
        ("--spec 3 a.ir", "expected ID=VALUE"),
        ("--spec x=1 a.ir", "the id must be a number"),
        ("-o out a.ir", "-o needs --emit"),
        ("- -", "standard input can be read only once"),
        ("--link - -", "standard input can be read only once"),
        ("-O run job.json", "`spv2ir run [OPTIONS] ...`"),
        ("run --engine llvm --check-races job.json", "--check-races is only for --engine interp"),
        ("missing.spv", "cannot read missing.spv"),
    ] {
        let stderr = sandbox.run(arguments).failure(2);
        assert!(stderr.contains(complaint), "{arguments}: {stderr}");
    }
}
