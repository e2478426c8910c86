//! What passes between stages: the type of each built-in, where each part of an input or output
//! lies, and the rules that keep both in range.

mod builtin_types;
mod conversion;
mod ranges;
mod slots;

pub use builtin_types::{BuiltInType, Shape};
pub use ranges::{Fault, fits_location};
pub use slots::{
    Counts, Slot, components_per_scalar, flags_of_every_member, is_arrayed, is_placed,
    location_count,
};
