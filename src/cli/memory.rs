//! `--memory-limit`.

use spv2ir::ir::Module;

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
