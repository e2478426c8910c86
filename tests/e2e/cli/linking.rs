//! `--link`.

use crate::sandbox::Sandbox;

const KERNEL: &str = r#"module kernel64
entry kernel "main" @main
fn @half(x: f32) -> f32 import="half"
fn @main(%out: ptr<global f32>) {
  %x = load %out
  %y: f32 = call @half(%x)
  %z = sin %y
  store %out, %z
}"#;

const LIBRARY: &str = r#"module kernel64
fn @half(%x: f32) -> f32 export="half" {
  %y = fmul %x, 0.5
  return %y
}
fn @sine(%x: f32) -> f32 export="_Z3sinf" { return %x }"#;

fn sandbox() -> Sandbox {
    Sandbox::new()
        .with("kernel.ir", KERNEL)
        .with("library.ir", LIBRARY)
        .with("empty.ir", "module kernel64")
}

#[test]
fn a_library_is_linked_before_the_passes_and_serves_lower_libclc() {
    let text =
        sandbox().run("--print --link library.ir -O --passes lower-libclc kernel.ir").success();
    assert!(text.contains("fmul %x, f32 0.5") && text.contains("call @sine("), "{text}");
    assert!(!text.contains("import"), "{text}");
}

#[test]
fn a_symbol_that_cannot_be_resolved_is_named() {
    let missing = sandbox().run("--link empty.ir kernel.ir").failure(1);
    assert!(missing.contains("missing symbol \"half\""), "{missing}");
    let twice = sandbox().run("--link library.ir --link library.ir kernel.ir").failure(1);
    assert!(twice.contains("duplicate symbol \"half\""), "{twice}");
}

#[test]
fn a_fault_in_a_library_is_reported_against_that_file() {
    assert!(
        sandbox().run("--link absent.ir kernel.ir").failure(2).contains("cannot read absent.ir")
    );
    let stderr =
        sandbox().with("bad.ir", "fn @f() { frob }").run("--link bad.ir kernel.ir").failure(1);
    assert!(stderr.contains("bad.ir:1"), "{stderr}");
}

#[test]
fn a_batch_reports_a_bad_library_once() {
    let stderr = sandbox().run("--link absent.ir kernel.ir empty.ir").failure(2);
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
}

#[test]
fn a_library_s_warning_comes_once_and_is_an_error_when_strict() {
    let library = "OpCapability Kernel OpCapability Addresses OpCapability Linkage
        OpMemoryModel Physical64 OpenCL
        %a = OpTypeFloat 32
        %b = OpTypeFloat 32";
    let sandbox = sandbox().with("odd.spvasm", library);
    let run = sandbox.run("--link odd.spvasm empty.ir library.ir");
    assert_eq!((run.status, run.stderr.matches("warning: ").count()), (0, 1), "{run:?}");
    assert!(!run.stderr.contains("with warnings"), "{run:?}");
    assert!(sandbox.run("--strict --link odd.spvasm empty.ir").failure(1).contains("odd.spvasm:4"));
}
