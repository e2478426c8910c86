//! `spv2ir._core`, the native part of the Python package. The package's Python files put names,
//! defaults and NumPy around it.

mod code;
mod errors;
mod interpret;
mod ir;

use std::ffi::OsString;

use pyo3::prelude::*;
use spv2ir::passes::{Pass, Profile};

/// Runs the command, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    /// What a Rust program exits with after a panic.
    const PANICKED: u8 = 101;
    errors::released(py, || {
        std::panic::catch_unwind(|| spv2ir::cli::main(arguments)).unwrap_or(PANICKED)
    })
}

/// The name and the summary of each pass.
#[pyfunction]
fn passes() -> Vec<(&'static str, &'static str)> {
    Pass::all().iter().map(|pass| (pass.name(), pass.summary())).collect()
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::code::{Code, load, restore, transform};
    #[pymodule_export]
    use super::interpret::interpret;
    #[pymodule_export]
    use super::ir::{
        Block, EntryPoint, Function, Instruction, Member, Phi, Region, Type, Value, Variable, View,
    };
    #[pymodule_export]
    use super::{main, passes};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("PROFILES", super::Profile::SHIPPED.to_vec())
    }
}
