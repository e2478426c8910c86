//! Any text, as SPIR-V assembly.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match spv2ir_frontend::assemble(&text) {
        Ok(assembly) => spv2ir_fuzz::oracle::check_spirv(assembly.words()),
        Err(error) => assert!(text.get(error.position().byte_range()).is_some(), "{error}"),
    }
});
