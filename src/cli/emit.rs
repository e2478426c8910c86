//! The output formats.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use spv2ir::backends::pictures::{Dot, Explorer};
use spv2ir::backends::reflect::Reflection;
use spv2ir::backends::{llvm, spirv};
use spv2ir::ir::{PrintOptions, Printer, Version};

use super::input::has_extension;
use super::load::Loaded;
use super::memory;
use super::message::{Message, Result};
use super::transform::pass_failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct EmitArgs {
    /// Print the IR; the same as --emit ir
    #[arg(long, conflicts_with = "emit")]
    print: bool,
    /// What to write
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Format>,
    /// What --emit llvm writes code for
    #[arg(long)]
    target: Option<Target>,
    /// Let the launch of an OpenCL kernel give a global offset, with --emit llvm
    #[arg(long, requires = "target")]
    global_offset: bool,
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

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Ir,
    Binary,
    Spirv,
    Llvm,
    Json,
    Dot,
    Html,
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

impl Format {
    /// The extension of its files, and how it shares a stream.
    pub fn traits(self) -> (&'static str, Sharing) {
        match self {
            Self::Ir => ("ir", Sharing::Comment(";")),
            Self::Binary => ("irb", Sharing::Binary),
            Self::Spirv => ("spv", Sharing::Binary),
            Self::Llvm => ("ll", Sharing::Alone),
            Self::Json => ("json", Sharing::Sequence),
            Self::Dot => ("dot", Sharing::Comment("//")),
            Self::Html => ("html", Sharing::Alone),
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
        let formats = || Format::value_variants().iter().copied();
        let named = formats().find(|format| has_extension(path, &[format.traits().0]));
        named.map(Some).ok_or_else(|| {
            let extensions: Vec<_> = formats().map(|format| format.traits().0).collect();
            Message::usage(format_args!(
                "-o needs --emit, unless it ends in one of .{}",
                extensions.join(" .")
            ))
        })
    }

    pub fn print_options(&self) -> PrintOptions {
        PrintOptions::default().origins(self.origins)
    }
}

/// `page` is the HTML view, which has watched the passes.
pub fn emit(
    format: Format,
    loaded: &Loaded,
    page: Option<Explorer>,
    args: &EmitArgs,
) -> Result<Vec<u8>> {
    let module = &loaded.module;
    Ok(match format {
        Format::Ir => memory::text(module, Printer::with_options(module, args.print_options()))?,
        Format::Binary => module.to_binary(),
        Format::Spirv => {
            let options = spirv::Options::default().add_features(args.spirv_add_features);
            let options = args.spirv_version.into_iter().fold(options, spirv::Options::version);
            let words = spirv::emit_with(module, &options).map_err(spirv_failure)?;
            words.into_iter().flat_map(u32::to_le_bytes).collect()
        }
        Format::Llvm => {
            let options = llvm::Options::new(match args.target {
                Some(Target::Amdgpu) => llvm::Target::Amdgpu,
                Some(Target::Nvptx) => llvm::Target::Nvptx,
                Some(Target::Host) | None => llvm::Target::Host,
            });
            let options = options.global_offset(args.global_offset);
            llvm::emit(module, &options).map_err(llvm_failure)?.text.into_bytes()
        }
        Format::Json => {
            let data = Reflection::of(module).map_err(|error| Message::error("limit", error))?;
            memory::collect(module, |output| {
                serde_json::to_writer_pretty(&mut *output, &data)?;
                writeln!(output)
            })?
        }
        Format::Dot => memory::text(module, Dot::new(module))?,
        Format::Html => page.map_or(Ok(Vec::new()), |page| memory::text(module, page))?,
    })
}

fn spirv_failure(error: spirv::Error) -> Box<Message> {
    match error {
        spirv::Error::Memory(_) => memory::over_limit(error),
        spirv::Error::UnknownVersion(_) => Message::error("options", error),
        spirv::Error::Undeclared(_) => Message::error(
            "unsupported",
            format_args!("{error}; to declare it, pass --spirv-add-features"),
        ),
        spirv::Error::Limit(_) => Message::error("limit", error),
        spirv::Error::Expansion(error) => pass_failure(error),
        _ => Message::error("unsupported", error),
    }
}

pub fn llvm_failure(error: llvm::Error) -> Box<Message> {
    match error {
        llvm::Error::Memory(_) => memory::over_limit(error),
        llvm::Error::Pass(error) => pass_failure(error),
        _ => Message::error("unsupported", error),
    }
}
