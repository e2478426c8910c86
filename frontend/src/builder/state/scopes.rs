//! Operands that name a scope, or memory semantics, by the id of a constant.

use rspirv::grammar::OperandKind;
use spv2ir_ir::Scope;

use crate::builder::prelude::*;

impl Builder<'_> {
    /// A 32-bit integer operand. Only a kernel may leave it open until run time.
    pub fn setting(&mut self, id: Id) -> Result<Option<u32>> {
        let value = self.value(id)?;
        let bits = self.needed_scalar(value).map(|bits| bits as u32);
        if self.type_of(value) == Type::I32 && (bits.is_some() || self.is_kernel()) {
            Ok(bits)
        } else {
            Err(self.not_a(id, "a 32-bit integer constant"))
        }
    }

    pub fn execution_scope(&mut self, id: Id) -> Result<Scope> {
        let number = self.setting(id)?.ok_or_else(|| {
            error!(Unsupported, "Unhandled execution scope: %{id} is not a constant")
        })?;
        self.enum_value(OperandKind::Scope, number, Scope::from_code)
    }

    pub fn memory_scope(&mut self, id: Id) -> Result<Scope> {
        self.setting(id)?.map_or(Ok(Scope::CrossDevice), |number| {
            self.enum_value(OperandKind::Scope, number, Scope::from_code)
        })
    }

    pub fn group_scope(&mut self, id: Id) -> Result<Scope> {
        let scope = self.execution_scope(id)?;
        ensure!(
            matches!(scope, Scope::Subgroup | Scope::Workgroup),
            "the execution scope must be Subgroup or Workgroup"
        );
        Ok(scope)
    }
}
