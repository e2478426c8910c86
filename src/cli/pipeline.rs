//! The work on one input, from its path to the bytes of its output.

use std::path::Path;

use super::args::Args;
use super::emit::{Format, emit};
use super::load::load;
use super::message::{Log, Result};

pub fn process(path: &Path, args: &Args, format: Option<Format>, log: &mut Log) -> Result<Vec<u8>> {
    let mut loaded = load(path, &args.load.options(), log)?;
    if loaded.words.is_empty() {
        args.load.apply_to_text(&mut loaded.module)?;
    }
    args.passes.apply(&mut loaded.module, args.emit.print_options(), log)?;
    format.map_or(Ok(Vec::new()), |format| emit(format, &loaded, &args.emit))
}
