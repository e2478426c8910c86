//! Storage for the things that passes remove, by four-byte handles.
//!
//! A slot is never used twice, so a stale handle finds it empty and needs no version.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub(crate) trait Handle: Copy {
    fn from_slot(slot: usize) -> Self;
    fn slot(self) -> usize;
}

/// Set in every handle, so that an optional one takes no more room.
pub(crate) const MARK: std::num::NonZeroU32 = std::num::NonZeroU32::new(1 << 31).unwrap();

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
                (self.0.get() & !$crate::arena::MARK.get()) as usize
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.index()).finish()
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self(std::num::NonZeroU32::MAX)
            }
        }

        impl $crate::arena::Handle for $name {
            #[inline]
            fn from_slot(slot: usize) -> Self {
                Self($crate::arena::MARK | slot as u32)
            }

            #[inline]
            fn slot(self) -> usize {
                self.index()
            }
        }
    };
}

pub(crate) use handle;

#[derive(Clone, Debug)]
pub(crate) struct Arena<H, T> {
    slots: Vec<Option<T>>,
    removed: usize,
    handle: PhantomData<H>,
}

impl<H: Handle, T> Arena<H, T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { slots: Vec::with_capacity(capacity), removed: 0, handle: PhantomData }
    }

    /// The handle that the next item will get.
    #[inline]
    pub fn next_handle(&self) -> H {
        H::from_slot(self.slots.len())
    }

    #[inline]
    pub fn insert(&mut self, item: T) -> H {
        let handle = self.next_handle();
        self.slots.push(Some(item));
        handle
    }

    #[inline]
    pub fn remove(&mut self, handle: H) -> Option<T> {
        let item = self.slots.get_mut(handle.slot())?.take()?;
        self.removed += 1;
        Some(item)
    }

    #[inline]
    pub fn contains(&self, handle: H) -> bool {
        matches!(self.slots.get(handle.slot()), Some(Some(_)))
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.slots.len() < self.slots.capacity()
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
            .filter_map(|(slot, item)| Some((H::from_slot(slot), item.as_ref()?)))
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
        self.slots.get(handle.slot()).and_then(Option::as_ref).unwrap_or_else(|| stale())
    }
}

impl<H: Handle, T> IndexMut<H> for Arena<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        self.slots.get_mut(handle.slot()).and_then(Option::as_mut).unwrap_or_else(|| stale())
    }
}
