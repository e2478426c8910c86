//! `--link`: resolves each input's imports from libraries, which are loaded once.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use spv2ir::ir::Module;

use super::load::{load, verify};
use super::message::{Log, Message, Result};

#[derive(clap::Args)]
pub struct LinkArgs {
    /// Resolve imports from this library, before any pass; it may be repeated
    #[arg(long = "link", value_name = "FILE")]
    paths: Vec<PathBuf>,
    #[arg(skip)]
    libraries: OnceLock<Vec<Module>>,
    /// Held while they load, since standard input can be read only once.
    #[arg(skip)]
    loading: Mutex<()>,
}

impl LinkArgs {
    /// Links a module, if there is any library, and returns the libraries.
    pub fn apply(&self, module: &mut Module, log: &mut Log) -> Result<Vec<&Module>> {
        let libraries: Vec<&Module> = self.libraries(log)?.iter().collect();
        if !libraries.is_empty() {
            let linked = spv2ir::passes::link(module, &libraries);
            if linked.map_err(|error| Message::error("link", error))? {
                verify(module, "linking")?;
            }
        }
        Ok(libraries)
    }

    fn libraries(&self, log: &mut Log) -> Result<&[Module]> {
        let _loading = self.loading.lock();
        if let Some(libraries) = self.libraries.get() {
            return Ok(libraries);
        }
        let library = |path: &PathBuf| Ok(load(path, &Default::default(), log)?.module);
        let libraries = self.paths.iter().map(library).collect::<Result<_>>()?;
        Ok(self.libraries.get_or_init(|| libraries))
    }
}
