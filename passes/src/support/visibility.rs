//! Which values are visible, during a walk.

use spv2ir_ir::{Def, Module, Op, Region, Value};

use super::Dense;

/// When each region ended, on a clock that ticks as regions end.
#[derive(Default)]
pub(crate) struct Visibility {
    /// 0 before the region starts, and the greatest time while it is open.
    ends: Dense<Region, u32>,
    now: u32,
}

impl Visibility {
    pub(crate) fn open(&mut self, region: Region) {
        self.ends[region] = u32::MAX;
    }

    pub(crate) fn close(&mut self, region: Region) {
        self.now += 1;
        self.ends[region] = self.now;
    }

    pub(crate) fn is_open(&self, region: Region) -> bool {
        self.ends[region] == u32::MAX
    }

    pub(crate) fn now(&self) -> u32 {
        self.now
    }

    /// Whether a value that the walk has met is visible here.
    pub(crate) fn sees(&self, module: &Module, value: Value) -> bool {
        self.saw(module, value, self.now)
    }

    /// Whether a value that the walk had met by some time was visible then.
    pub(crate) fn saw(&self, module: &Module, value: Value, time: u32) -> bool {
        let was_open = |region: Region| self.ends[region] > time;
        match module.def(value) {
            Def::Result(inst) => was_open(module.inst(inst).parent()),
            Def::Param(region) => {
                let construct = module.region(region).construct();
                was_open(region)
                    || construct.is_some_and(|it| it.op() == Op::Loop && was_open(it.regions()[1]))
            }
            _ => true,
        }
    }
}
