//! A glance at a module's locals, which saves the walks of splitting and promotion.

use smallvec::SmallVec;
use spv2ir_ir::{InstRef, Module, Op, Value};

use crate::rewrite::query::pointee;

/// Which passes have anything to look at.
pub(super) struct Locals {
    pub may_split: bool,
    pub may_promote: bool,
}

impl Locals {
    pub fn of(module: &Module) -> Self {
        let (mut aggregates, mut may_promote) = (SmallVec::<[Value; 16]>::new(), false);
        for local in module.insts_of(Op::Local).map(InstRef::result) {
            match pointee(module, local).is_some_and(|ty| module.types.is_aggregate(ty)) {
                true => aggregates.push(local),
                false => may_promote = true,
            }
        }
        let may_split = module.has_op(Op::Copy) || !are_all_indexed_dynamically(module, aggregates);
        Self { may_split, may_promote }
    }
}

/// Whether each of these locals has a dynamic index, which keeps it whole.
fn are_all_indexed_dynamically(module: &Module, mut locals: SmallVec<[Value; 16]>) -> bool {
    let mut indices = module.insts_of(Op::Index);
    // Among many, it is likely that one is not.
    while !locals.is_empty()
        && !locals.spilled()
        && let Some(index) = indices.next()
    {
        if let &[base, index] = index.operands()
            && !module.is_constant(index)
        {
            locals.retain(|&mut it| it != base);
        }
    }
    locals.is_empty()
}
