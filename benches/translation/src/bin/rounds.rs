//! Works through modules twice, for `benches/instructions` to count each round under callgrind.

use std::hint::black_box;

use anyhow::Result;
use spv2ir_bench::{Sample, Work};

#[inline(never)]
fn round(samples: &[Sample], work: Work) {
    samples.iter().for_each(|sample| sample.run(work));
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let prepares = arguments.next_if(|it| it == "--prepare").is_some();
    let work = if prepares { Work::Prepare } else { Work::Translate };
    // `Sample::read` would translate each module, and so warm the process up.
    let read = |path: std::ffi::OsString| {
        Ok(Sample { words: spv2ir::words_from_bytes(&std::fs::read(&path)?)?, path: path.into() })
    };
    let samples = arguments.map(read).collect::<Result<Vec<_>>>()?;
    round(black_box(&samples), work);
    round(black_box(&samples), work);
    Ok(())
}
