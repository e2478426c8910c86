//! The step for cooperative matrices.

use spv2ir_ir::{Class, InstRef, Op};

use super::Job;
use super::profile::{Matrices, MatrixInstruction};
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    /// It comes before unrolling, since a matrix's length is what bounds a loop over its components.
    pub(super) fn lower_matrices(&mut self) -> Result<(), Error> {
        let (has, size) = (&self.profile.matrices, self.profile.groups.subgroup_size);
        if !has.opaque
            && (lower::Matrices::are_in(self.module) || self.module.has_op(Op::TileMulAdd))
        {
            let matrices = lower::Matrices::for_module(self.module, size)?
                .instructions(has.instructions.iter().copied());
            if self.step("lower-matrices", |it| matrices.run(it))? {
                self.optimize()?;
            }
        } else if lower::Matrices::are_in(self.module) {
            lower::Matrices::align_variables(self.module);
        }
        Ok(())
    }
}

impl Matrices {
    /// Whether it lacks every form of an op.
    pub(super) fn lacks(&self, op: Op) -> bool {
        match op {
            Op::TileMulAdd => self.instructions.is_empty(),
            _ => !self.opaque && op.info().class == Class::Matrix,
        }
    }

    /// What it lacks of an instruction whose op it has.
    pub(super) fn lacks_form(&self, inst: InstRef<'_>) -> Option<&'static str> {
        (!self.instructions.contains(&MatrixInstruction::of(inst)?)).then_some("on these tiles")
    }
}
