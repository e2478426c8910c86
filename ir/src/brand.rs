//! Telling one module's handles from another's.
//!
//! With debug assertions, a module has one of 32 brands, which its handles carry above their index.
//! Without them every brand is zero, and all of this compiles to nothing.

use std::sync::atomic::{AtomicU32, Ordering};

use slotmap::{Key, SlotMap};

const IS_CHECKED: bool = cfg!(debug_assertions);
const BRANDS: u32 = 32;

/// A brand that lies above an index of this many bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Brand<const INDEX_BITS: u32 = 26>(u32);

impl Brand {
    /// The brand after that of the last module.
    pub fn next() -> Self {
        static MODULES: AtomicU32 = AtomicU32::new(0);
        Self(if IS_CHECKED { MODULES.fetch_add(1, Ordering::Relaxed) % BRANDS } else { 0 })
    }

    /// The same brand, for a handle with less room.
    pub fn narrow<const INDEX_BITS: u32>(self) -> Brand<INDEX_BITS> {
        Brand(self.0)
    }

    /// Adds an item to a slot map. Each removal raises the slot's version, which the key carries.
    #[inline]
    pub fn insert<K: Key, T>(self, map: &mut SlotMap<K, T>, item: T) -> K {
        let mut key = map.insert(item);
        for _ in 0..self.number() {
            key = map.remove(key).map_or(key, |item| map.insert(item));
        }
        key
    }
}

impl<const INDEX_BITS: u32> Brand<INDEX_BITS> {
    /// The largest index that fits.
    pub const MAX_INDEX: u32 = if IS_CHECKED { (1 << INDEX_BITS) - 1 } else { u32::MAX };

    #[inline(always)]
    fn number(self) -> u32 {
        if IS_CHECKED { self.0 } else { 0 }
    }

    /// The bits of this module's handle for an index.
    #[inline(always)]
    pub fn stamp(self, index: usize) -> u32 {
        debug_assert!(
            index <= Self::MAX_INDEX as usize,
            "the module is too large for a debug build"
        );
        self.number() << INDEX_BITS | index as u32
    }

    /// The index in a handle of any module.
    #[inline(always)]
    pub const fn strip(bits: u32) -> usize {
        (bits & Self::MAX_INDEX) as usize
    }

    /// Whether a handle has this brand.
    #[inline(always)]
    pub fn is_on(self, bits: u32) -> bool {
        !IS_CHECKED || bits >> INDEX_BITS == self.0
    }

    /// The index in a handle of this module.
    #[inline(always)]
    pub fn index(self, bits: u32) -> usize {
        assert!(self.is_on(bits), "the handle belongs to another module");
        Self::strip(bits)
    }
}
