//! `--link`: resolves each input's imports from libraries, which are loaded once.

use std::path::PathBuf;

use spv2ir::Options;
use spv2ir::ir::Module;

use super::console::Console;
use super::load::load;
use super::message::{Log, Result};
use crate::message::verify;

pub struct Libraries(Vec<Module>);

impl Libraries {
    /// Their warnings are shown at once, as they belong to no input.
    pub fn load(paths: &[PathBuf], options: &Options, console: &mut Console) -> Result<Self> {
        let mut log = Log::default();
        let modules: Result<_> =
            paths.iter().map(|path| Ok(load(path, options, &mut log)?.module)).collect();
        console.show(&log);
        modules.map(Self)
    }

    pub fn modules(&self) -> Vec<&Module> {
        self.0.iter().collect()
    }

    /// Tells whether the module has changed. With no library, its imports stay.
    pub fn link(&self, module: &mut Module) -> Result<bool> {
        let progress = !self.0.is_empty()
            && spv2ir::passes::link(module, &self.modules())
                .map_err(spv2ir::passes::Error::from)?;
        if progress {
            verify(module, "linking")?;
        }
        Ok(progress)
    }
}
