//! What was written against a release, or stored by one, still works. See `tests/promises/`.

#[path = "../promises/v1/drivers.rs"]
mod v1_drivers;
#[path = "../promises/v1/programs.rs"]
mod v1_programs;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use spv2ir::backends::reflect::Reflection;
use spv2ir::ir::{self, Module, Op};
use walkdir::WalkDir;

use crate::sandbox::Sandbox;

fn v1() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/promises/v1")
}

/// The name and the bytes of each file in a folder of [`v1`].
fn files_in(folder: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
    let paths = WalkDir::new(v1().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).map(|path| {
        let name = path.strip_prefix(v1()).unwrap().to_str().unwrap().to_owned();
        (name, fs::read(path).unwrap())
    })
}

/// The name and the text of each of those files that ends in `suffix`.
fn stored(folder: &str, suffix: &str) -> Vec<(String, String)> {
    let files: Vec<_> = files_in(folder)
        .filter(|(name, _)| name.ends_with(suffix))
        .map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap().replace("\r\n", "\n")))
        .collect();
    assert!(!files.is_empty(), "no {suffix} in {folder}");
    files
}

fn copy_of_v1() -> Sandbox {
    files_in("").fold(Sandbox::new(), |sandbox, (name, bytes)| sandbox.with(&name, bytes))
}

/// Each stored module, with its text after the line that gives the version.
fn stored_modules() -> Vec<(Module, String)> {
    const HEADER: &str = "spv2ir 1\n";
    let mut modules = Vec::new();
    for (name, text) in stored("ir", ".ir") {
        assert!(text.starts_with(HEADER), "{name}");
        for body in text.split(HEADER).skip(1) {
            let module = format!("{HEADER}{body}").parse();
            modules.push((module.unwrap_or_else(|error| panic!("{name}: {error}")), body.into()));
        }
    }
    modules
}

#[test]
fn stored_ir_opens_whole() {
    for (module, body) in stored_modules() {
        assert_eq!(module.to_string().split_once('\n').unwrap().1.trim(), body.trim());
    }
}

#[test]
fn stored_binary_ir_opens_whole() {
    for (name, text) in stored("binary", ".txt") {
        let bytes = fs::read(v1().join(&name).with_extension("irb")).unwrap();
        let module = Module::from_binary(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        let found = ir::Printer::with_options(&module, ir::PrintOptions::default().origins(true));
        let body = |text: &str| text.split_once('\n').unwrap().1.to_owned();
        assert_eq!(body(&found.to_string()), body(&text), "{name}");
    }
}

/// An op or a flag is stored by its name, but the value of each `key=` has an encoding of its own.
#[test]
fn stored_binary_ir_has_every_key() {
    let keys = |folder, suffix| -> HashSet<String> {
        let texts = stored(folder, suffix);
        let code = texts.iter().flat_map(|(_, text)| text.split('"').step_by(2));
        let words = code.flat_map(|code| code.split([' ', '\n', '<', '(']));
        words.filter_map(|word| Some(word.split_once('=')?.0.to_owned())).collect()
    };
    assert_eq!(&keys("ir", ".ir") - &keys("binary", ".txt"), HashSet::new());
}

#[test]
fn every_op_and_word_passes_through_the_binary_form() {
    for (module, _) in stored_modules() {
        let loaded = Module::from_binary(&module.to_binary());
        assert_eq!(loaded.map(|it| it.to_string()), Ok(module.to_string()));
    }
}

#[test]
fn stored_ir_has_every_op() {
    let modules = stored_modules();
    let used: HashSet<Op> =
        modules.iter().flat_map(|(module, _)| module.insts().map(|inst| inst.op())).collect();
    let missing: Vec<Op> = Op::ALL.iter().copied().filter(|op| !used.contains(op)).collect();
    assert_eq!(missing, []);
}

#[test]
fn stored_ir_has_every_word() {
    let files = stored("ir", ".ir");
    let is_separator = |letter: char| !letter.is_alphanumeric() && !"_%@$\"".contains(letter);
    let used: HashSet<&str> = files.iter().flat_map(|(_, text)| text.split(is_separator)).collect();
    let mut words: Vec<String> = Vec::new();
    macro_rules! add {
        (enums: $($name:ident)*) => { $(words.extend(ir::$name::ALL.iter().map(ToString::to_string));)* };
        (flags: $($name:ident)*) => { $(words.extend(ir::$name::all().iter().map(|flag| flag.to_string()));)* };
    }
    add!(enums: AtomicOp Bound BuiltIn DerivativeGroup Dim Environment Hit Interlock MatrixOrder);
    add!(enums: MatrixUse MemoryModel Primitive RayProperty Rounding SamplerAddressing Scalar Scan);
    add!(enums: ImageFormat MatrixReduction Scope Sign Space Spacing Stage Winding);
    add!(flags: Access FastMath Flags FloatControls FunctionFlags Hints ImageFlags MatrixOperands);
    add!(flags: Modes QualifierFlags Roles Semantics StructFlags);
    let attrs = Op::ALL.iter().flat_map(|op| op.info().needs.iter().chain(op.info().may));
    words.extend(attrs.map(|key| key.name().into()));
    let unspelt = ["target", "callee", "roles", "unknown"];
    words.retain(|word| !used.contains(word.as_str()) && !unspelt.contains(&word.as_str()));
    assert_eq!(words, [""; 0]);
}

#[test]
fn stored_jobs_give_their_stored_output() {
    let sandbox = copy_of_v1();
    for (job, _) in stored("jobs", ".json") {
        let expected = sandbox.read(&job.replace(".json", ".output")).replace("\r\n", "\n");
        assert_eq!(sandbox.run(&format!("run {job}")).success(), expected, "{job}");
    }
}

/// Asserts that `new` has all of `old`. Its objects may have gained fields.
fn assert_keeps(new: &Value, old: &Value, path: &str) {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            for (key, old) in old {
                let new = new.get(key).unwrap_or_else(|| panic!("{path} has lost {key}"));
                assert_keeps(new, old, &format!("{path}.{key}"));
            }
        }
        (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
            new.iter().zip(old).for_each(|(new, old)| assert_keeps(new, old, path));
        }
        _ => assert_eq!(new, old, "{path}"),
    }
}

