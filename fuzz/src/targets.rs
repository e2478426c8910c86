//! What each target does with an input.

use crate::{oracle, words_of};

/// Any bytes, as a SPIR-V binary.
pub fn binary(bytes: &[u8]) {
    if let Ok(words) = spv2ir_frontend::words_from_bytes(bytes) {
        oracle::check_spirv(&words);
    }
}

/// A SPIR-V binary that was changed by whole instructions.
pub fn instructions(bytes: &[u8]) {
    oracle::check_spirv(&words_of(bytes));
}

/// Any text, as SPIR-V assembly.
pub fn assembly(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match spv2ir_frontend::assemble(&text) {
        Ok(assembly) => oracle::check_spirv(assembly.words()),
        Err(error) => assert!(text.get(error.position().byte_range()).is_some(), "{error}"),
    }
}

/// Any text, as IR.
pub fn ir_text(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match text.parse::<spv2ir_ir::Module>() {
        Ok(module) => {
            oracle::check_module(module.clone());
            oracle::check_safety(module, bytes.len() as u64);
        }
        Err(error) => assert!(text.get(error.span()).is_some(), "{error}"),
    }
}

/// Any bytes, as binary IR, both as they are and with the header that suits them.
pub fn ir_binary(bytes: &[u8]) {
    let as_given = spv2ir_ir::Module::from_binary(bytes);
    if let Some(module) = as_given.ok().or_else(|| load_sealed(bytes)) {
        oracle::check_module(module);
    }
}

/// Loads binary IR whatever its checksum is.
pub fn load_sealed(bytes: &[u8]) -> Option<spv2ir_ir::Module> {
    let mut bytes = bytes.to_vec();
    spv2ir_ir::seal_binary(&mut bytes);
    spv2ir_ir::Module::from_binary(&bytes).ok()
}
