//! Any bytes, as a SPIR-V binary.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spv2ir_fuzz::targets::binary(bytes));
