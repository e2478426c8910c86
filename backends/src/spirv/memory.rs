//! Loads, stores, copies, atomics and barriers.

use spirv::{Capability, MemoryAccess, MemorySemantics, Op as Spv};
use spv2ir_grammar::{numbers, pairs};
use spv2ir_ir::{
    Access, Array, InstRef, MemoryModel, Op, Scalar, Scope, Semantics, Sign, Space, Type, TypeKind,
};
use spv2ir_passes::rewrite::query::align_after;

use super::narrow::resizing;
use super::pointers::Place;
use super::section::Words;
use super::types::Form;
use super::{Error, Id, Writer};

/// The most members that one copy between layouts is spelt out as.
const MAX_COPY_STEPS: u32 = 1 << 16;

/// How an instruction reads or writes one place.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    access: Access,
    align: Option<u32>,
    scope: Option<Scope>,
}

impl Manner {
    pub fn of(inst: InstRef<'_>) -> Self {
        let access = inst.access().unwrap_or_default();
        Self { access, align: inst.align(), scope: inst.memory_scope() }
    }

    fn of_source(inst: InstRef<'_>) -> Self {
        let access = inst.source_access().unwrap_or_default();
        Self { access, align: inst.source_align(), scope: inst.source_scope() }
    }

    /// The same for a part, which has only its own alignment at most.
    fn for_part(self, offset: u64) -> Self {
        Self { align: self.align.map(|align| align_after(align, offset)), ..self }
    }
}

