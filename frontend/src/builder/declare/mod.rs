//! What comes before the functions: the preamble, entry points, decorations, types, constants and
//! variables.

pub mod annotations;
pub mod constants;
pub mod debug;
pub mod decorations;
pub mod entry_points;
pub mod matrix_pointers;
pub mod modes;
pub mod pointer_types;
pub mod preamble;
pub mod qualifiers;
pub mod specialization;
pub mod structs;
pub mod types;
pub mod variables;
pub mod zero_sizes;
