//! Any bytes, as a SPIR-V binary.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(words) = spv2ir_frontend::words_from_bytes(bytes) {
        spv2ir_fuzz::oracle::check_spirv(&words);
    }
});
