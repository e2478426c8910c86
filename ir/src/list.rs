//! Short lists stored end to end in one shared vector, so that no list owns an allocation.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// A run of items in a [`Pool`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub(crate) const EMPTY: Self = Self { start: 0, len: 0, item: PhantomData };

    #[inline]
    pub(crate) fn at(start: u32, len: u32) -> Self {
        Self { start, len, item: PhantomData }
    }

    #[inline]
    pub(crate) fn start(self) -> u32 {
        self.start
    }

    #[inline]
    pub(crate) fn len(self) -> u32 {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

/// The storage behind lists. It only grows: a replaced list's items stay until the pool is dropped.
#[derive(Clone, Debug)]
pub(crate) struct Pool<T>(Vec<T>);

impl<T: Copy> Pool<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, items: &[T]) -> List<T> {
        let start = self.0.len() as u32;
        match *items {
            // The commonest lengths need no call to memcpy.
            [only] => self.0.push(only),
            [a, b] => self.0.extend([a, b]),
            [a, b, c, d] => self.0.extend([a, b, c, d]),
            _ => self.0.extend_from_slice(items),
        }
        List::at(start, items.len() as u32)
    }

    #[inline(always)]
    pub(crate) fn collect(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        for item in items {
            self.0.push(item);
        }
        List { start: start as u32, len: (self.0.len() - start) as u32, item: PhantomData }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }

    /// Gives a pool that has no storage yet room for this many items.
    #[inline]
    pub(crate) fn start_with(&mut self, capacity: usize) {
        if self.0.capacity() == 0 {
            self.0 = Vec::with_capacity(capacity);
        }
    }

    /// Replaces a list's items, in place when they fit.
    #[inline(always)]
    pub(crate) fn replace(&mut self, list: &mut List<T>, items: &[T]) {
        if items.is_empty() {
            list.len = 0;
        } else if items.len() <= list.len as usize {
            list.len = items.len() as u32;
            self[*list].copy_from_slice(items);
        } else {
            *list = self.add(items);
        }
    }

    /// Adds items to a list, which first moves to the pool's end unless it is there.
    pub(crate) fn extend(&mut self, list: &mut List<T>, items: impl ExactSizeIterator<Item = T>) {
        if items.len() == 0 {
            return;
        }
        if list.range().end != self.0.len() {
            let start = self.0.len() as u32;
            self.0.extend_from_within(list.range());
            list.start = start;
        }
        list.len += items.len() as u32;
        self.0.extend(items);
    }

    /// A new list with what `change` makes of each item of another.
    #[inline]
    pub(crate) fn duplicate(&mut self, list: List<T>, mut change: impl FnMut(T) -> T) -> List<T> {
        let start = self.0.len() as u32;
        for position in list.range() {
            self.0.push(change(self.0[position]));
        }
        List { start, ..list }
    }

    /// Keeps the items that `keep` accepts, given the position of each.
    pub(crate) fn retain(&mut self, list: &mut List<T>, keep: impl FnMut(usize, T) -> bool) {
        list.len = compact(&mut self[*list], keep) as u32;
    }
}

/// Moves the items that `keep` accepts to the front, and counts them.
pub(crate) fn compact<T: Copy>(items: &mut [T], mut keep: impl FnMut(usize, T) -> bool) -> usize {
    let mut kept = 0;
    for position in 0..items.len() {
        if keep(position, items[position]) {
            items[kept] = items[position];
            kept += 1;
        }
    }
    kept
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.range()]
    }
}
