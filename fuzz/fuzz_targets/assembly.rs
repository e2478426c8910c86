//! Any text, as SPIR-V assembly.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv2ir_fuzz::targets::assembly(bytes));
