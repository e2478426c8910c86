//! Rules that translating an instruction does not check by itself. The handlers call them.

pub mod control_flow;
mod declarations;
mod decorations;
mod group_operands;
mod image_operands;
mod images;
mod interface;
mod layout;
mod repeats;
pub mod requirements;
mod stages;
pub mod strict;
#[allow(dead_code)]
mod survey;
mod vulkan;

pub use repeats::may_repeat;
use smallvec::SmallVec;
pub use stages::Stages;

use super::prelude::*;

/// What the rules remember from one instruction to a later one.
#[derive(Default)]
pub struct Rules {
    /// In strict mode, the errors that translation has gone on from.
    pub errors: Vec<crate::Diagnostic>,
    /// The types that may be declared only once.
    unique_types: repeats::Sieve,
    /// The offset of a non-semantic instruction, and an id that it uses ahead of its definition.
    forward_uses: Vec<(u32, Id)>,
    /// The signed constants below zero, other than specialization constants.
    pub negative_constants: SmallVec<[Id; 8]>,
    /// How many variables an interface could list, and whether one lists others.
    interface_variables: usize,
    lists_too_much: bool,
    /// How many notes need no further check.
    pub settled_notes: usize,
    pub has_memory_model: bool,
    pub has_forward_pointers: bool,
    /// The offsets among which each OpName is.
    names: std::ops::Range<u32>,
    /// The conversions that have been transposed, as their decoration asks.
    pub transposed: std::collections::BTreeSet<Id>,
    /// The offset after the variables that the current function starts with, so far.
    pub variables_end: u32,
    /// The stages that run the current function.
    stages: Stages,
}
