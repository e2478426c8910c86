//! Any bytes, as binary IR.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv2ir_fuzz::targets::ir_binary(bytes));
