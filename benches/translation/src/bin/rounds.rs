//! Translates modules twice, for `benches/instructions` to count each round under callgrind.

use std::hint::black_box;

use anyhow::Result;
use spv2ir_bench::Sample;

#[inline(never)]
fn round(samples: &[Sample]) {
    samples.iter().for_each(|sample| sample.translate(false));
}

fn main() -> Result<()> {
    // `Sample::read` would translate each module, and so warm the process up.
    let read = |path: std::ffi::OsString| {
        Ok(Sample { words: spv2ir::words_from_bytes(&std::fs::read(&path)?)?, path: path.into() })
    };
    let samples = std::env::args_os().skip(1).map(read).collect::<Result<Vec<_>>>()?;
    round(black_box(&samples));
    round(black_box(&samples));
    Ok(())
}
