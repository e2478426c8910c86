//! Memory safety as a property, for the tests and the fuzz targets: with bounds checks on, a shader
//! that is accepted stays inside its objects, and has each alignment that its IR states.

mod mutate;
mod oracle;

pub use mutate::mutate;
pub use oracle::{Verdict, judge, judge_prepared};
