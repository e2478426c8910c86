//! A pointer as a base and an offset.

use spv2ir_ir::{
    Builder, Constant, Def, Inst, InstBuf, InstRef, Module, Op, Owner, Scalar, Space, StructFlags,
    Type, TypeKind, TypeTraits, Value,
};

use super::Lowering;
use super::saturate::{self, far};
use crate::rewrite::SideTable;
use crate::rewrite::query::{align_after, is_descriptor_array, is_object, pointee, signed_index};

/// The address `base + dynamic + fixed`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub base: Value,
    /// It has the type of the space's offsets, and is the constant 0 until an index is dynamic.
    dynamic: Value,
    /// It wraps, unless the place saturates.
    fixed: u64,
    /// The alignment of `base + dynamic`.
    align: u32,
    /// It lies in a packed struct or a misaligned layout, so its type promises no alignment.
    pub is_packed: bool,
    /// Its offset stops near the greatest, and never wraps back into the buffer.
    saturates: bool,
}

impl Place {
    pub fn offset(self, b: &mut Builder<'_>) -> Value {
        if b.module.as_scalar(self.dynamic) == Some(0) && !self.saturates {
            return b.int(b.module.type_of(self.dynamic), self.fixed as i64);
        }
        match self.saturates && self.fixed != 0 {
            true => b.uadd_sat(self.dynamic, self.fixed.min(far(b.module, self.dynamic)) as i64),
            false => b.iadd(self.dynamic, self.fixed as i64),
        }
    }

    /// The alignment that follows from the base and the steps.
    pub fn align(self) -> u32 {
        align_after(self.align, self.fixed)
    }

    pub fn after(self, bytes: u64) -> Self {
        let add = if self.saturates { u64::saturating_add } else { u64::wrapping_add };
        Self { fixed: add(self.fixed, bytes), ..self }
    }

    /// [`Self::after_strides`] for an offset that saturates. Only an `element` may go back.
    fn after_saturated(self, b: &mut Builder<'_>, op: Op, index: Value, stride: u32) -> Self {
        if let Some(index) = signed_index(b.module, index) {
            return self.after(u64::from(index) * u64::from(stride));
        }
        let align = align_after(self.align, stride.into());
        if op == Op::Index {
            return Self {
                dynamic: saturate::forward(b, self.dynamic, index, stride),
                align,
                ..self
            };
        }
        let start = self.offset(b);
        let dynamic = saturate::either_way(b, start, index, stride);
        Self { dynamic, fixed: 0, align: align_after(align, self.fixed), ..self }
    }

    fn after_strides(self, b: &mut Builder<'_>, index: Value, stride: u32) -> Self {
        let scalar = |value| b.module.type_of(value).element().unwrap_or(Scalar::I64);
        if let Some(bits) = b.module.as_scalar(index) {
            return self
                .after((scalar(index).sign_extend(bits) as u64).wrapping_mul(stride.into()));
        }
        let index = b.sconvert(index, scalar(self.dynamic));
        let bytes = b.imul(index, i64::from(stride));
        let dynamic = b.iadd(self.dynamic, bytes);
        Self { dynamic, align: align_after(self.align, stride.into()), ..self }
    }
}

/// Where each deref that the pass has read points.
#[derive(Default)]
pub(super) struct Places {
    pub derefs: Vec<(Inst, Place)>,
    /// For the result of each, one more than its position.
    numbers: SideTable<Value, u32>,
}

impl Places {
    #[inline]
    pub fn get(&self, pointer: Value) -> Option<Place> {
        Some(self.derefs[self.numbers[pointer].checked_sub(1)? as usize].1)
    }

