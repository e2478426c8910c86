//! Where output goes.

use super::{BAD_IR, IR};
use crate::sandbox::{Run, Sandbox};

#[test]
fn the_output_s_extension_can_tell_the_format() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    assert_eq!(sandbox.run("-o b.ir a.ir").success(), "");
    assert_eq!(sandbox.read("b.ir"), IR);
    assert_eq!(sandbox.run("--print -o - a.ir").success(), IR);
}

#[test]
fn a_failed_run_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new().with("a.ir", BAD_IR).with("out/b.ir", "old");
    sandbox.run("-o out/b.ir a.ir").failure(1);
    assert_eq!(sandbox.read("out/b.ir"), "old");
    assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 1);
}

#[test]
fn an_output_that_cannot_be_written_is_status_2() {
    let stderr = Sandbox::new().with("a.ir", IR).run("-o missing/b.ir a.ir").failure(2);
    assert!(stderr.starts_with("error: cannot write missing/b.ir"), "{stderr}");
}

#[cfg(unix)]
#[test]
fn a_replaced_output_keeps_its_link_and_its_permissions() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new().with("a.ir", IR).with("real.ir", "old");
    fs::set_permissions(sandbox.path("real.ir"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.ir", sandbox.path("link.ir")).unwrap();
    sandbox.run("-o link.ir a.ir").success();
    assert_eq!(sandbox.read("real.ir"), IR);
    assert_eq!(fs::metadata(sandbox.path("real.ir")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new().with("a.ir", IR);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("--print a.ir a.ir").stdout(writer).output().unwrap();
    Run::from(output).success();
}

#[test]
fn an_input_is_replaced_only_by_the_format_that_its_name_tells() {
    let sandbox = Sandbox::new()
        .with("a.ir", "entry compute \"main\" @main workgroup_size=1x1x1\nfn @main() {}");
    sandbox.run("-o a.ir a.ir").success();
    assert!(sandbox.run("--emit json -o ./a.ir a.ir").failure(2).contains("would replace"));
    assert_eq!(sandbox.read("a.ir"), IR);
}

#[test]
fn a_library_is_never_replaced() {
    let sandbox = Sandbox::new().with("a.ir", IR).with("lib.ir", IR).with("out/a.ir", IR);
    for arguments in [
        "--link lib.ir -o lib.ir a.ir",
        "--link a.ir -o a.ir a.ir",
        "--link out/a.ir --print -o out a.ir",
    ] {
        assert!(sandbox.run(arguments).failure(2).contains("would replace"), "{arguments}");
    }
}

#[test]
fn a_read_only_output_stays() {
    let sandbox = Sandbox::new().with("a.ir", IR).with("b.ir", "old");
    let mut permissions = sandbox.path("b.ir").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("b.ir"), permissions).unwrap();
    assert!(sandbox.run("-o b.ir a.ir").failure(2).contains("b.ir: it is read-only"));
    assert_eq!(sandbox.read("b.ir"), "old");
}

#[test]
fn no_output_replaces_the_profile() {
    let job =
        r#"{"module": "p.ir", "buffers": [{"set": 0, "binding": 0, "type": "u8", "data": [1]}]}"#;
    for (profile, arguments) in [
        ("p.json", "-o p.json p.ir"),
        ("p.json", "--emit json -o . p.ir"),
        ("gpu", "run job.json --save 0=gpu"),
    ] {
        let sandbox = Sandbox::new().with("p.ir", IR).with(profile, "{}").with("job.json", job);
        let run = sandbox.run(&format!("{arguments} --passes prepare --profile {profile}"));
        assert!(run.failure(2).contains("would replace the input"), "{arguments}");
        assert_eq!(sandbox.read(profile), "{}");
    }
}

#[test]
fn reflection_in_a_folder_replaces_only_reflection() {
    let job = r#"{"module": "b.ir"}"#;
    let sandbox = Sandbox::new().with("j/a.ir", IR).with("j/b.ir", IR).with("j/b.json", job);
    for arguments in ["--emit json -o j j/b.ir", "--emit json -o j j"] {
        assert!(sandbox.run(arguments).failure(2).contains("something other than reflection"));
    }
    assert!(sandbox.run("new-job -o j/b.json j/b.ir").failure(2).contains("exists"));
    assert_eq!((&*sandbox.read("j/b.json"), sandbox.path("j/a.json").exists()), (job, false));
    sandbox.run("-o j/b.json j/b.ir").success();
    sandbox.run("--emit json -o j j").success();
    assert_eq!(sandbox.read("j/a.json"), sandbox.read("j/b.json"));
}
