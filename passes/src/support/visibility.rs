//! Which values are visible, during a walk.

use spv2ir_ir::{Module, Op, Region, Value};

use super::Dense;

/// When each region ended, on a clock that ticks as regions end.
#[derive(Default)]
pub(crate) struct Visibility {
    /// The function's body, which is open throughout. Many functions have no other region.
    body: Region,
    /// 0 before the region starts, and the greatest time while it is open.
    ends: Dense<Region, u32>,
    now: u32,
}

impl Visibility {
    pub(crate) fn start_function(&mut self, body: Region) {
        self.body = body;
    }

    pub(crate) fn open(&mut self, region: Region) {
        self.ends[region] = u32::MAX;
    }

    pub(crate) fn close(&mut self, region: Region) {
        self.now += 1;
        self.ends[region] = self.now;
    }

    pub(crate) fn is_open(&self, region: Region) -> bool {
        region == self.body || self.ends[region] == u32::MAX
    }

    pub(crate) fn now(&self) -> u32 {
        self.now
    }

    /// Whether a value that the walk has met is visible here.
    pub(crate) fn sees(&self, module: &Module, value: Value) -> bool {
        self.saw(module, value, self.now)
    }

    /// Whether a value that the walk had met by some time was visible then.
    #[inline]
    pub(crate) fn saw(&self, module: &Module, value: Value, time: u32) -> bool {
        let was_open = |region: Region| region == self.body || self.ends[region] > time;
        let Some(home) = module.home(value).filter(|&home| !was_open(home)) else { return true };
        // The parameters of a loop's body are visible in its continuing region too.
        let construct = module.region(home).construct().filter(|it| it.op() == Op::Loop);
        module.producer(value).is_none() && construct.is_some_and(|it| was_open(it.regions()[1]))
    }
}
