//! Side tables that are indexed by a handle's number.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use spv2ir_ir::{Inst, Region, Value};

pub(crate) trait Key: Copy {
    fn number(self) -> usize;
}

macro_rules! keys {
    ($($handle:ty)*) => {$(
        impl Key for $handle {
            fn number(self) -> usize {
                self.index()
            }
        }
    )*};
}

keys!(Value Inst Region);

/// A map in which every key starts at the default. It grows when it is written.
pub(crate) struct Dense<K, T> {
    items: Vec<T>,
    default: T,
    key: PhantomData<K>,
}

impl<K, T: Clone + Default> Dense<K, T> {
    pub(crate) fn with_len(len: usize) -> Self {
        Self { items: vec![T::default(); len], ..Self::default() }
    }

    #[cold]
    fn grow(&mut self, number: usize) {
        self.items.resize((number + 1).next_power_of_two().max(32), T::default());
    }
}

impl<T> Dense<Value, Option<T>> {
    #[inline(always)]
    pub(crate) fn has_any(&self, values: &[Value]) -> bool {
        values.iter().any(|value| matches!(self.items.get(value.index()), Some(Some(_))))
    }
}

impl<K, T: Default> Default for Dense<K, T> {
    fn default() -> Self {
        Self { items: Vec::new(), default: T::default(), key: PhantomData }
    }
}

impl<K: Key, T> Index<K> for Dense<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        self.items.get(key.number()).unwrap_or(&self.default)
    }
}

impl<K: Key, T: Clone + Default> IndexMut<K> for Dense<K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut T {
        if key.number() >= self.items.len() {
            self.grow(key.number());
        }
        &mut self.items[key.number()]
    }
}
