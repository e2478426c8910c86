//! The SPIR-V frontend.

mod asm;
#[allow(dead_code)]
mod grammar;

pub use asm::{
    Assembly, AssemblyError, TextPosition, assemble, disassemble, disassemble_instruction,
};
