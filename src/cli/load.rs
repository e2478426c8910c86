//! The flags that say how to read an input.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spv2ir::emit::Format;
use spv2ir::ir::{Module, Specialization, Stage};
use spv2ir::{Loaded, Options, SpecValue};

use super::input;
use super::memory::MemoryArgs;
use super::message::{Log, Result};
use super::transform::PassArgs;
use super::validation::ValidationArgs;
use crate::plan::specialize;

#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct LoadArgs {
    /// Take only the entry point of this name
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Take only the entry points of this stage
    #[arg(long, value_parser = stages())]
    stage: Option<Stage>,
    /// Set a specialization constant to true, false, an integer or a float
    #[arg(long, value_name = "ID=VALUE", value_parser = specialization)]
    spec: Vec<(u32, SpecValue)>,
    /// Leave the other specialization constants open, as SPIR-V output does anyway
    #[arg(long, conflicts_with = "freeze_spec")]
    keep_spec_open: bool,
    /// Fix the other specialization constants at their defaults, even in SPIR-V output
    #[arg(long)]
    freeze_spec: bool,
    /// Give each pointer the storage class of the variable that it derives from
    #[arg(long)]
    fix_storage_class: bool,
    #[command(flatten)]
    memory: MemoryArgs,
    #[command(flatten)]
    validation: ValidationArgs,
}

fn stages() -> impl TypedValueParser<Value = Stage> {
    let names = PossibleValuesParser::new(Stage::ALL.iter().map(|stage| stage.name()));
    names.try_map(|name| Stage::from_name(&name).ok_or("there is no such stage"))
}

fn specialization(text: &str) -> anyhow::Result<(u32, SpecValue)> {
    use anyhow::Context;
    let (id, value) = text.split_once('=').context("expected ID=VALUE, such as 0=64")?;
    Ok((id.trim().parse().context("the id must be a number")?, value.parse()?))
}

impl LoadArgs {
    /// How to read. A library takes these alone, as it has no entry point to choose.
    pub fn library_options(&self, format: Option<Format>, passes: &PassArgs) -> Options {
        let options = self.validation.options();
        let options = match format {
            _ if self.freeze_spec => options,
            Some(Format::Spirv) if !passes.specializes() => options.require_open_spec_constants(),
            _ => options.open_spec_constants(self.keep_spec_open || passes.specializes()),
        };
        options.fix_storage_class(self.fix_storage_class).memory_limit(self.memory.bytes())
    }

    /// `--spec` is left to the pass `specialize`, if that is to run.
    pub fn options(&self, format: Option<Format>, passes: &PassArgs) -> Options {
        let mut options = self.library_options(format, passes);
        options = self.entry.iter().fold(options, Options::entry_point);
        options = self.stage.into_iter().fold(options, Options::stage);
        let early = self.spec.iter().filter(|_| self.freeze_spec || !passes.specializes());
        early.fold(options, |options, &(id, value)| options.specialize(id, value))
    }

    pub fn specialization(&self) -> Specialization {
        self.spec.iter().fold(Specialization::default(), |all, &(id, value)| all.set(id, value))
    }

    /// Does for a module from IR what the options do for one from SPIR-V, as far as can be.
    pub fn apply_to_text(&self, module: &mut Module, passes: &PassArgs, log: &mut Log) -> Result {
        if self.freeze_spec {
            specialize(module, &self.specialization(), &mut log.messages)?;
        } else if !self.spec.is_empty() {
            passes.check_that_text_takes_values(module, "options", "--spec")?;
        }
        spv2ir::choose_entry_points(module, self.entry.as_deref(), self.stage)
    }
}

/// Reads, translates and verifies an input. Its warnings go to `log`.
pub fn load(path: &Path, options: &Options, log: &mut Log) -> Result<Loaded> {
    let mut loaded = input::read(path).and_then(|bytes| spv2ir::load(&bytes, Some(path), options));
    loaded.iter_mut().for_each(|loaded| log.messages.append(&mut loaded.warnings));
    log.attribute_to(path);
    loaded.map_err(|mut error| {
        error.attribute_to(path);
        error
    })
}
