//! What a module contains, so that a step with nothing to do costs no walk.

use spv2ir_ir::{Module, Op, Scalar, Type};

use crate::rewrite::Lowering;
use crate::set::Set;

/// The ops of a module.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    ops: Set<Op>,
}

impl Census {
    pub fn of(module: &Module) -> Self {
        Self { ops: module.insts().map(|inst| inst.op()).collect() }
    }

    pub fn has(&self, op: Op) -> bool {
        self.ops.contains(op)
    }

    pub fn has_any(&self, is_wanted: impl FnMut(Op) -> bool) -> bool {
        self.ops.iter().any(is_wanted)
    }

    pub fn has_work_for(&self, lowering: &dyn Lowering) -> bool {
        self.has_any(|op| lowering.wants(op))
    }
}

/// Whether the module has, or once had, a value with one of these elements.
pub(super) fn has_values_of(module: &Module, scalars: impl Iterator<Item = Scalar>) -> bool {
    let wanted = scalars.fold(0_u32, |mask, scalar| mask | 1 << scalar as u32);
    let is_wanted = |ty: Type| ty.element().is_some_and(|it| wanted >> it as u32 & 1 != 0);
    wanted != 0 && module.value_types().any(is_wanted)
}
