//! The work on one input, from its path to the bytes of its output.

use std::path::Path;

use spv2ir::Loaded;
use spv2ir::emit::{self, Format, emit};

use super::args::Args;
use super::input;
use super::link::Libraries;
use super::load::load;
use super::message::{Log, Result};

/// What all the inputs of a run share.
pub struct Pipeline<'a> {
    pub args: &'a Args,
    pub format: Option<Format>,
    pub libraries: Libraries,
}

impl Pipeline<'_> {
    pub fn process(&self, path: &Path, log: &mut Log) -> Result<Vec<u8>> {
        let Self { args, format, .. } = *self;
        let mut loaded = load(path, &args.load.options(format, &args.passes), log)?;
        if loaded.is_from_ir() {
            args.load.apply_to_text(&mut loaded.module, &args.passes, log)?;
        }
        self.transform_and_emit(path, &mut loaded, log).map_err(|mut error| {
            let open = loaded.module.check_specialized().err();
            if open.is_some_and(|open| error.message.ends_with(&open.to_string())) {
                error.message += "; --freeze-spec fixes the open constants at their defaults";
            }
            error
        })
    }

    fn transform_and_emit(
        &self,
        path: &Path,
        loaded: &mut Loaded,
        log: &mut Log,
    ) -> Result<Vec<u8>> {
        let Self { args, format, ref libraries } = *self;
        let print = args.emit.print_options();
        let mut page = (format == Some(Format::Html)).then(|| {
            // The folder would make the page depend on where the command ran.
            let title = input::name(path.file_name().map_or(path, Path::new));
            let print = print.clone().stable_numbers(args.passes.has_passes());
            emit::explorer(&title, &loaded.words, &loaded.module, print)
        });
        args.shipping.remap(&mut loaded.module, libraries, log)?;
        let values = args.load.specialization();
        args.passes.apply(&mut loaded.module, libraries, &values, print, log, page.as_mut())?;
        args.shipping.strip(&mut loaded.module);
        match (page, format) {
            (Some(page), _) => emit::text(&loaded.module, page),
            (None, Some(format)) => emit(&loaded.module, format, &args.emit.options()),
            (None, None) => Ok(Vec::new()),
        }
    }
}
