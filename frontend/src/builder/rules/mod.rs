//! What is checked and not translated, by subject. Handlers call these rules.
//!
//! A rule that real compilers break, and whose break leaves the meaning clear, is tolerated: it
//! gives a warning, or in strict mode an error. Only this module can tolerate one.

/// As [`ensure`], for a rule that is tolerated. It gives a [`Result`].
macro_rules! should {
    ($builder:ident, $holds:expr, $($message:tt)*) => {
        if $holds { Ok(()) } else { $builder.tolerate(error!(Invalid, $($message)*)) }
    };
}

pub mod composites;
mod constants;
pub mod control_flow;
pub mod conversions;
pub mod decorations;
mod explicit_layout;
pub mod forward_uses;
mod group_operands;
pub mod hazards;
mod image_operands;
mod images;
pub mod interface;
mod layout;
mod logical_pointers;
pub mod memory;
pub mod order;
mod parameters;
mod repeats;
pub mod requirements;
pub mod stages;
pub mod strict;
mod survey;
mod synchronization;
pub mod types;
mod universal;
mod vulkan;

use super::prelude::*;

impl Builder<'_> {
    /// In strict mode, translation goes on until it has enough errors.
    #[cold]
    fn tolerate(&mut self, error: crate::Error) -> Result {
        if !self.options.strict {
            self.warn(error);
        } else if self.errors.len() + 1 >= crate::limits::ERRORS {
            return Err(error);
        } else {
            let error = self.locate(error).into();
            if !self.errors.contains(&error) {
                self.errors.push(error);
            }
        }
        Ok(())
    }
}
