//! Passes that reshape control flow.

mod escapes;
mod exits;
mod trips;
mod unroll;

pub use exits::lower_exits;
pub use unroll::{UnrollOptions, unroll_loops};
