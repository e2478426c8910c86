//! Instructions that belong to the fragment, geometry, task and mesh stages.

use spv2ir_ir::Roles;

use crate::builder::prelude::*;

handlers! {
    Functions {
        op in pairs::Derivatives::ALL => derivative(op),
        op in pairs::StageOps::ALL => direct(op),
        op in pairs::Endings::ALL => direct(op),
        op in pairs::AttachmentReads::ALL => with_optional(op, Roles::SAMPLE),
        op in pairs::StreamOps::ALL => on_stream(op),
        EmitMeshTasksEXT => with_optional(Op::EmitMeshTasks, Roles::PAYLOAD),
        ReadClockKHR => read_clock(),
    }
}

impl<'w> Builder<'w> {
    fn derivative(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        self.direct_with(operands, op, self.outcome.fast_math.map(Attr::FastMath).as_slice())
    }

    fn on_stream(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let stream = self.constant_u32(operands.id()?)?;
        self.effect(op, &[], &[Attr::Stream(stream)])
    }

    fn read_clock(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.execution_scope(operands.id()?)?;
        self.define_op(Op::Clock, &[], &[Attr::Scope(scope)])
    }
}
