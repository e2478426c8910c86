//! Instructions that belong to the fragment, geometry, task and mesh stages.

use spv2ir_ir::Roles;

use super::prelude::*;

handlers! {
    Functions {
        DPdx => derivative(Op::Ddx),
        DPdy => derivative(Op::Ddy),
        Fwidth => derivative(Op::Fwidth),
        DPdxFine => derivative(Op::DdxFine),
        DPdyFine => derivative(Op::DdyFine),
        FwidthFine => derivative(Op::FwidthFine),
        DPdxCoarse => derivative(Op::DdxCoarse),
        DPdyCoarse => derivative(Op::DdyCoarse),
        FwidthCoarse => derivative(Op::FwidthCoarse),
        Kill => direct(Op::Discard),
        TerminateInvocation => direct(Op::Terminate),
        DemoteToHelperInvocation => direct(Op::Demote),
        IsHelperInvocationEXT => direct(Op::IsHelper),
        BeginInvocationInterlockEXT => direct(Op::BeginInterlock),
        EndInvocationInterlockEXT => direct(Op::EndInterlock),
        ColorAttachmentReadEXT => with_optional(Op::ReadColor, Roles::SAMPLE),
        DepthAttachmentReadEXT => with_optional(Op::ReadDepth, Roles::SAMPLE),
        StencilAttachmentReadEXT => with_optional(Op::ReadStencil, Roles::SAMPLE),
        EmitVertex => direct(Op::EmitVertex),
        EndPrimitive => direct(Op::EndPrimitive),
        EmitStreamVertex => on_stream(Op::EmitVertex),
        EndStreamPrimitive => on_stream(Op::EndPrimitive),
        SetMeshOutputsEXT => direct(Op::SetMeshOutputs),
        EmitMeshTasksEXT => with_optional(Op::EmitMeshTasks, Roles::PAYLOAD),
        WritePackedPrimitiveIndices4x8NV => direct(Op::WritePackedIndices),
        ReadClockKHR => read_clock(),
    }
}

impl<'w> Builder<'w> {
    fn derivative(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        self.direct_with(operands, op, self.outcome.fast_math.map(Attr::FastMath).as_slice())
    }

    /// For an opcode whose last operands, which have these roles, may be left out.
    pub(super) fn with_optional(
        &mut self,
        operands: &mut Operands<'w>,
        op: Op,
        roles: Roles,
    ) -> Result {
        let is_given = operands.len() > op.info().operands.len();
        self.direct_with(operands, op, is_given.then_some(Attr::Roles(roles)).as_slice())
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
