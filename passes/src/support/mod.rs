//! Side tables, queries and edits that several passes share.

mod arrivals;
mod dense;
mod edits;
mod order;
mod queries;
mod visibility;

pub(crate) use arrivals::{Arrival, Arrivals};
pub(crate) use dense::Dense;
pub(crate) use edits::*;
pub(crate) use order::{
    first_at, for_each_inst, for_each_non_arithmetic, is_branch, place_after, place_after_region,
};
pub(crate) use queries::*;
pub(crate) use visibility::Visibility;

/// A short list of values that no longer borrows the module.
pub(crate) type Values = smallvec::SmallVec<[spv2ir_ir::Value; 8]>;
