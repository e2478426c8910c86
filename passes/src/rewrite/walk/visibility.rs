//! Which values are visible, during a walk.

use spv2ir_ir::{Module, Op, Region, Value};

use crate::rewrite::SideTable;

/// Which values a walk can see, now and at earlier times. Its clock ticks as regions end.
#[derive(Default)]
pub struct Visibility {
    /// The function's body, which is open throughout. Many functions have no other region.
    body: Region,
    /// 0 before the region starts, and the greatest time while it is open.
    ends: SideTable<Region, u32>,
    now: u32,
}

impl Visibility {
    /// Notes that the walk starts on the function with this body.
    pub fn start_function(&mut self, body: Region) {
        self.body = body;
    }

    /// Notes that the walk enters a construct's region.
    #[inline]
    pub fn open(&mut self, region: Region) {
        self.ends[region] = u32::MAX;
    }

    /// Notes that the walk leaves it.
    #[inline]
    pub fn close(&mut self, region: Region) {
        self.now += 1;
        self.ends[region] = self.now;
    }

    /// Whether the walk is inside a region.
    #[inline]
    pub fn is_open(&self, region: Region) -> bool {
        region == self.body || self.ends[region] == u32::MAX
    }

    /// The time, for [`Self::saw`].
    pub fn now(&self) -> u32 {
        self.now
    }

    /// Whether a value that the walk has met is visible here.
    pub fn sees(&self, module: &Module, value: Value) -> bool {
        self.saw(module, value, self.now)
    }

    /// Whether a value that the walk had met by some time was visible then.
    #[inline(always)]
    pub fn saw(&self, module: &Module, value: Value, time: u32) -> bool {
        module.home(value).is_none_or(|home| {
            self.was_open(home, time) || self.saw_as_param(module, value, home, time)
        })
    }

    #[inline(always)]
    fn was_open(&self, region: Region, time: u32) -> bool {
        region == self.body || self.ends[region] > time
    }

    /// The parameters of a loop's body are visible in its continuing region too.
    fn saw_as_param(&self, module: &Module, value: Value, home: Region, time: u32) -> bool {
        let construct = module.region(home).construct().filter(|it| it.op() == Op::Loop);
        module.producer(value).is_none()
            && construct.is_some_and(|it| self.was_open(it.regions()[1], time))
    }
}
