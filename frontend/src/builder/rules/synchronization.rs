//! The orders and scopes that atomics and barriers may ask for.

use spirv::MemorySemantics as Mask;
use spv2ir_ir::{Scope, Semantics};

use crate::builder::prelude::*;

/// A sequentially consistent order suits every access, so it does not count.
fn asks_for(attrs: &[Attr], order: Semantics) -> bool {
    attrs.iter().any(|attr| matches!(*attr, Attr::Semantics(it) if it & (order | Semantics::SEQUENTIAL) == order))
}

impl Builder<'_> {
    pub fn check_one_order(&mut self, mask: u32) -> Result {
        let orders =
            Mask::ACQUIRE | Mask::RELEASE | Mask::ACQUIRE_RELEASE | Mask::SEQUENTIALLY_CONSISTENT;
        let count = (mask & orders.bits()).count_ones();
        should!(self, count <= 1, "the memory semantics name more than one order")
    }

    pub fn check_load_order(&mut self, attrs: &[Attr]) -> Result {
        should!(self, !asks_for(attrs, Semantics::RELEASE), "a load cannot release")
    }

    pub fn check_store_order(&mut self, attrs: &[Attr]) -> Result {
        should!(self, !asks_for(attrs, Semantics::ACQUIRE), "a store cannot acquire")
    }

    /// Old compilers wrote GLSL's `barrier()` with the scope Device.
    pub fn barrier_scope(&mut self, id: Id) -> Result<Scope> {
        let scope = self.execution_scope(id)?;
        if scope != Scope::Device || self.is_kernel() {
            return Ok(scope);
        }
        self.tolerate(error!(
            Unsupported,
            "a shader cannot wait for the scope Device, only for its Workgroup"
        ))?;
        Ok(Scope::Workgroup)
    }
}
