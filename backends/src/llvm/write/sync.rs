//! Atomics, barriers, and the two subgroup ops that lowering leaves.

use spv2ir_ir::{Access, AtomicOp, InstRef, Op, Scalar, Scope, Semantics, Space, Type};

use super::{Writer, refuse};
use crate::inspect::barrier_semantics;
use crate::llvm::syntax::{Ty, Val};
use crate::llvm::targets::{Action, Atomic, Lanes, Order};
use crate::llvm::{Result, Target, unsupported};

impl Writer<'_> {
    fn lanes(&self, inst: InstRef<'_>) -> Lanes {
        if self.whole.contains(&inst.parent()) { Lanes::All } else { Lanes::Some }
    }

    /// A loop around this place may wait for another invocation, so the host must let that one run.
    pub(super) fn may_wait(&mut self) {
        self.code.sites += u32::from(self.target == Target::Host);
    }

    pub(super) fn subgroup_op(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (operands, lanes) = (self.operands(inst)?, self.lanes(inst));
        Ok(match inst.op() {
            Op::SubgroupShuffle => self.machine.shuffle(self.code, lanes, operands[0], operands[1]),
            Op::SubgroupBallot => {
                let mask = self.machine.ballot(self.code, lanes, operands[0]);
                let wide = self.code.cast("zext", mask, Ty::I128);
                self.code.cast("bitcast", wide, Ty::Number(Type::vector(Scalar::I32, 4)))
            }
            _ => return refuse(inst),
        })
    }

    pub(super) fn barrier(&mut self, inst: InstRef<'_>) -> Result {
        let semantics = barrier_semantics(self.module, inst);
        let scope = inst.memory_scope().or(inst.scope()).filter(|&it| it != Scope::Invocation);
        // Older compilers name the memory to order, and no ordering.
        let order = match Order::of(semantics) {
            Order::Relaxed if !semantics.is_empty() => Order::AcquireRelease,
            order => order,
        };
        let scope = scope.filter(|_| order != Order::Relaxed);
        let fence = |writer: &mut Self, half: Order| {
            let is_wanted =
                order == half || matches!(order, Order::AcquireRelease | Order::Sequential);
            // NVIDIA's barriers order memory among those that wait.
            let is_implied = writer.target == Target::Nvptx && scope == inst.scope();
            if let Some(scope) = scope.filter(|_| is_wanted && !is_implied) {
                let is_wider = order == Order::Sequential && Some(scope) != inst.scope();
                writer.machine.fence(writer.code, if is_wider { order } else { half }, scope);
            }
        };
        match inst.scope() {
            None | Some(Scope::Invocation) => {
                scope.into_iter().for_each(|scope| self.machine.fence(self.code, order, scope));
            }
            Some(group @ (Scope::Subgroup | Scope::Workgroup)) => {
                fence(self, Order::Release);
                match (group, self.lanes(inst)) {
                    (Scope::Subgroup, lanes) => self.machine.subgroup_barrier(self.code, lanes),
                    _ => self.machine.workgroup_barrier(self.code),
                }
                fence(self, Order::Acquire);
            }
            Some(wider) => return unsupported(format_args!("a barrier for the scope `{wider}`")),
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, inst: InstRef<'_>) -> Result<Val> {
        let (base, offset) = (inst.operands()[0], inst.operands()[1]);
        let (pointer, operands) = (self.address(base, offset)?, self.operands(inst)?);
        let (value, failure) =
            (operands[operands.len() - 1], inst.failure_semantics().unwrap_or_default());
        let mut semantics = inst.semantics().unwrap_or_default() | failure;
        let action = match (inst.op(), inst.atomic()) {
            (_, Some(op)) => Action::Modify(op, value),
            (Op::AtomicLoadAt, _) => {
                semantics.remove(Semantics::RELEASE);
                Action::Load
            }
            (Op::AtomicStoreAt, _) => {
                semantics.remove(Semantics::ACQUIRE);
                Action::Store(value)
            }
            _ => {
                let failure = Order::of(failure - Semantics::RELEASE);
                Action::CompareExchange { expected: operands[2], value, failure }
            }
        };
        let ty = if inst.results().is_empty() { value.ty } else { self.result_ty(inst)? };
        let space = self.module.type_of(base).space();
        if ty != Ty::of(ty.scalar()) && !inst.atomic().is_some_and(AtomicOp::is_float) {
            return unsupported("an atomic that moves a whole vector");
        }
        // OpenCL 1.2's atomics work across the device, yet translators give them a workgroup's scope.
        let scope = match inst.memory_scope() {
            Some(Scope::Workgroup)
                if self.module.environment().is_kernel() && space != Some(Space::Workgroup) =>
            {
                None
            }
            scope => scope,
        };
        let is_volatile = semantics.contains(Semantics::VOLATILE)
            || inst.access().is_some_and(|access| access.contains(Access::VOLATILE));
        self.may_wait();
        let (order, scope) = (Order::of(semantics), scope.unwrap_or(Scope::Device));
        Ok(self
            .machine
            .atomic(self.code, &Atomic { action, pointer, ty, order, scope, is_volatile }))
    }
}
