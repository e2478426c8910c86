//! Side tables that are indexed by a handle's number.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use spv2ir_ir::{Inst, Region, Value};

/// A handle that indexes a [`SideTable`].
pub trait Key: Copy {
    /// A small number that no other handle of its kind in the module has.
    fn number(self) -> usize;
}

macro_rules! keys {
    ($($handle:ty)*) => {$(
        impl Key for $handle {
            #[inline]
            fn number(self) -> usize {
                self.index()
            }
        }
    )*};
}

keys!(Value Inst Region);

/// A fact for each value, instruction or region, which starts as the default. It grows when it is
/// written, and a removed handle's number is not used again, so it suits a module that is changing.
///
/// ```
/// # use spv2ir_ir::{Module, Value};
/// # use spv2ir_passes::rewrite::SideTable;
/// /// The length of the longest chain of instructions that leads to each value.
/// fn depths(module: &Module) -> SideTable<Value, u32> {
///     let mut depths = SideTable::default();
///     for inst in module.functions().flat_map(|(_, it)| it.body()).flat_map(|it| module.insts_in(it)) {
///         let depth = inst.operands().iter().map(|&it| depths[it] + 1).max().unwrap_or(0);
///         inst.results().iter().for_each(|&result| depths[result] = depth);
///     }
///     depths
/// }
/// ```
#[derive(Clone, Debug)]
pub struct SideTable<K, T> {
    items: Vec<T>,
    default: T,
    key: PhantomData<K>,
}

impl<K, T: Clone + Default> SideTable<K, T> {
    /// A table that need not grow for the first `len` handles.
    pub fn with_len(len: usize) -> Self {
        Self { items: vec![T::default(); len], ..Self::default() }
    }

    #[cold]
    fn grow(&mut self, number: usize) -> &mut T {
        self.items.resize((number + number / 4 + 32).max(2 * self.items.len()), T::default());
        &mut self.items[number]
    }
}

impl<T> SideTable<Value, Option<T>> {
    /// Whether any of these values has an entry.
    #[inline(always)]
    pub fn has_any(&self, values: &[Value]) -> bool {
        values.iter().any(|value| matches!(self.items.get(value.index()), Some(Some(_))))
    }
}

impl<K, T: Default> Default for SideTable<K, T> {
    fn default() -> Self {
        Self { items: Vec::new(), default: T::default(), key: PhantomData }
    }
}

impl<K: Key, T> Index<K> for SideTable<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        self.items.get(key.number()).unwrap_or(&self.default)
    }
}

impl<K: Key, T: Clone + Default> IndexMut<K> for SideTable<K, T> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut T {
        if key.number() >= self.items.len() {
            return self.grow(key.number());
        }
        &mut self.items[key.number()]
    }
}
