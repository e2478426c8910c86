//! Specialization constants, and the operations on them, which are evaluated at once.

use spirv::Decoration;
use spv2ir_ir::SpecConstant;

use crate::builder::prelude::*;

impl<'w> Builder<'w> {
    pub fn spec_id(&mut self) -> Result<Option<u32>> {
        self.spec_id_of(self.outcome.id)
    }

    pub fn spec_id_of(&mut self, id: Id) -> Result<Option<u32>> {
        let mut spec_id = None;
        self.for_each_decoration(id, |_, decoration, mut operands| {
            if decoration == Decoration::SpecId {
                spec_id = Some(operands.literal()?);
            }
            Ok(())
        })?;
        Ok(spec_id)
    }

    /// The bits that the current scalar specialization constant has under the options.
    pub fn specialize(&mut self, default: u64) -> Result<u64> {
        let Some(id) = self.spec_id()? else { return Ok(default) };
        let ty = self.memory_type(self.outcome.ty)?;
        let value = self.options.specialization.bits(id, ty)?.unwrap_or(default);
        let name = self.name_of(self.outcome.id);
        self.module.spec_constants.push(SpecConstant::new(id, name, ty, default, value));
        Ok(value)
    }

    pub fn check_specialization_was_used(&self) -> Result {
        Ok(self.options.specialization.check_ids(&self.module)?)
    }

    /// Runs the operation's own handler, with each instruction that it writes evaluated instead.
    pub fn spec_constant_op(&mut self, operands: &mut Operands<'w>) -> Result {
        let op = self.check_spec_operation(operands.literal()?)?;
        let row = self.row(op as u16)?;
        self.check_opcode(row)?;
        self.folding = true;
        self.run_handler(row, operands.rest().into())?;
        self.folding = false;
        if let Repr::One(constant) = self.object(self.outcome.id)?.repr {
            self.note_workgroup_size(constant)?;
        }
        Ok(())
    }
}
