//! The rules that only strict mode or a target environment checks, on modules that are written in
//! [`shorthand`](crate::shorthand).

mod accesses;
mod environment;
mod images;
mod memory;
mod objects;
mod reports;
mod scopes;
mod universal;

use spv2ir_frontend::{Assembly, DiagnosticKind, Options, TargetEnv, assemble, translate};

use crate::shorthand::expand;

// What most cases of a stage have in common.
const COMPUTE: &str =
    r#"OpEntryPoint GLCompute %main "main"; OpExecutionMode %main LocalSize 1 1 1"#;

const FRAGMENT: &str =
    r#"OpEntryPoint Fragment %main "main"; OpExecutionMode %main OriginUpperLeft"#;
const MESH: &str = r#"OpCapability MeshShadingEXT; OpEntryPoint MeshEXT %main "main"
    OpExecutionMode %main LocalSize 1 1 1; OpExecutionMode %main OutputPoints"#;
const RAY_GENERATION: &str =
    r#"OpCapability RayTracingKHR; OpEntryPoint RayGenerationKHR %main "main""#;

const VULKAN: &str = "--target-env vulkan1.3";

/// Checks each case under these flags, which are spelt as spirv-val's are.
///
/// A case starts a line with what it must draw and a colon, and gets `common` before it. That is
/// `valid`, or a part of an error's message, such as a whole VUID, or `warns` and a part of a
/// warning. In both texts `; ` separates
/// instructions and `#` starts a comment.
///
/// If `STRICT_CASES` names a folder, each module is also written there, for comparing with spirv-val.
#[track_caller]
fn check(flags: &str, common: &str, cases: &str) {
    let mut texts: Vec<(&str, String)> = Vec::new();
    for line in cases.trim().lines().map(str::trim) {
        match (line.split_once(": ").filter(|it| !it.0.contains('#')), texts.last_mut()) {
            (None, Some((_, text))) => text.extend(["\n", line]),
            (case, _) => texts.extend(case.map(|(draws, text)| (draws, text.to_owned()))),
        }
    }
    let mut failures = String::new();
    for (draws, case) in texts {
        let assembly = module(&format!("{common}\n{case}"));
        export(flags, draws, &case, assembly.words());
        let (said, is_refused) = match translate(assembly.words(), &options(flags)) {
            Ok(translation) => (translation.warnings, false),
            Err(error) => (error.diagnostics().cloned().collect(), true),
        };
        let says = |part| {
            said.iter().any(|it| it.kind == DiagnosticKind::Invalid && it.message.contains(part))
        };
        let is_right = match draws.strip_prefix("warns ") {
            _ if draws == "valid" => !is_refused,
            Some(part) => !is_refused && says(part),
            None => is_refused && says(draws),
        };
        if !is_right {
            let said: Vec<_> = said.iter().map(|it| &it.message).collect();
            failures += &format!("{draws}: {case}\n    drew {said:?}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn module(text: &str) -> Assembly {
    let text = expand(&text.replace("; ", "\n").replace('#', "; "));
    assemble(&text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn options(flags: &str) -> Options {
    flags.split_whitespace().fold(Options::default().strict(true), |options, flag| match flag {
        "--target-env" => options,
        "--relax-block-layout" => options.relax_block_layout(true),
        "--uniform-buffer-standard-layout" => options.uniform_buffer_standard_layout(true),
        "--scalar-block-layout" => options.scalar_block_layout(true),
        "--workgroup-scalar-block-layout" => options.workgroup_scalar_block_layout(true),
        "--skip-block-layout" => options.skip_block_layout(true),
        "--allow-localsizeid" => options.allow_localsizeid(true),
        "--allow-offset-texture-operand" => options.allow_offset_texture_operand(true),
        "--allow-vulkan-32-bit-bitwise" => options.allow_vulkan_32_bit_bitwise(true),
        name => options.target_env(TargetEnv::from_name(name).unwrap()),
    })
}

/// Writes `NAME.spv`, and `NAME.txt` with the flags, what the case draws, and its text.
fn export(flags: &str, draws: &str, case: &str, words: &[u32]) {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let Some(folder) = std::env::var_os("STRICT_CASES") else { return };
    let name = BuildHasherDefault::<DefaultHasher>::default().hash_one((flags, words));
    let path = std::path::Path::new(&folder).join(format!("{name:016x}"));
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    std::fs::write(path.with_extension("spv"), bytes).unwrap();
    std::fs::write(path.with_extension("txt"), format!("{flags}\n{draws}\n{case}\n")).unwrap();
}