impl Writer<'_> {
    pub(super) fn memory(&mut self, inst: InstRef<'_>) {
        match inst.op() {
            Op::Load => self.load(inst),
            Op::Store => self.store(inst),
            Op::Copy => {
                let (to, from) = (self.accessed(inst), self.source(inst));
                let mut steps = 0;
                self.copy((&to, Manner::of(inst)), (&from, Manner::of_source(inst)), &mut steps);
            }
            Op::CopyBytes => self.copy_bytes(inst),
            Op::LoadIf | Op::StoreIf if self.is_robust(inst) => self.robust_access(inst),
            // The accesses that it guards say it themselves.
            Op::InBuffer => {}
            Op::PtrToInt => self.pointer_to_int(inst),
            Op::PtrEq | Op::PtrDiff => self.compare_pointers(inst),
            Op::ArrayLength => self.array_length(inst),
            Op::AtomicLoad | Op::AtomicStore | Op::Atomic | Op::AtomicCompareExchange => {
                self.atomic(inst);
            }
            Op::Barrier => {
                let execution = self.scope(inst.scope().unwrap_or(Scope::Workgroup));
                let memory = inst.memory_scope().map_or(execution, |scope| self.scope(scope));
                let semantics = self.semantics(inst.semantics());
                self.effect(Spv::ControlBarrier, &[execution, memory, semantics]);
            }
            // It orders nothing, and Vulkan forbids it.
            Op::MemoryBarrier if inst.semantics().unwrap_or_default().is_empty() => {}
            Op::MemoryBarrier => {
                let scope = self.scope(inst.memory_scope().unwrap_or(Scope::Device));
                let semantics = self.semantics(inst.semantics());
                self.effect(Spv::MemoryBarrier, &[scope, semantics]);
            }
            // These are hints, which only kernels can give.
            Op::Prefetch | Op::LifetimeStart | Op::LifetimeEnd => {}
            _ => self.unsupported(inst),
        }
    }

    /// The place that an instruction's first operand points to.
    fn first_place(&mut self, inst: InstRef<'_>) -> Place {
        let place = self.operand_place(inst, 0);
        if let Some(ty) = place.ty.filter(|_| place.is_untyped) {
            self.need_storage(place.space, ty);
        }
        place
    }

    /// The place that an instruction with memory operands accesses. Those cannot say `coherent`.
    pub(super) fn accessed(&mut self, inst: InstRef<'_>) -> Place {
        let place = self.first_place(inst);
        self.qualified(place, inst.access().unwrap_or_default() & Access::COHERENT)
    }

    /// The place that a copy reads.
    fn source(&mut self, inst: InstRef<'_>) -> Place {
        let place = self.operand_place(inst, 1);
        self.qualified(place, inst.source_access().unwrap_or_default() & Access::COHERENT)
    }

    /// The memory operands of one access. None at all means the default.
    pub(super) fn memory_operands(&mut self, place: &Place, manner: Manner) -> Words {
        let Manner { mut access, align, scope } = manner;
        let sharing = Access::NON_PRIVATE | Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE;
        match place.space {
            // No other invocation writes these.
            Space::Function | Space::Private | Space::Input | Space::PushConstant => {
                access -= sharing
            }
            Space::Output | Space::TaskPayload if access.intersects(sharing) => {
                self.refuse(format_args!("`{}` in {} memory", access & sharing, place.space));
            }
            _ => {}
        }
        let mut words =
            Words::from_slice(&[pairs::mask_of(access, pairs::MemoryAccesses::WRITTEN).bits()]);
        // An access through a device address must state its alignment.
        let least =
            place.ty.filter(|_| place.space == Space::Global).map(|ty| self.scalar_align(ty));
        if let Some(align) = align.or(least) {
            words[0] |= MemoryAccess::ALIGNED.bits();
            words.push(align);
        }
        for bit in pairs::names_of(access, pairs::ScopedAccesses::WRITTEN) {
            words[0] |= (bit | MemoryAccess::NON_PRIVATE_POINTER).bits();
            words.push(self.scope(scope.unwrap_or(Scope::QueueFamily)));
        }
        if words[0] == 0 { Words::new() } else { words }
    }

    fn scalar_align(&self, ty: Type) -> u32 {
        let types = &self.module.types;
        types.value_type(ty).and_then(Type::element).map_or(types.align(ty), Scalar::bytes)
    }

    pub(super) fn read(&mut self, place: &Place, ty: Id, manner: Manner) -> Id {
        let mut operands = self.memory_operands(place, manner);
        operands.insert(0, self.address(place));
        let id = self.typed(Spv::Load, ty, &operands);
        if place.space == Space::Resource {
            self.body.descriptors.insert(id, operands[0]);
        }
        id
    }

    fn write(&mut self, place: &Place, value: Id, manner: Manner) {
        let mut operands = self.memory_operands(place, manner);
        operands.insert_from_slice(0, &[self.address(place), value]);
        self.effect(Spv::Store, &operands);
    }

    fn load(&mut self, inst: InstRef<'_>) {
        let place = self.accessed(inst);
        let ty = place.ty.unwrap_or(self.result_type_of(inst));
        self.need_variable_pointers(ty);
        let type_id = self.referring_type(ty, Form::Bare, place.referent);
        let id = self.read(&place, type_id, Manner::of(inst));
        if let Some(referent) = place.referent {
            return self.define_loaded_reference(inst.result(), id, referent);
        }
        self.define_as(inst.result(), id, ty);
        if place.space == Space::Resource {
            self.inherit_non_uniform(inst, &place);
        }
    }

    fn store(&mut self, inst: InstRef<'_>) {
        let (place, value) = (self.accessed(inst), inst.operands()[1]);
        let ty = place.ty.unwrap_or(self.module.type_of(value));
        self.need_variable_pointers(ty);
        let mut value = self.get_as(value, ty);
        if place.referent.is_some() {
            let typed = self.content_type(&place, ty);
            value = self.typed(Spv::Bitcast, typed, &[value]);
        }
        self.write(&place, value, Manner::of(inst));
    }

    /// Copies whole where both sides have one SPIR-V type, and else part by part.
    fn copy(&mut self, to: (&Place, Manner), from: (&Place, Manner), steps: &mut u32) {
        let (types, Some(to_ty), Some(from_ty)) = (&self.module.types, to.0.ty, from.0.ty) else {
            return;
        };
        *steps += 1;
        if *steps > MAX_COPY_STEPS || self.error.is_some() {
            return self.fail(Error::Limit("the size of a copy between layouts"));
        }
        let (to_id, from_id) = (self.content_type(to.0, to_ty), self.content_type(from.0, from_ty));
        let is_only_stored = self.holds_only_stored(to_ty);
        let has_address = to.0.space == Space::Global || from.0.space == Space::Global;
        if !types.is_aggregate(to_ty) || to_id == from_id && !has_address && !is_only_stored {
            if (to_id != from_id || types.is_aggregate(to_ty)) && !is_only_stored {
                self.need_arithmetic(to_ty);
            }
            let mut value = self.read(from.0, from_id, from.1);
            if to_id != from_id && is_only_stored {
                let wide =
                    self.value(resizing(to_ty, Sign::Unsigned), self.working_type(to_ty), &[value]);
                value = self.narrowed(wide, to_ty);
            } else if to_id != from_id {
                value = self.typed(Spv::Bitcast, to_id, &[value]);
            }
            return self.write(to.0, value, to.1);
        }
        // For an element, the offset of the second has the alignment that all have.
        let mut part = |writer: &mut Self, position: u32, index: Id| {
            let side = |(place, manner): (&Place, Manner), ty| {
                let (child, offset) = types.child(ty, position)?;
                let mut place = place.child(index, child);
                if !types.members(ty).is_empty() {
                    place.referent = writer.referent(ty, position, writer.form(place.space));
                }
                Some((place, manner.for_part(offset)))
            };
            if let Some((to, from)) = side(to, to_ty).zip(side(from, from_ty)) {
                writer.copy((&to.0, to.1), (&from.0, from.1), steps);
            }
        };
        match (types.kind(to_ty), types.child_count(to_ty)) {
            (TypeKind::Array(Array { length: Some(length), open_length, .. }), _) => {
                self.counted_loop(length, open_length, |writer, index| part(writer, 1, index));
            }
            (_, Some(count)) => (0..count).for_each(|position| {
                let index = self.uint(position);
                part(self, position, index);
            }),
            (_, None) => drop(self.refuse("a copy of a runtime array")),
        }
    }

    fn copy_bytes(&mut self, inst: InstRef<'_>) {
        self.needs.capability(Capability::UntypedPointersKHR);
        let (to, from) = (self.accessed(inst), self.source(inst));
        let mut operands =
            vec![self.address(&to), self.address(&from), self.get(inst.operands()[2])];
        let masks = [(&to, Manner::of(inst)), (&from, Manner::of_source(inst))]
            .map(|(place, manner)| self.memory_operands(place, manner));
        if masks[0] == masks[1] {
            operands.extend(&masks[0]);
        } else {
            self.needs.version(4, "a copy whose two sides are accessed differently");
            for mask in &masks {
                operands.extend(if mask.is_empty() { &[0][..] } else { mask });
            }
        }
        self.effect(Spv::CopyMemorySized, &operands);
    }

    fn semantics(&mut self, semantics: Option<Semantics>) -> Id {
        let mut semantics = semantics.unwrap_or_default();
        if semantics.contains(Semantics::SEQUENTIAL) {
            semantics |= Semantics::ACQUIRE | Semantics::RELEASE;
        }
        let order = pairs::names_of(semantics, pairs::MEMORY_ORDERS).next();
        let kinds = pairs::mask_of(semantics, pairs::MemoryKinds::WRITTEN);
        self.uint((order.unwrap_or(MemorySemantics::RELAXED) | kinds).bits())
    }

    /// The message goes as a value, after a type that gives its layout.
    pub(super) fn abort(&mut self, inst: InstRef<'_>) {
        let place = self.accessed(inst);
        let Some(ty) = place.ty else {
            self.refuse("an `abort` whose message has no type");
            return;
        };
        self.need_arithmetic(ty);
        let (held, sent) = (self.ty(ty, self.form(place.space)), self.ty(ty, Form::LaidOut));
        let message = self.read(&place, held, Manner::of(inst));
        self.body.code.push_numbered(numbers::op::AbortKHR, &[&[sent, message]]);
        self.leave_block();
    }

    fn atomic(&mut self, inst: InstRef<'_>) {
        // An atomic op is always coherent. Only Vulkan's model has semantics that say `volatile`.
        let mut place = self.first_place(inst);
        let (ty, mut volatile) = (place.ty.unwrap_or(Type::I32), Semantics::empty());
        if inst.access().is_some_and(|access| access.contains(Access::VOLATILE)) {
            match (self.module.memory_model, place.space) {
                (MemoryModel::Vulkan, _) => volatile = Semantics::VOLATILE,
                (_, Space::Texel) => self.qualify_image(inst.operands()[0], Access::VOLATILE),
                _ => place = self.qualified(place, Access::VOLATILE),
            }
        }
        let [success, failure] = [inst.semantics(), inst.failure_semantics()]
            .map(|semantics| Some(semantics.unwrap_or_default() | volatile));
        self.admit_atomic(inst.op(), place.space, ty);
        let op = self.atomic_opcode(inst, ty);
        let scope = inst.memory_scope().unwrap_or(Scope::Device);
        let mut operands = vec![self.address(&place), self.scope(scope), self.semantics(success)];
        if op == Spv::AtomicCompareExchange {
            operands.push(self.semantics(failure));
        }
        if place.space == Space::AtomicCounter && op != Spv::AtomicLoad {
            self.needs.capability(Capability::AtomicStorageOps);
        }
        // SPIR-V puts the new value before the one to compare with.
        operands.extend(inst.operands()[1..].iter().rev().map(|&value| self.get_as(value, ty)));
        let Some(&result) = inst.results().first() else { return self.effect(op, &operands) };
        let id = self.value(op, ty, &operands);
        self.define_as(result, id, ty);
    }

    fn atomic_opcode(&mut self, inst: InstRef<'_>, ty: Type) -> Spv {
        use Capability::*;
        let op = match inst.op() {
            Op::AtomicLoad => Spv::AtomicLoad,
            Op::AtomicStore => Spv::AtomicStore,
            Op::AtomicCompareExchange => Spv::AtomicCompareExchange,
            _ => inst.atomic().and_then(pairs::Atomics::to_spirv).unwrap_or(Spv::AtomicExchange),
        };
        let is_extreme = matches!(op, Spv::AtomicFMinEXT | Spv::AtomicFMaxEXT);
        self.needs.capability(match ty.element() {
            _ if ty.is_vector() => AtomicFloat16VectorNV,
            Some(Scalar::I64) => Int64Atomics,
            Some(Scalar::F16) if op == Spv::AtomicFAddEXT => AtomicFloat16AddEXT,
            Some(Scalar::F32) if op == Spv::AtomicFAddEXT => AtomicFloat32AddEXT,
            Some(Scalar::F64) if op == Spv::AtomicFAddEXT => AtomicFloat64AddEXT,
            Some(Scalar::F16) if is_extreme => AtomicFloat16MinMaxEXT,
            Some(Scalar::F32) if is_extreme => AtomicFloat32MinMaxEXT,
            Some(Scalar::F64) if is_extreme => AtomicFloat64MinMaxEXT,
            _ => Shader,
        });
        op
    }
}
