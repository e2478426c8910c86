//! How a GPU addresses memory.

pub use crate::lower::{AccessSizes, AddressFormat, Predicates};

subject! {
    /// How a GPU addresses memory.
    Memory {
        /// Buffers and push constants start at a multiple of this many bytes.
        buffer_align: u32 = 16,
        /// How it reaches a uniform buffer.
        uniform_format: AddressFormat = AddressFormat::IndexOffset,
        /// How it reaches a storage buffer.
        storage_format: AddressFormat = AddressFormat::IndexOffset,
        /// Its accesses to buffers, push constants and all memory that is not named below.
        accesses: AccessSizes = AccessSizes::default(),
        /// Its accesses to workgroup memory and task payloads.
        workgroup_accesses: AccessSizes = AccessSizes::default(),
        /// Its accesses to function and private memory.
        scratch_accesses: AccessSizes = AccessSizes::default(),
        /// What it does with an access that has a bounds check.
        predicates: Predicates = Predicates::Native,
        /// A shader can have constant data of its own, which constant tables then stay in.
        constant_data: bool = true,
        /// Whether an offset is added to an address by `pointer_at`, and not as an integer.
        pointer_offsets: bool = false,
    }
}

impl Memory {
    pub(super) fn minimal() -> Self {
        Self {
            buffer_align: 4,
            uniform_format: AddressFormat::Address,
            storage_format: AddressFormat::Address,
            accesses: AccessSizes::WORDS,
            workgroup_accesses: AccessSizes::WORDS,
            scratch_accesses: AccessSizes::WORDS,
            predicates: Predicates::Branch,
            constant_data: false,
            pointer_offsets: false,
        }
    }

    pub(super) fn vector() -> Self {
        let aligned = AccessSizes { align: 16, ..AccessSizes::default() };
        Self {
            uniform_format: AddressFormat::Address,
            storage_format: AddressFormat::BoundedAddress,
            accesses: aligned,
            workgroup_accesses: AccessSizes { narrowest: 2, three_words: false, ..aligned },
            scratch_accesses: aligned,
            predicates: Predicates::Clamp,
            ..Self::default()
        }
    }
}
