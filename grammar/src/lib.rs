//! What SPIR-V's grammar says, as static tables that need no set-up, and the [`pairs`] of a SPIR-V
//! name and its IR counterpart. The frontend and the SPIR-V backend of `spv2ir` share both.
//!
//! This crate is a part of `spv2ir`, and any release may change it.

mod enumerations;
mod extensions;
mod opcodes;
pub mod pairs;
mod requirement;
mod rows;
pub mod sets;
mod spec_operations;

#[rustfmt::skip]
mod generated {
    pub mod enumerations;
    pub mod extensions;
    /// The numbers that the `spirv` crate has no name for, in a module for each kind. `op` also
    /// holds that crate's opcodes, so that a table can name any opcode in one way.
    #[allow(missing_docs, non_upper_case_globals)]
    pub mod numbers;
    pub mod opcodes;
    pub mod sets;
}

#[cfg(test)]
mod tests;

pub use enumerations::{Enumerant, Enumeration, capability_name, enumerant};
pub use extensions::{Extension, extension, extensions};
pub use generated::enumerations::enumeration;
pub use generated::numbers;
pub use generated::opcodes::OPCODES;
pub use opcodes::{OpcodeInfo, opcode, opcode_named, opcode_place};
pub use requirement::Requirement;
pub use rspirv::grammar::OperandKind;
pub use spec_operations::is_spec_operation;
