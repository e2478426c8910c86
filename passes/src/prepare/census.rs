//! What a module contains, so that a step with nothing to do costs no walk.

use spv2ir_ir::{Module, Op, Scalar};

use crate::rewrite::Lowering;
use crate::set::Set;

/// The ops of a module, and the elements of its instructions' operands and results.
#[derive(Clone, Copy, Default)]
pub(super) struct Census {
    ops: Set<Op>,
    scalars: u32,
}

impl Census {
    pub fn of(module: &Module) -> Self {
        let mut census = Self::default();
        for inst in module.insts() {
            census.ops.insert(inst.op());
            for &value in inst.operands().iter().chain(inst.results()) {
                census.scalars |= module.type_of(value).element().map_or(0, |it| 1 << it as u32);
            }
        }
        census
    }

    pub fn has(&self, op: Op) -> bool {
        self.ops.contains(op)
    }

    pub fn has_any(&self, is_wanted: impl FnMut(Op) -> bool) -> bool {
        self.ops.iter().any(is_wanted)
    }

    pub fn has_scalar(&self, scalar: Scalar) -> bool {
        self.scalars >> scalar as u32 & 1 != 0
    }

    pub fn has_work_for(&self, lowering: &dyn Lowering) -> bool {
        self.has_any(|op| lowering.wants(op))
    }
}
