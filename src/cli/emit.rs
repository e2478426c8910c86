//! The flags that choose an output.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spv2ir::backends::{llvm, spirv};
use spv2ir::emit::{Format, Options};
use spv2ir::ir::{PrintOptions, Version};

use super::message::{Message, Result};
use crate::load::has_extension;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct EmitArgs {
    /// Print the IR; the same as --emit ir
    #[arg(long, conflicts_with = "emit")]
    print: bool,
    /// What to write
    #[arg(long, value_name = "FORMAT", value_parser = formats())]
    emit: Option<Format>,
    /// What --emit llvm writes code for
    #[arg(long)]
    target: Option<Target>,
    /// Let the launch of an OpenCL kernel give a global offset, with --emit llvm
    #[arg(long, requires = "target")]
    global_offset: bool,
    /// The GPUs whose matrix instructions --emit llvm may use [default: sm_80 or gfx11]
    #[arg(long, value_name = "GPU", requires = "target", value_parser = matrix_units())]
    matrix_unit: Option<MatrixChoice>,
    /// Write this version, such as 1.3, with --emit spirv [default: the input's]
    #[arg(long, value_name = "VERSION")]
    spirv_version: Option<Version>,
    /// Declare capabilities, extensions or a version that the input lacks, with --emit spirv
    #[arg(long)]
    spirv_add_features: bool,
    /// Write to this file, or to this folder in the shape of the inputs' tree
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// Note each instruction's word offset in the SPIR-V, in IR text
    #[arg(long)]
    origins: bool,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    let names = PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name()));
    names.try_map(|name| Format::from_name(&name).ok_or("there is no such format"))
}

#[derive(Clone, Copy)]
struct MatrixChoice(Option<llvm::MatrixUnit>);

fn matrix_units() -> impl TypedValueParser<Value = MatrixChoice> {
    let units = llvm::MatrixUnit::ALL;
    let names =
        PossibleValuesParser::new(units.map(llvm::MatrixUnit::name).into_iter().chain(["none"]));
    names.map(move |name| MatrixChoice(units.into_iter().find(|unit| unit.name() == name)))
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Amdgpu,
    Nvptx,
    Host,
}

/// How the outputs of several inputs can share standard output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Each follows a comment that names its input and starts like this.
    Comment(&'static str),
    /// One simply follows another.
    Sequence,
    /// They cannot.
    Alone,
    /// They cannot, and even one must not go to a terminal.
    Binary,
}

impl Sharing {
    pub fn of(format: Format) -> Self {
        match format {
            Format::Ir => Self::Comment(";"),
            Format::Dot => Self::Comment("//"),
            Format::Json => Self::Sequence,
            Format::Llvm | Format::Html => Self::Alone,
            Format::Binary | Format::Spirv => Self::Binary,
        }
    }
}

impl EmitArgs {
    /// The format that is asked for, or else that of the output's extension.
    pub fn format(&self) -> Result<Option<Format>> {
        match (self.named_format()?, self.target) {
            (Some(Format::Llvm), None) => {
                Err(Message::usage("LLVM output needs --target amdgpu, nvptx or host"))
            }
            (format, Some(_)) if format != Some(Format::Llvm) => {
                Err(Message::usage("--target is only for --emit llvm"))
            }
            (format, _) if self.spirv_version.is_some() && format != Some(Format::Spirv) => {
                Err(Message::usage("--spirv-version is only for --emit spirv"))
            }
            (format, _) if self.spirv_add_features && format != Some(Format::Spirv) => {
                Err(Message::usage("--spirv-add-features is only for --emit spirv"))
            }
            (format, _) => Ok(format),
        }
    }

    fn named_format(&self) -> Result<Option<Format>> {
        let asked = self.emit.or(self.print.then_some(Format::Ir));
        let (None, Some(path)) = (asked, &self.output) else { return Ok(asked) };
        let formats = || Format::ALL.iter().copied();
        let named = formats().find(|format| has_extension(path, &[format.extension()]));
        named.map(Some).ok_or_else(|| {
            let extensions: Vec<_> = formats().map(|format| format.extension()).collect();
            Message::usage(format_args!(
                "-o needs --emit, unless it ends in one of .{}",
                extensions.join(" .")
            ))
        })
    }

    pub fn print_options(&self) -> PrintOptions {
        PrintOptions::default().origins(self.origins)
    }

    pub fn options(&self) -> Options {
        let spirv = spirv::Options::default().add_features(self.spirv_add_features);
        let spirv = self.spirv_version.into_iter().fold(spirv, spirv::Options::version);
        let llvm = self.target.map(|target| {
            let options = llvm::Options::new(match target {
                Target::Amdgpu => llvm::Target::Amdgpu,
                Target::Nvptx => llvm::Target::Nvptx,
                Target::Host => llvm::Target::Host,
            });
            let options = self.matrix_unit.iter().fold(options, |it, unit| it.matrix_unit(unit.0));
            options.global_offset(self.global_offset)
        });
        Options { print: self.print_options(), spirv, llvm }
    }
}
