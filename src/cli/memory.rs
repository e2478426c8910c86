//! `--memory-limit`, and output that keeps within it.

use std::fmt::Display;
use std::io::{self, Write};

use spv2ir::ir::Module;

use super::message::{Message, Result};

#[derive(clap::Args)]
pub struct MemoryArgs {
    /// Refuse a module whose IR or output takes more than this many MiB
    #[arg(long, value_name = "MIB", default_value_t = Module::DEFAULT_MEMORY_LIMIT >> 20)]
    memory_limit: usize,
}

impl MemoryArgs {
    pub fn bytes(&self) -> usize {
        self.memory_limit.saturating_mul(1 << 20)
    }
}

/// The message for an error that the limit caused.
pub fn over_limit(error: impl Display) -> Box<Message> {
    Message::error("limit", format_args!("{error}; --memory-limit raises it"))
}

/// Output that is held until it is whole. Writing fails once it would pass a module's limit.
pub struct Output<'m> {
    module: &'m Module,
    bytes: Vec<u8>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.module.check_size(self.bytes.len() + bytes.len()).map_err(io::Error::other)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `write` writes about a module.
pub fn collect(
    module: &Module,
    write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
) -> Result<Vec<u8>> {
    let mut output = Output { module, bytes: Vec::new() };
    write(&mut output).map_err(over_limit)?;
    Ok(output.bytes)
}

pub fn text(module: &Module, text: impl Display) -> Result<Vec<u8>> {
    collect(module, |output| write!(output, "{text}"))
}
