//! Storage for the things that passes remove, by four-byte handles.
//!
//! A slot is never used twice, so a stale handle finds it empty and needs no version. The first
//! stays empty, so that a handle is never zero and an optional one takes no more room.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use crate::brand::Brand;

/// Its bits are its slot and its module's [`Brand`].
pub(crate) trait Handle: Copy {
    fn from_bits(bits: u32) -> Self;
    fn bits(self) -> u32;
}

/// Defines a [`Handle`]. Its default stands for nothing.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            /// A small number that no other one in its module has, for dense side tables.
            #[inline]
            pub const fn index(self) -> usize {
                <$crate::brand::Brand>::strip(self.0.get())
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.index()).finish()
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                Self(std::num::NonZeroU32::MAX)
            }
        }

        impl $crate::arena::Handle for $name {
            #[inline]
            fn from_bits(bits: u32) -> Self {
                std::num::NonZeroU32::new(bits).map(Self).unwrap_or_default()
            }

            #[inline]
            fn bits(self) -> u32 {
                self.0.get()
            }
        }
    };
}

pub(crate) use handle;

#[derive(Clone, Debug)]
pub(crate) struct Arena<H, T> {
    slots: Vec<Option<T>>,
    removed: usize,
    brand: Brand,
    handle: PhantomData<H>,
}

impl<H: Handle, T> Arena<H, T> {
    pub fn with_capacity(capacity: usize, brand: Brand) -> Self {
        let mut slots = Vec::with_capacity(capacity + 1);
        slots.push(None);
        Self { slots, removed: 1, brand, handle: PhantomData }
    }

    /// The handle that the next item will get.
    #[inline]
    pub fn next_handle(&self) -> H {
        self.handle_at(self.slots.len())
    }

    /// The handle that the item after the next will get.
    #[inline]
    pub fn handle_after_next(&self) -> H {
        self.handle_at(self.slots.len() + 1)
    }

    /// The handle of the item in a slot, if there is one.
    pub fn find(&self, slot: usize) -> Option<H> {
        self.slots.get(slot)?.as_ref().map(|_| self.handle_at(slot))
    }

    /// The handle of the item in a slot.
    #[inline]
    pub fn handle_at(&self, slot: usize) -> H {
        H::from_bits(self.brand.stamp(slot))
    }

    #[inline]
    pub fn insert(&mut self, item: T) -> H {
        let handle = self.next_handle();
        self.slots.push(Some(item));
        handle
    }

    #[inline(always)]
    pub fn remove(&mut self, handle: H) -> Option<T> {
        let item = self.slots.get_mut(self.brand.index(handle.bits()))?.take()?;
        self.removed += 1;
        Some(item)
    }

    #[inline]
    pub fn contains(&self, handle: H) -> bool {
        self.brand.is_on(handle.bits())
            && matches!(self.slots.get(<Brand>::strip(handle.bits())), Some(Some(_)))
    }

    pub fn reserve(&mut self, additional: usize) {
        self.slots.reserve_exact(additional);
    }

    pub fn capacity(&self) -> usize {
        self.slots.capacity()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.slots.as_slice())
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.removed
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        self.slots
            .iter()
            .enumerate()
            .filter_map(|(slot, item)| item.as_ref().map(|it| (self.handle_at(slot), it)))
    }
}

#[cold]
#[expect(
    clippy::panic,
    reason = "a stale handle is its holder's bug, as an index out of bounds is"
)]
fn stale() -> ! {
    panic!("the handle is stale, or belongs to another module")
}

impl<H: Handle, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        let slot = self.brand.index(handle.bits());
        self.slots.get(slot).and_then(Option::as_ref).unwrap_or_else(|| stale())
    }
}

impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        let slot = self.brand.index(handle.bits());
        self.slots.get_mut(slot).and_then(Option::as_mut).unwrap_or_else(|| stale())
    }
}
