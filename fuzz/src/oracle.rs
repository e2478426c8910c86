//! What must hold for any input. A broken rule is a panic.

use std::fmt::Display;

use spv2ir_backends::llvm::{self, Target};
use spv2ir_backends::pictures::Dot;
use spv2ir_backends::reflect::Reflection;
use spv2ir_frontend::{DiagnosticKind, Options, TargetEnv, disassemble_instruction, translate};
use spv2ir_ir::{Module, Specialization, Stage};
use spv2ir_passes::lower::Addresses;
use spv2ir_safety::{Verdict, judge, judge_prepared};

use crate::driver::check_prepared;

/// The header's generator word, which means nothing to the translator, picks the options.
fn options_for(words: &[u32]) -> Options {
    let choice = words.get(2).copied().unwrap_or(0) >> 24;
    let options = Options::default().strict(choice & 1 != 0).fix_storage_class(choice & 2 != 0);
    let options = if choice & 4 != 0 { options.stage(Stage::Compute) } else { options };
    let options = if choice & 16 != 0 { options.target_env(TargetEnv::Vulkan1_3) } else { options };
    if choice & 8 != 0 { options.specialize_bytes(0, &[0xff; 4]) } else { options }
}

/// A module is refused with a diagnostic that can be shown, or it gives sound IR.
pub fn check_spirv(words: &[u32]) {
    match translate(words, &options_for(words)) {
        Ok(translation) => {
            if !translation.module.spec_constants.is_empty() {
                check_open(words, &translation.module);
            }
            check_module(translation.module.clone());
            check_safety(translation.module, words.len() as u64);
        }
        Err(error) => {
            let diagnostic = error.diagnostic();
            assert_ne!(diagnostic.kind, DiagnosticKind::Internal, "{diagnostic}");
            assert!(!diagnostic.message.contains(char::is_control), "{diagnostic:?}");
            diagnostic.word_offset.map(|at| disassemble_instruction(words, at));
        }
    }
}

/// What translates with its defaults also translates open, is sound that way, and is the same to an
/// application once it is specialized. Other values give a refusal, or a module that is safe.
fn check_open(words: &[u32], closed: &Module) {
    let open = translate(words, &options_for(words).open_spec_constants(true));
    let open = open.unwrap_or_else(|error| panic!("does not translate open: {error}")).module;
    check_module(open.clone());
    let mut late = open.clone();
    match spv2ir_passes::specialize(&mut late, &Specialization::default()) {
        Ok(_) => late.verify().unwrap_or_else(|error| panic!("invalid when specialized: {error}")),
        Err(error) => panic!("specializing: {error}"),
    }
    let sizes = |module: &Module| -> Vec<_> {
        module.entry_points.iter().map(|entry| entry.info.workgroup_size).collect()
    };
    assert_eq!(sizes(&late), sizes(closed));
    let words_only = open.spec_constants.iter().filter(|it| open.types.size(it.ty) == 4);
    let values =
        (words_only.filter(|it| it.open.is_some())).fold(Specialization::default(), |all, it| {
            all.set_bytes(it.id, &((words.len() as u32 ^ it.id) % 5).wrapping_sub(1).to_ne_bytes())
        });
    let mut other = open;
    if spv2ir_passes::specialize(&mut other, &values).is_ok() {
        other.verify().unwrap_or_else(|error| panic!("invalid with other values: {error}"));
        check_safety(other, words.len() as u64);
    }
}

/// A module verifies, reads back from both of its forms, and still verifies when it is prepared
/// or optimized. The backends take it before and after optimization.
pub fn check_module(mut module: Module) {
    module.verify().unwrap_or_else(|error| panic!("does not verify: {}: {error}", error.message()));
    let text = module.to_string();
    let read: Module = text.parse().unwrap_or_else(|error| panic!("does not read back: {error}"));
    let again = read.to_string();
    let difference = text.lines().zip(again.lines()).find(|(first, second)| first != second);
    assert!(text == again, "reads back differently: {difference:?}");
    let bytes = module.to_binary();
    let loaded =
        Module::from_binary(&bytes).unwrap_or_else(|error| panic!("does not load: {error}"));
    assert!(loaded.to_string() == text && loaded.to_binary() == bytes, "loads differently");
    check_prepared(&module, text.len() as u64);
    // The length picks one target and one form for LLVM, whose lowerings cost the most.
    let target = [Target::Amdgpu, Target::Nvptx, Target::Host][text.len() / 2 % 3];
    let is_llvm_first = text.len().is_multiple_of(2);
    check_backends(&module, is_llvm_first.then_some(target));
    spv2ir_passes::optimize(&mut module).unwrap_or_else(|error| panic!("optimizing: {error}"));
    module.verify().unwrap_or_else(|error| panic!("does not verify when optimized: {error}"));
    check_backends(&module, (!is_llvm_first).then_some(target));
}

/// With bounds checks on, a shader stays inside its objects.
pub fn check_safety(module: Module, seed: u64) {
    let verdict = match seed % 2 {
        0 => judge(module, &Addresses::robust(), seed),
        _ => judge_prepared(module, seed),
    };
    if let Verdict::Unsafe(fault) = verdict {
        panic!("is not safe: {fault}");
    }
}

/// Each backend writes a verified module, or refuses it.
fn check_backends(module: &Module, target: Option<Target>) {
    assert!(Dot::new(module).to_string().starts_with("digraph"));
    check_refusal(Reflection::of(module));
    check_refusal(spv2ir_backends::spirv::emit(module));
    if let Some(target) = target {
        check_refusal(llvm::emit(module, &llvm::Options::new(target)));
    }
}

fn check_refusal<T>(outcome: Result<T, impl Display>) {
    if let Err(error) = outcome {
        assert!(!error.to_string().starts_with("internal error"), "{error}");
    }
}
