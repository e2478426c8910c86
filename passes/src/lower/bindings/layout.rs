//! A pipeline layout as data.

use std::collections::BTreeMap;

use spv2ir_ir::Module;

use crate::rewrite::query::descriptor_count;

/// The descriptors that a derived layout sets aside for an array with no length.
const OPEN_ARRAY_ROOM: u32 = 1 << 20;

/// Where a driver keeps each descriptor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields, expecting = "an object"))]
#[non_exhaustive]
pub struct Layout {
    /// The bindings of all its sets.
    pub bindings: Vec<Binding>,
    /// The byte of the push constants at which the driver keeps the dynamic offsets. Each takes
    /// two words: the offset, and then the range that is bound there.
    pub dynamic_offsets_at: u32,
}

/// A binding of a [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields, expecting = "an object"))]
#[non_exhaustive]
pub struct Binding {
    /// Its set.
    pub set: u32,
    /// Its number in the set.
    pub binding: u32,
    /// The number of its descriptors, unless that varies.
    pub count: Option<u32>,
    /// Where its first descriptor lies in the set, in bytes, slots or any unit of the driver's.
    pub offset: u32,
    /// The distance from one of its descriptors to the next, in the same unit.
    pub stride: u32,
    /// For a dynamic buffer, the place of its first among the layout's dynamic offsets.
    pub dynamic: Option<u32>,
}

impl Default for Binding {
    fn default() -> Self {
        Self::new(0, 0, 0)
    }
}

impl Binding {
    /// One descriptor that is not dynamic, at this offset, with a stride of 1.
    pub fn new(set: u32, binding: u32, offset: u32) -> Self {
        Self { set, binding, count: Some(1), offset, stride: 1, dynamic: None }
    }
}

impl Layout {
    /// A layout with these bindings.
    pub fn new(bindings: impl IntoIterator<Item = Binding>) -> Self {
        Self { bindings: bindings.into_iter().collect(), dynamic_offsets_at: 0 }
    }

    /// A layout of all that these modules declare. Each set is a table with a slot for each
    /// descriptor, in the order of the bindings.
    pub fn of<'m>(modules: impl IntoIterator<Item = &'m Module>) -> Self {
        let mut counts = BTreeMap::new();
        for module in modules {
            for (_, def) in module.variables() {
                let Some(binding) = def.qualifiers.binding else { continue };
                let count = def.ty().and_then(|ty| descriptor_count(&module.types, ty));
                let count = count.and_then(|it| u32::try_from(it).ok());
                let known =
                    counts.entry((def.qualifiers.set.unwrap_or(0), binding)).or_insert(count);
                *known = known.zip(count).map(|(known, count)| known.max(count));
            }
        }
        let (mut current, mut end) = (0, 0_u32);
        Self::new(counts.into_iter().map(|((set, binding), count)| {
            let offset = if set == current { end } else { 0 };
            (current, end) = (set, offset.saturating_add(count.unwrap_or(OPEN_ARRAY_ROOM)));
            Binding { count, ..Binding::new(set, binding, offset) }
        }))
    }
}
