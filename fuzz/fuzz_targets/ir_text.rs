//! Any text, as IR.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    match text.parse() {
        Ok(module) => spv2ir_fuzz::oracle::check_module(module),
        Err(error) => assert!(text.get(error.span()).is_some(), "{error}"),
    }
});
