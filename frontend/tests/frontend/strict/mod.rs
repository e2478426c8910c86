//! The rules that only strict mode or a target environment checks, on modules that are written in
//! [`shorthand`](crate::shorthand).

mod accesses;
mod built_ins;
mod decorations;
mod environment;
mod images;
mod interfaces;
mod memory;
mod mesh_built_ins;
mod objects;
mod reports;
mod resources;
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
/// An entry point of this execution model, with the capability and the modes that it needs.
fn entry(model: &str) -> String {
    let (capability, modes): (_, &[_]) = match model {
        "Vertex" => ("Shader", &[]),
        "Fragment" => ("Shader", &["OriginUpperLeft"]),
        "GLCompute" => ("Shader", &["LocalSize 1 1 1"]),
        "TessellationControl" | "TessellationEvaluation" => ("Tessellation", &[]),
        "Geometry" => ("Geometry", &["InputPoints", "OutputPoints", "OutputVertices 1"]),
        "TaskNV" => ("MeshShadingNV", &["LocalSize 1 1 1"]),
        "MeshNV" => ("MeshShadingNV", &["LocalSize 1 1 1", "OutputPoints"]),
        "MeshEXT" => {
            ("MeshShadingEXT", &["LocalSize 1 1 1", "OutputVertices 3", "OutputPrimitivesEXT 2"])
        }
        _ => ("RayTracingKHR", &[]),
    };
    let modes: String = modes.iter().map(|it| format!("; OpExecutionMode %main {it}")).collect();
    format!("OpCapability {capability}; OpEntryPoint {model} %main \"main\"{modes}")
}

/// A variable `%v` that the entry point uses.
fn used(class: &str, ty: &str) -> String {
    format!("%v = OpVariable %{class}.{ty} {class}; %use = OpCopyObject %{class}.{ty} %v")
}

/// As [`check`] under Vulkan 1.3, where each case starts with the model of its entry point, and the
/// storage class and type of a variable `%v` that it uses.
#[track_caller]
fn check_variable(common: &str, cases: &str) {
    let (mut text, mut variable) = (String::new(), String::new());
    for line in cases.lines() {
        let Some((draws, case)) = line.split_once(": ") else {
            text += &format!("{line}\n");
            continue;
        };
        let (head, rest) = case.split_once("; ").unwrap_or((case, ""));
        let [model, class, ty] = head.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        // A variable comes last in its case, which may declare its type.
        text += &std::mem::replace(&mut variable, used(class, ty) + "\n");
        text += &format!("{draws}: {}\n{common}\n{rest}\n", entry(model));
    }
    check(VULKAN, "", &(text + &variable));
}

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