#[test]
fn stored_reflection_opens_whole() {
    for (name, text) in stored("reflection", ".json") {
        let reflection: Reflection = serde_json::from_str(&text).unwrap();
        let new = serde_json::from_str(&serde_json::to_string(&reflection).unwrap()).unwrap();
        assert_keeps(&new, &serde_json::from_str(&text).unwrap(), &name);
    }
}

#[test]
fn stored_profiles_open_whole() {
    for (name, text) in stored("profiles", ".json") {
        let profile = spv2ir::passes::Profile::from_json(&text).unwrap();
        let mut old: Value = serde_json::from_str(&text).unwrap();
        old.as_object_mut().unwrap().remove("version");
        assert_keeps(&serde_json::from_str(&profile.to_json()).unwrap(), &old, &name);
    }
}

#[test]
fn stored_profiles_have_every_field() {
    let texts: String = stored("profiles", ".json").into_iter().map(|(_, text)| text).collect();
    let current = spv2ir::passes::Profile::default().to_json();
    let fields = current.lines().filter_map(|line| Some(line.trim().split_once(':')?.0));
    assert_eq!(fields.filter(|field| !texts.contains(field)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn new_reflection_has_every_stored_field() {
    let sandbox = copy_of_v1();
    for (name, text) in stored("reflection", ".json") {
        let input = name.replace("reflection", "inputs").replace(".json", "");
        let new = sandbox.run(&format!("--emit json {input}")).success();
        let mut old: Value = serde_json::from_str(&text).unwrap();
        old.as_object_mut().unwrap().remove("version");
        assert_keeps(&serde_json::from_str(&new).unwrap(), &old, &name);
    }
}

#[test]
fn stored_commands_still_work() {
    let sandbox = copy_of_v1();
    for line in sandbox.read("commands.txt").lines().filter(|line| !line.starts_with('#')) {
        let fields: Vec<_> = line.split('|').map(str::trim).collect();
        let [status, arguments, stdout, stderr] = fields[..] else { panic!("{line}") };
        let run = sandbox.run(arguments);
        assert_eq!(run.status.to_string(), status, "{line}\n{run:?}");
        assert!(run.stdout.contains(stdout) && run.stderr.contains(stderr), "{line}\n{run:?}");
    }
}
