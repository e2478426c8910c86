//! The work on one input, from its path to the bytes of its output.

use std::path::Path;

use super::args::Args;
use super::emit::{Format, emit};
use super::explorer;
use super::load::load;
use super::message::{Log, Result};

pub fn process(path: &Path, args: &Args, format: Option<Format>, log: &mut Log) -> Result<Vec<u8>> {
    let mut loaded = load(path, &args.load.options(), log)?;
    if loaded.words.is_empty() {
        args.load.apply_to_text(&mut loaded.module)?;
    }
    let print = args.emit.print_options();
    let mut page = (format == Some(Format::Html))
        .then(|| explorer::start(path, &loaded, print.stable_numbers(args.passes.has_passes())));
    args.passes.apply_observed(&mut loaded.module, print, log, &mut |step| {
        if let Some(page) = page.as_mut().filter(|_| step.progress) {
            page.add_step(step.pass, step.module);
        }
    })?;
    // Linking is no pass. The page has it by now, unless no pass changed the module.
    page.iter_mut().for_each(|page| page.add_step("link", &loaded.module));
    format.map_or(Ok(Vec::new()), |format| emit(format, &loaded, page, &args.emit))
}
