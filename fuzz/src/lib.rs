//! What the fuzz targets share. `docs/testing.md` says how to run them.

mod driver;
pub mod mutator;
pub mod oracle;
pub mod targets;

/// The whole words in a file, least significant byte first.
pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
