//! Atomics and barriers, with their scopes and memory semantics.

use rspirv::grammar::OperandKind;
use spirv::{Capability, MemorySemantics as Mask};
use spv2ir_ir::{AtomicOp, Scope, Semantics};

use super::pointers::Pointer;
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
    /// A 32-bit integer operand. Only a kernel may leave it open until run time.
    fn setting(&mut self, id: Id) -> Result<Option<u32>> {
        let value = self.value(id)?;
        let bits = self.module.as_scalar(value).map(|bits| bits as u32);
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

    fn semantics(&mut self, id: Id) -> Result<Semantics> {
        let mask = self.setting(id)?.unwrap_or(STRONGEST.bits());
        // Compilers set these two in every full barrier, whatever the capabilities.
        let exempt = Mask::ATOMIC_COUNTER_MEMORY | Mask::UNIFORM_MEMORY;
        self.check_mask(OperandKind::MemorySemantics, mask & !exempt.bits(), Mask::all().bits())?;
        let orders =
            Mask::ACQUIRE | Mask::RELEASE | Mask::ACQUIRE_RELEASE | Mask::SEQUENTIALLY_CONSISTENT;
        if (mask & orders.bits()).count_ones() > 1 {
            self.tolerate(error!(Invalid, "the memory semantics name more than one order"))?;
        }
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

    /// A sequentially consistent order suits every access.
    fn check_order(&mut self, attrs: &[Attr], unsuited: Semantics, rule: &str) -> Result {
        match attrs.get(1) {
            Some(&Attr::Semantics(it)) if it & (unsuited | Semantics::SEQUENTIAL) == unsuited => {
                self.tolerate(error!(Invalid, "{rule}"))
            }
            _ => Ok(()),
        }
    }

    fn atomic_load(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, attrs) = self.atomic_target(operands)?;
        self.check_order(&attrs, Semantics::RELEASE, "a load cannot release")?;
        self.define_atomic(Op::AtomicLoad, pointer, &[], &attrs)
    }

    fn atomic_store(&mut self, operands: &mut Operands<'w>) -> Result {
        let ((pointer, attrs), (value, object)) =
            (self.atomic_target(operands)?, self.typed_value(operands.id()?)?);
        self.check_order(&attrs, Semantics::ACQUIRE, "a store cannot acquire")?;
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

    /// Old compilers wrote GLSL's `barrier()` with the scope Device.
    fn barrier_scope(&mut self, id: Id) -> Result<Scope> {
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
