//! Accesses that test their own bounds, which are written through robust raw access chains.

use spirv::{Decoration, Op as Spv, RawAccessChainOperands as Robustness};
use spv2ir_ir::{Access, InstRef, Op, Scalar, Value};
use spv2ir_passes::rewrite::query::{accessed_type, predicate};

use super::Writer;
use super::memory::Manner;

impl Writer<'_> {
    /// Whether the condition of a `load_if` or a `store_if` is that the access lies in its buffer.
    pub(super) fn is_robust(&self, inst: InstRef<'_>) -> bool {
        let resolved = |values: &[Value]| [0, 1].map(|at| self.values.resolve(values[at]));
        let ty = accessed_type(self.module, inst);
        let test = predicate(inst).and_then(|it| self.module.producer(self.values.resolve(it)));
        test.is_some_and(|test| {
            test.op() == Op::InBuffer
                && resolved(test.operands()) == resolved(inst.operands())
                && test.stride() == Some(ty.element().map_or(0, Scalar::bytes) * ty.count())
        })
    }

    pub(super) fn robust_access(&mut self, inst: InstRef<'_>) {
        let (place, ty) = (self.operand_place(inst, 0), accessed_type(self.module, inst));
        if place.is_untyped {
            self.refuse("a robust access to memory that has untyped pointers");
        }
        self.need_storage(place.space, ty);
        let (base, offset) = (self.address(&place), self.get_loose(inst.operands()[1]));
        let (zero, pointee) = (self.uint(0), self.bare(ty));
        let class = self.storage_class(place.space);
        let pointer = self.declare_type(Spv::TypePointer, &[class, pointee]);
        // A vector comes from a chain that was robust per element, and so is never partly inside.
        let robustness = Robustness::ROBUSTNESS_PER_COMPONENT_NV.bits();
        let chain =
            self.typed(Spv::RawAccessChainNV, pointer, &[base, zero, zero, offset, robustness]);
        self.inherit_non_uniform(inst, &place);
        if inst.access().is_some_and(|it| it.contains(Access::COHERENT)) {
            self.decorate(chain, Decoration::Coherent, &[]);
        }
        let mut operands = self.memory_operands(&place, Manner::of(inst));
        operands.insert(0, chain);
        if inst.op() == Op::LoadIf {
            return self.with_operands(inst, Spv::Load, &operands);
        }
        operands.insert(1, self.get(inst.operands()[2]));
        self.effect(Spv::Store, &operands);
    }
}
