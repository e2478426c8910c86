//! The binary form, as an output and as an input.

use std::fs;

use super::IR;
use crate::sandbox::Sandbox;

const GRADIENT: &str = include_str!("../../../examples/shaders/gradient.spvasm");

#[test]
fn binary_ir_is_an_input_under_any_name_with_its_word_offsets() {
    let sandbox = Sandbox::new().with("a.spvasm", GRADIENT);
    sandbox.run("--passes prepare --emit binary -o entry a.spvasm").success();
    let text = sandbox.run("--passes prepare --print --origins a.spvasm").success();
    assert!(text.contains("; word "));
    assert_eq!(sandbox.run("--print --origins entry").success(), text);
}

#[test]
fn batches_links_and_jobs_take_binary_ir() {
    let sandbox = Sandbox::new()
        .with("text/main.ir", IR)
        .with("text/user.ir", "fn @one() -> i32 import=\"one\"\nfn @f() -> i32 export=\"f\" {\n %0 = call @one()\n return %0\n}")
        .with("library.ir", "fn @one() -> i32 export=\"one\" { return 41 }")
        .with("job.json", r#"{"module": "stored/main.irb"}"#);
    assert_eq!(sandbox.run("--emit binary -o stored text").status, 0);
    assert_eq!(sandbox.run("--emit ir -o again stored").status, 0);
    assert_eq!(sandbox.read("again/main.ir"), IR);
    sandbox.run("-o library.irb library.ir").success();
    let linked = sandbox.run("--link library.irb -O --print stored/user.irb").success();
    assert!(linked.contains("return i32 41"), "{linked}");
    sandbox.run("run job.json").success();
}

#[test]
fn a_bad_entry_is_refused_with_its_cause() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    sandbox.run("-o a.irb a.ir").success();
    let bytes = fs::read(sandbox.path("a.irb")).unwrap();
    for (content, complaint) in [
        (bytes[..bytes.len() - 1].to_vec(), "damaged or cut short"),
        ([&bytes[..8], &[9], &bytes[9..]].concat(), "version 9 of binary IR"),
        ([&bytes[..4], &bytes[5..]].concat(), "copied as text"),
    ] {
        let stderr = Sandbox::new().with("b.irb", content).run("b.irb").failure(1);
        assert!(stderr.contains(complaint), "{stderr}");
    }
}
