//! What a backend reads of a module.

mod blocks;
mod code;
mod declarations;
mod liveness;
mod types;
mod usage;
mod values;

use std::sync::OnceLock;

use spv2ir::ir::{Function, Variable};
use spv2ir::passes::analysis::{Cfg, Divergence, LiveRanges};

pub use code::spv2ir_attr;
pub use types::spv2ir_type_kind;
pub use values::spv2ir_value_info;

use crate::handles::spv2ir_function;
use crate::module::View;
use crate::status::*;

/// The analyses of a module. Each is made when C first asks, and lasts until the module changes.
#[derive(Default)]
pub struct Facts {
    /// Sorted by function.
    functions: OnceLock<Vec<FunctionFacts>>,
    variables: OnceLock<Vec<Variable>>,
    divergence: OnceLock<Divergence>,
    /// One for each entry point.
    usage: OnceLock<Vec<OnceLock<usage::Used>>>,
}

#[derive(Default)]
struct FunctionFacts {
    function: Function,
    blocks: OnceLock<Vec<blocks::Block>>,
    live_sets: OnceLock<Vec<liveness::LiveSets>>,
    live_ranges: OnceLock<Option<LiveRanges>>,
}

impl View {
    fn functions(&self) -> &[FunctionFacts] {
        self.facts.functions.get_or_init(|| {
            let facts = |(function, _)| FunctionFacts { function, ..Default::default() };
            let mut all: Vec<_> = self.module.functions().map(facts).collect();
            all.sort_by_key(|it| it.function);
            all
        })
    }

    fn function(&self, handle: spv2ir_function) -> Result<&FunctionFacts> {
        let (function, all) = (self.take(handle)?, self.functions());
        let place = all.binary_search_by_key(&function, |it| it.function);
        place.map(|it| &all[it]).or(Err(SPV2IR_ERROR_HANDLE))
    }

    fn cfg(&self, facts: &FunctionFacts) -> Option<Cfg<'_>> {
        Cfg::of(&self.module, facts.function)
    }
}
