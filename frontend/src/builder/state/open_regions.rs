//! The regions around the place that is being written. What they hold dominates that place and is
//! visible there, so a use of it needs no other check.

use smallvec::SmallVec;
use spv2ir_ir::Region;

const SLOTS: u32 = 16;

/// A region, with the slot that holds it while it is open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Home(u32);

impl Home {
    /// Always open.
    const MODULE: Self = Self(0);
    /// Never open.
    const NOWHERE: Self = Self(1);

    #[inline(always)]
    fn slot(self) -> usize {
        (self.0 % SLOTS) as usize
    }
}

pub struct OpenRegions {
    /// By region: it has started, and has no terminator yet.
    is_open: SmallVec<[bool; 64]>,
    /// The innermost ones, by their depth.
    slots: [Home; SLOTS as usize],
    pub current: Home,
}

impl Default for OpenRegions {
    fn default() -> Self {
        Self {
            is_open: SmallVec::from_buf([false; 64]),
            slots: [Home::MODULE; SLOTS as usize],
            current: Home::MODULE,
        }
    }
}

impl OpenRegions {
    #[inline]
    pub fn contains(&self, region: Region) -> bool {
        self.is_open.get(region.index()) == Some(&true)
    }

    /// As [`Self::contains`] and quicker, but it misses regions that are many levels further out.
    #[inline(always)]
    pub fn surely_contains(&self, home: Home) -> bool {
        self.slots[home.slot()] == home
    }

    /// Starts a region, or comes back to it.
    #[inline]
    pub fn enter(&mut self, region: Region, depth: u32) {
        match self.is_open.get_mut(region.index()) {
            Some(is_open) => *is_open = true,
            None => self.grow_to(region),
        }
        self.current = Home((region.index() as u32 + 1) * SLOTS + 1 + depth % (SLOTS - 1));
        self.slots[self.current.slot()] = self.current;
    }

    #[cold]
    fn grow_to(&mut self, region: Region) {
        let count = (region.index() + 1).next_power_of_two() - self.is_open.len();
        self.is_open.extend(std::iter::repeat_n(false, count));
        self.is_open[region.index()] = true;
    }

    /// Ends the region that is being written.
    #[inline]
    pub fn close(&mut self, region: Region) {
        if let Some(is_open) = self.is_open.get_mut(region.index()) {
            *is_open = false;
        }
        self.slots[self.current.slot()] = Home::MODULE;
        self.current = Home::NOWHERE;
    }
}
