//! Atomics and barriers, with their scopes and memory semantics.

use rspirv::grammar::OperandKind;
use spirv::{Capability, MemorySemantics as Mask};
use spv2ir_ir::{AtomicOp, Semantics};

use crate::builder::prelude::*;

handlers! {
    Functions {
        AtomicLoad => atomic_load(),
        AtomicStore => atomic_store(),
        op in pairs::Atomics::ALL => atomic(op),
        AtomicIIncrement => atomic_by_one(AtomicOp::IAdd),
        AtomicIDecrement => atomic_by_one(AtomicOp::ISub),
        AtomicCompareExchange | AtomicCompareExchangeWeak => compare_exchange(),
        AtomicFlagTestAndSet => flag_test_and_set(),
        AtomicFlagClear => flag_clear(),
        ControlBarrier => control_barrier(),
        MemoryBarrier => memory_barrier(),
        ControlBarrierArriveINTEL => arrive(),
        ControlBarrierWaitINTEL => control_barrier(),
    }
}

/// What a kernel gets for semantics that it works out at run time: all that it could ask for.
const STRONGEST: Mask = Mask::SEQUENTIALLY_CONSISTENT
    .union(Mask::WORKGROUP_MEMORY)
    .union(Mask::CROSS_WORKGROUP_MEMORY)
    .union(Mask::IMAGE_MEMORY);

impl<'w> Builder<'w> {
    fn semantics(&mut self, id: Id) -> Result<Semantics> {
        let mask = self.setting(id)?.unwrap_or(STRONGEST.bits());
        // Compilers set these two in every full barrier, whatever the capabilities.
        let exempt = Mask::ATOMIC_COUNTER_MEMORY | Mask::UNIFORM_MEMORY;
        self.check_mask(OperandKind::MemorySemantics, mask & !exempt.bits(), Mask::all().bits())?;
        self.check_one_order(mask)?;
        Ok(pairs::flags_of(mask, pairs::MEMORY_ORDERS)
            | pairs::flags_of(mask, pairs::MemoryKinds::ALL))
    }

    /// Reads a memory scope and semantics.
    fn ordering(&mut self, operands: &mut Operands<'w>) -> Result<Attrs> {
        let (scope, semantics) =
            (self.memory_scope(operands.id()?)?, self.semantics(operands.id()?)?);
        Ok([Attr::MemoryScope(scope)]
            .into_iter()
            .chain((!semantics.is_empty()).then_some(Attr::Semantics(semantics)))
            .collect())
    }

    /// Reads the operands that every atomic starts with.
    fn atomic_target(&mut self, operands: &mut Operands<'w>) -> Result<(Pointer, Attrs)> {
        let pointer = self.pointer(operands.id()?)?;
        let mut attrs = self.ordering(operands)?;
        attrs.extend((!pointer.access.is_empty()).then_some(Attr::Access(pointer.access)));
        Ok((pointer, attrs))
    }

    fn atomic_pointer(&mut self, pointer: Pointer, ty: TypeId) -> Result<Value> {
        match self.value_type(ty)? {
            Type::I64 => self.require_any(&[Capability::Int64Atomics], &"a 64-bit atomic")?,
            ty if ty.is_vector() => {
                self.require_any(&[Capability::AtomicFloat16VectorNV], &"an atomic on a vector")?
            }
            _ => {}
        }
        self.pointer_to(pointer, ty, "the value")
    }

    fn define_atomic(
        &mut self,
        op: Op,
        pointer: Pointer,
        values: &[Value],
        attrs: &[Attr],
    ) -> Result {
        let mut operands = Values::from_slice(&[self.atomic_pointer(pointer, self.outcome.ty)?]);
        operands.extend_from_slice(values);
        self.define_op(op, &operands, attrs)
    }

    fn atomic_load(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, attrs) = self.atomic_target(operands)?;
        self.check_load_order(&attrs)?;
        self.define_atomic(Op::AtomicLoad, pointer, &[], &attrs)
    }

    fn atomic_store(&mut self, operands: &mut Operands<'w>) -> Result {
        let ((pointer, attrs), (value, object)) =
            (self.atomic_target(operands)?, self.typed_value(operands.id()?)?);
        self.check_store_order(&attrs)?;
        let pointer = self.atomic_pointer(pointer, object.ty)?;
        self.effect(Op::AtomicStore, &[pointer, value], &attrs)
    }

    fn atomic(&mut self, operands: &mut Operands<'w>, op: AtomicOp) -> Result {
        let (pointer, mut attrs) = self.atomic_target(operands)?;
        let (value, object) = self.typed_value(operands.id()?)?;
        self.check_type(object.ty, self.outcome.ty, "the value")?;
        attrs.insert(0, Attr::Atomic(op));
        self.define_atomic(Op::Atomic, pointer, &[value], &attrs)
    }

    fn atomic_by_one(&mut self, operands: &mut Operands<'w>, op: AtomicOp) -> Result {
        let ((pointer, mut attrs), ty) = (self.atomic_target(operands)?, self.result_type()?);
        ensure!(ty.is_int(), "the result type must be an integer scalar");
        let one = self.module.splat(ty, 1);
        attrs.insert(0, Attr::Atomic(op));
        self.define_atomic(Op::Atomic, pointer, &[one], &attrs)
    }

    fn compare_exchange(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, mut attrs) = self.atomic_target(operands)?;
        let on_failure = self.semantics(operands.id()?)?;
        attrs.extend((!on_failure.is_empty()).then_some(Attr::FailureSemantics(on_failure)));
        let [value, expected] = self.values(operands)?;
        self.define_atomic(Op::AtomicCompareExchange, pointer, &[expected, value], &attrs)
    }

    fn flag_pointer(&mut self, pointer: Pointer) -> Result<Value> {
        pointer
            .ty
            .pointee
            .map_or_else(|| self.view_as(pointer.value, Type::I32), |_| Ok(pointer.value))
    }

    fn flag_test_and_set(&mut self, operands: &mut Operands<'w>) -> Result {
        let ((pointer, mut attrs), [clear, set]) =
            (self.atomic_target(operands)?, [0, 1].map(|state| self.int32(state)));
        attrs.insert(0, Attr::Atomic(AtomicOp::Exchange));
        let flag = self.flag_pointer(pointer)?;
        let before = self.produce(Op::Atomic, &[flag, set], &attrs, Type::I32)?;
        self.define_alu(Op::INe, &[before, clear])
    }

    fn flag_clear(&mut self, operands: &mut Operands<'w>) -> Result {
        let ((pointer, attrs), clear) = (self.atomic_target(operands)?, self.int32(0));
        let flag = self.flag_pointer(pointer)?;
        self.effect(Op::AtomicStore, &[flag, clear], &attrs)
    }

    fn control_barrier(&mut self, operands: &mut Operands<'w>) -> Result {
        let (scope, mut attrs) = (self.barrier_scope(operands.id()?)?, self.ordering(operands)?);
        attrs.insert(0, Attr::Scope(scope));
        self.effect(Op::Barrier, &[], &attrs)
    }

    /// The second half of a split barrier does all the waiting, so the first only orders memory.
    fn arrive(&mut self, operands: &mut Operands<'w>) -> Result {
        self.barrier_scope(operands.id()?)?;
        self.memory_barrier(operands)
    }

    fn memory_barrier(&mut self, operands: &mut Operands<'w>) -> Result {
        let attrs = self.ordering(operands)?;
        self.effect(Op::MemoryBarrier, &[], &attrs)
    }
}