    fn add(&mut self, module: &Module, deref: Inst, place: Place) {
        if self.derefs.is_empty() {
            self.numbers = SideTable::with_len(module.value_count());
            self.derefs.reserve(module.inst_count() / 4);
        }
        self.derefs.push((deref, place));
        self.numbers[module.inst(deref).result()] = self.derefs.len() as u32;
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn place(&self, b: &mut Builder<'_>, pointer: Value) -> Place {
        self.places.get(pointer).unwrap_or_else(|| self.place_of_base(b, pointer))
    }

    fn place_of_base(&self, b: &mut Builder<'_>, pointer: Value) -> Place {
        let ty = b.module.type_of(pointer);
        let offsets =
            Type::scalar(self.offset_scalar(b.module, ty.space().unwrap_or(Space::Generic)));
        let (dynamic, align) = (b.int(offsets, 0), self.base_align(b.module, pointer));
        let is_shader = !b.module.environment().is_kernel();
        let is_packed = match is_object(b.module, pointer) {
            true => {
                is_shader && !is_bound(ty) && align < b.module.pointee_traits(ty).scalar_align()
            }
            false => self.has_misaligned_layouts,
        };
        let saturates = self.options.is_predicated
            && ty.points_into_buffer()
            && self.is_checked(b.module, pointer);
        let place = Place { base: pointer, dynamic, fixed: 0, align, is_packed, saturates };
        if let (Some(Constant::Address(variable, bytes)), true) =
            (b.module.as_constant(pointer), is_shader)
        {
            return self.place(b, variable).after(i64::from(bytes) as u64);
        }
        let explicit = b.module.producer(pointer).filter(|it| it.op() == Op::PointerAt);
        match explicit.map(|it| (it.operands()[0], it.operands()[1])) {
            Some((base, offset))
                if b.module.type_of(offset) == offsets || b.module.as_scalar(offset) == Some(0) =>
            {
                let align = self.base_align(b.module, base);
                Place { base, align, ..place }.after_strides(b, offset, 1)
            }
            _ if !ty.points_into_buffer() || self.is_start(b.module, pointer) => place,
            _ => {
                let base = b.buffer_start(pointer);
                Place { base, dynamic: b.ptr_diff(pointer, base, 1, offsets), align: 1, ..place }
            }
        }
    }

    pub(super) fn base_align(&self, module: &Module, base: Value) -> u32 {
        let ty = module.type_of(base);
        let natural = module.types.pointee(ty).map_or(1, |pointee| module.types.align(pointee));
        match module.def(base) {
            _ if ty.points_into_buffer() => self.options.buffer_align,
            Def::Variable(variable) => match ty.space() {
                Some(Space::PushConstant | Space::ShaderRecord) => self.options.buffer_align,
                _ => module.variable(variable).qualifiers.align.unwrap_or(natural),
            },
            Def::Result(inst) if module.inst(inst).op() == Op::Local => {
                module.inst(inst).align().unwrap_or(natural)
            }
            // Only the alignment of an address is the program's to promise.
            _ if !module.environment().is_kernel() && !ty.points_into(Space::Global) => 1,
            Def::Param(region) => match module.region(region).owner() {
                Owner::Function(function) => {
                    let (declared, split) =
                        (&module.function(function).params, module.region(region).params());
                    // A split aggregate would put the two lists out of step.
                    let plain = declared.iter().take_while(|it| !module.types.is_aggregate(it.ty));
                    let found = plain.zip(split).find(|&(_, &param)| param == base);
                    found.and_then(|(param, _)| param.qualifiers.align).unwrap_or(1)
                }
                Owner::Construct(_) => 1,
            },
            _ => 1,
        }
    }

    pub(super) fn deref(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<()> {
        let (op, operands, index) = (inst.op(), inst.operands(), inst.index().unwrap_or(0));
        let (types, from, to) = (&b.module.types, b.module.type_of(operands[0]), inst.ty());
        let whole = types.pointee(from).unwrap_or(Type::I32);
        let kind = types.kind(whole);
        let picks_descriptor = is_descriptor_array(types, to)
            || op != Op::Cast && is_descriptor_array(types, from)
            || op == Op::Element && from.points_into_buffer() && types.is_block(whole);
        let is_opaque = op == Op::Index && matches!(kind, TypeKind::CooperativeMatrix(_));
        if picks_descriptor || is_opaque || from.space() != to.space() {
            return None;
        }
        let is_packed = match kind {
            TypeKind::Struct(declared) => declared.flags.contains(StructFlags::PACKED),
            _ => false,
        } || self.has_misaligned_layouts
            && types.traits(whole).contains(TypeTraits::MISALIGNED);
        // A member's offset, or else the stride of elements.
        let bytes = match op {
            Op::Member => types.members(whole).get(index as usize).map_or(0, |it| it.offset()),
            _ => inst.stride().unwrap_or_else(|| types.stride(whole)),
        };
        let mut base = self.place(b, operands[0]);
        base.is_packed |= is_packed && matches!(op, Op::Member | Op::Index);
        let place = match op {
            Op::Member => base.after(bytes.into()),
            Op::Cast => base,
            _ if base.saturates => base.after_saturated(b, op, operands[1], bytes),
            _ => base.after_strides(b, operands[1], bytes),
        };
        self.places.add(b.module, inst.id(), place);
        Some(())
    }

    /// Whether a pointer into a buffer is known to be its start.
    fn is_start(&self, module: &Module, pointer: Value) -> bool {
        names_buffer(module, pointer)
            || is_block(module, pointer)
                && !self.has_inner_blocks.get_or_init(|| has_inner_blocks(module))
    }
}

/// Whether the application gives the memory, and so its alignment.
pub(super) fn is_bound(pointer: Type) -> bool {
    pointer.points_into_buffer()
        || matches!(pointer.space(), Some(Space::PushConstant | Space::ShaderRecord))
}

fn is_block(module: &Module, pointer: Value) -> bool {
    pointee(module, pointer).is_some_and(|ty| module.types.is_block(ty))
}

/// Whether a pointer comes straight from a descriptor.
fn names_buffer(module: &Module, pointer: Value) -> bool {
    let picks = |inst: InstRef<'_>| match inst.op() {
        Op::Descriptor | Op::BufferPointer | Op::BufferStart => true,
        Op::Index => is_descriptor_array(&module.types, module.type_of(inst.operands()[0])),
        _ => false,
    };
    matches!(module.def(pointer), Def::Variable(_)) || module.producer(pointer).is_some_and(picks)
}

/// Whether some pointer to a block may be past the start of its buffer.
fn has_inner_blocks(module: &Module) -> bool {
    module.insts().any(|inst| {
        let is_inside = match (inst.op(), inst.operands()) {
            (Op::Member, _) => true,
            (Op::Cast, &[base]) => !names_buffer(module, base),
            (Op::PointerAt, &[_, offset]) => module.as_scalar(offset) != Some(0),
            _ => false,
        };
        is_inside
            && module.type_of(inst.result()).points_into_buffer()
            && is_block(module, inst.result())
    })
}
