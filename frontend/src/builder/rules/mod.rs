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
pub mod forward_uses;
mod images;
pub mod interface;
mod layout;
pub mod memory;
pub mod order;
mod parameters;
mod repeats;
pub mod requirements;
pub mod stages;
mod synchronization;
pub mod types;

use super::prelude::*;

impl Builder<'_> {
    #[cold]
    fn tolerate(&mut self, error: crate::Error) -> Result {
        if self.options.strict {
            return Err(error);
        }
        self.warn(error);
        Ok(())
    }
}
