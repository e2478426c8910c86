//! `--emit llvm` and `run --engine llvm`.

use super::IR;
use crate::sandbox::Sandbox;

#[test]
fn the_target_picks_the_form_of_a_kernel() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    for (target, head) in [
        ("amdgpu", "define amdgpu_kernel void @main("),
        ("nvptx", "define ptx_kernel void @main("),
        ("host", "define void @spv2ir_kernel_main("),
    ] {
        sandbox.run(&format!("--target {target} -o a.ll a.ir")).success();
        assert!(sandbox.read("a.ll").contains(head), "{target}");
    }
}

#[test]
fn the_format_and_the_target_go_together() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    assert!(sandbox.run("--emit llvm a.ir").failure(2).contains("needs --target"));
    assert!(sandbox.run("--print --target host a.ir").failure(2).contains("only for --emit llvm"));
}

#[test]
fn a_graphics_stage_is_refused_by_name() {
    let vertex = IR.replace("compute", "vertex").replace(" workgroup_size=1x1x1", "");
    let run = Sandbox::new().with("a.ir", vertex).run("--emit llvm --target nvptx a.ir");
    assert!(run.failure(1).contains("the vertex stage"));
}

#[test]
fn a_missing_clang_is_named_with_the_flag_that_sets_it() {
    let sandbox =
        Sandbox::new().with("a.ir", IR).with("a.json", r#"{"module": "a.ir", "buffers": []}"#);
    let stderr = sandbox.run("run --engine llvm --clang no-such-clang a.json").failure(2);
    assert!(
        stderr.contains("cannot run \"no-such-clang\"") && stderr.contains("--clang"),
        "{stderr}"
    );
}
