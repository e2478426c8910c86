//! The rules of the ops that name a location or a built-in.

use super::check::{Checked, require};
use super::relations::{Check, attr};
use crate::interface::{BuiltInType, Shape, fits_location};
use crate::{Attr, Type};

impl Check<'_> {
    /// The op moves a value of type `ty`, and its operand at `offset` counts locations or elements.
    pub fn slot(&self, ty: Type, offset: usize) -> Checked {
        let component = attr!(self.inst, Component).unwrap_or(0);
        match (attr!(self.inst, Location), attr!(self.inst, BuiltIn)) {
            (Some(location), None) => {
                let count = attr!(self.inst, Locations).unwrap_or(1);
                require(location.checked_add(count).is_some(), "its locations overflow")?;
                require(fits_location(ty, component), "it passes the end of its location")
            }
            (None, Some(builtin)) => {
                let expected = BuiltInType::of(builtin, self.module.environment());
                require(
                    expected.covers(ty, component),
                    "the value must be of its built-in's kind, and lie within it",
                )?;
                require(
                    expected.shape != Shape::One
                        || self.module.as_scalar(self.inst.operands[offset]) == Some(0),
                    "its built-in has only the element 0",
                )
            }
            _ => require(false, "it needs a location or a built-in"),
        }
    }
}
