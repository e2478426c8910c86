//! The changes to a module's bindings and names that shipping it may call for.

use std::collections::BTreeMap;

use clap::ValueEnum;
use spv2ir::ir::Module;
use spv2ir::passes::{BindingPoint, remap_bindings};

use super::link::Libraries;
use super::message::{Log, Message, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Shipping")]
pub struct ShippingArgs {
    /// Move a whole descriptor set, as in 1=0, or one binding, as in 1:4=0:2; it may be repeated
    #[arg(long, value_name = "FROM=TO", value_delimiter = ',', value_parser = remapping)]
    remap: Vec<(Place, Place)>,
    /// Remove what the module says about its source; alone, that is names,lines
    #[arg(long, value_name = "WHAT", value_delimiter = ',', num_args = 0.., require_equals = true)]
    #[arg(default_missing_values = ["names", "lines"])]
    strip: Vec<Stripped>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Stripped {
    Names,
    Lines,
    Hlsl,
}

/// A set, or one binding in it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Place {
    set: u32,
    binding: Option<u32>,
}

impl Place {
    fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| digits.trim().parse().ok();
        Some(match text.split_once(':') {
            Some((set, binding)) => Self { set: number(set)?, binding: Some(number(binding)?) },
            None => Self { set: number(text)?, binding: None },
        })
    }
}

fn remapping(text: &str) -> std::result::Result<(Place, Place), &'static str> {
    let places =
        text.split_once('=').and_then(|(from, to)| Place::parse(from).zip(Place::parse(to)));
    places
        .filter(|(from, to)| from.binding.is_some() == to.binding.is_some())
        .ok_or("write SET=SET, or SET:BINDING=SET:BINDING")
}

impl ShippingArgs {
    /// For before the passes, which may build the bindings into the code. It links first, so that
    /// the libraries' descriptors move too.
    pub fn remap(&self, module: &mut Module, libraries: &Libraries, log: &mut Log) -> Result {
        if self.remap.is_empty() {
            return Ok(());
        }
        libraries.link(module)?;
        for (position, (from, to)) in self.remap.iter().enumerate() {
            if self.remap[..position].iter().any(|other| other.0 == *from && other.1 != *to) {
                return Err(Message::usage("--remap sends one place to two others"));
            }
        }
        let mut moves = BTreeMap::new();
        remap_bindings(module, |old| *moves.entry(old).or_insert(self.target_of(old)));
        let mut sources = BTreeMap::new();
        for (old, new) in moves {
            if let Some(other) = sources.insert(new, old) {
                let text = format!("--remap puts both {other} and {old} at {new}");
                log.messages.push(Message::warning("options", text));
            }
        }
        Ok(())
    }

    /// A binding's own remapping goes before its set's.
    fn target_of(&self, old: BindingPoint) -> BindingPoint {
        let find = |binding| self.remap.iter().find(|it| it.0 == Place { set: old.set, binding });
        let found = find(Some(old.binding)).or(find(None));
        found.map_or(old, |(_, to)| BindingPoint::new(to.set, to.binding.unwrap_or(old.binding)))
    }

    pub fn strip(&self, module: &mut Module) {
        for what in &self.strip {
            match what {
                Stripped::Names => module.strip_names(),
                Stripped::Lines => module.strip_lines(),
                Stripped::Hlsl => module.strip_hlsl(),
            }
        }
    }
}
