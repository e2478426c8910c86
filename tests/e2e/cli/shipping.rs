//! Remapping, stripping and choosing a version.

use crate::sandbox::Sandbox;

const SHADER: &str = r#"file 0 "secret.comp"
spec 0 secret_size: u32 = 4
struct $SecretBlock block { secret_member: u32 offset=0 }
var @secret_a: storage $SecretBlock set=0 binding=1
var @secret_b: storage $SecretBlock set=0 binding=2
var @secret_c: storage $SecretBlock set=1 binding=1
entry compute "main" @secret_main workgroup_size=1x1x1
fn @secret_main() {
  %secret_value: ptr<storage u32> = member @secret_a index=0
  store %secret_value, i32 1
}
fn @secret_helper(%secret_parameter: i32) { }
"#;

fn sandbox() -> Sandbox {
    Sandbox::new().with("a.ir", SHADER)
}

#[test]
fn sets_and_bindings_move_at_once_and_a_binding_goes_before_its_set() {
    let text = sandbox().run("--remap 0=1,1=0 --remap 0:2=5:6 --print a.ir").success();
    for (name, place) in [("a", "1 binding=1"), ("b", "5 binding=6"), ("c", "0 binding=1")] {
        assert!(text.contains(&format!("_{name}: storage $SecretBlock set={place}")), "{text}");
    }
}

#[test]
fn lowered_descriptors_move_too() {
    let sandbox = sandbox();
    sandbox.run("--passes lower-descriptors -o b.ir a.ir").success();
    let text = sandbox.run("--remap 0:1=3:4 --print b.ir").success();
    let line = text.lines().find(|line| line.contains("= descriptor")).unwrap();
    assert!(line.contains("set=3 binding=4"), "{line}");
}

#[test]
fn a_doubtful_remapping_is_reported() {
    let run = sandbox().run("--remap 1=0 a.ir");
    assert!(run.status == 0 && run.stderr.contains("both 0:1 and 1:1 at 0:1"), "{run:?}");
    assert!(sandbox().run("--remap 1=0:1 a.ir").failure(2).contains("SET:BINDING"));
    assert!(sandbox().run("--remap 1=0,1=2 a.ir").failure(2).contains("two others"));
}

#[test]
fn stripping_leaves_only_the_entry_point_s_name() {
    let text = sandbox().run("--strip --print a.ir").success();
    assert!(!text.to_lowercase().contains("secret") && text.contains("\"main\""), "{text}");
    let text = sandbox().run("--strip=lines --print a.ir").success();
    assert!(!text.contains("secret.comp") && text.contains("secret_value"), "{text}");
}

#[test]
fn the_version_is_only_for_spirv() {
    let sandbox = sandbox();
    sandbox.run("--spirv-version 1.5 -o b.spv a.ir").success();
    assert!(sandbox.run("--print b.spv").success().contains("\nspirv 1.5 Shader\n"));
    assert!(sandbox.run("--spirv-version 1.5 --print a.ir").failure(2).contains("--emit spirv"));
}
