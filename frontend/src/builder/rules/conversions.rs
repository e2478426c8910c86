//! What a conversion must change, and what it must not.

use spv2ir_ir::MatrixUse;
use std::collections::BTreeSet;

use crate::builder::prelude::*;

/// The conversions of cooperative matrices that have been transposed, as their decoration asks.
#[derive(Default)]
pub struct Transposed(BTreeSet<Id>);

impl Builder<'_> {
    pub fn check_changes_width(&mut self, operand: Value) -> Result {
        let differs = self.type_of(operand) != self.result_type()?;
        should!(self, differs, "the result must have another width than the operand")
    }

    pub fn tolerate_bitcast_of_use(&mut self) -> Result {
        self.tolerate(error!(Invalid, "it cannot change the use of a matrix"))
    }

    pub fn check_transposed_use(&mut self, usage: MatrixUse) -> Result {
        should!(self, usage == MatrixUse::B, "the result must be a B matrix")
    }

    /// Whether a decoration asks to transpose the result, which the caller must then do.
    pub fn take_transpose(&mut self) -> Result<bool> {
        let id = self.outcome.id;
        self.for_each_note(id, |builder, note| {
            builder.transposed.0.extend((note.kind == NoteKind::Transpose).then_some(id));
            Ok(())
        })?;
        Ok(self.transposed.0.contains(&id))
    }

    /// Checks that a note which asks for a transposition has had one.
    pub fn check_was_transposed(&self, target: Id) -> Result {
        ensure!(
            self.transposed.0.contains(&target),
            "CooperativeMatrixTransposeEXT has no meaning on %{target}, which changes no matrix's use"
        );
        Ok(())
    }
}
