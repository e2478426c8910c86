//! A pointer as a base and an offset.

use spv2ir_ir::{
    Builder, Def, InstBuf, Module, Op, Owner, Scalar, Space, StructFlags, Type, TypeKind, Value,
};

use super::Lowering;
use crate::rewrite::query::{align_after, is_buffer, is_descriptor_array};

/// The address `base + dynamic + fixed`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub base: Value,
    /// It has the type of the space's offsets, and is the constant 0 until an index is dynamic.
    dynamic: Value,
    /// It wraps.
    fixed: u64,
    /// The alignment of `base + dynamic`.
    align: u32,
    /// It lies in a packed struct, so its type promises no alignment.
    pub is_packed: bool,
}

impl Place {
    pub fn offset(self, b: &mut Builder<'_>) -> Value {
        b.iadd(self.dynamic, self.fixed as i64)
    }

    /// The alignment that follows from the base and the steps.
    pub fn align(self) -> u32 {
        align_after(self.align, self.fixed)
    }

    pub fn after(self, bytes: u64) -> Self {
        Self { fixed: self.fixed.wrapping_add(bytes), ..self }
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

impl Lowering<'_> {
    pub(super) fn place(&self, b: &mut Builder<'_>, pointer: Value) -> Place {
        if let Some(&place) = self.places.get(&pointer) {
            return place;
        }
        let ty = b.module.type_of(pointer);
        let offsets =
            Type::scalar(self.offset_scalar(b.module, ty.space().unwrap_or(Space::Generic)));
        let (dynamic, align) = (b.int(offsets, 0), self.base_align(b.module, pointer));
        let place = Place { base: pointer, dynamic, fixed: 0, align, is_packed: false };
        let explicit = b.module.producer(pointer).filter(|it| it.op() == Op::PointerAt);
        match explicit.map(|it| (it.operands()[0], it.operands()[1])) {
            Some((base, offset))
                if b.module.type_of(offset) == offsets || b.module.as_scalar(offset) == Some(0) =>
            {
                let align = self.base_align(b.module, base);
                Place { base, align, ..place }.after_strides(b, offset, 1)
            }
            _ if !is_buffer(ty) || is_start(b.module, pointer) => place,
            _ => {
                let base = b.buffer_start(pointer);
                Place { base, dynamic: b.ptr_diff(pointer, base, 1, offsets), align: 1, ..place }
            }
        }
    }

    fn base_align(&self, module: &Module, base: Value) -> u32 {
        let ty = module.type_of(base);
        let natural = module.types.pointee(ty).map_or(1, |pointee| module.types.align(pointee));
        match module.def(base) {
            _ if is_buffer(ty) => self.options.buffer_align,
            Def::Variable(variable) => match ty.space() {
                Some(Space::PushConstant | Space::ShaderRecord) => self.options.buffer_align,
                _ => module.variable(variable).qualifiers.align.unwrap_or(natural),
            },
            Def::Result(inst) if module.inst(inst).op() == Op::Local => {
                module.inst(inst).align().unwrap_or(natural)
            }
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

    pub(super) fn deref(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
        let (op, operands, index) = (inst.op(), inst.operands(), inst.index().unwrap_or(0));
        let (types, from, to) = (&b.module.types, b.module.type_of(operands[0]), inst.ty());
        let whole = types.pointee(from).unwrap_or(Type::I32);
        let picks_descriptor = is_descriptor_array(types, to)
            || op != Op::Cast && is_descriptor_array(types, from)
            || op == Op::Element && is_buffer(from) && types.is_block(whole);
        let is_opaque =
            op == Op::Index && matches!(types.kind(whole), TypeKind::CooperativeMatrix(_));
        if picks_descriptor || is_opaque || from.space() != to.space() {
            return None;
        }
        let is_packed = match types.kind(whole) {
            TypeKind::Struct(declared) => declared.flags.contains(StructFlags::PACKED),
            _ => false,
        };
        let member = types.members(whole).get(index as usize).map_or(0, |member| member.offset());
        let stride = inst.stride().unwrap_or(types.stride(whole));
        let base = self.place(b, operands[0]);
        let place = match op {
            Op::Member => {
                Place { is_packed: base.is_packed || is_packed, ..base }.after(member.into())
            }
            Op::Cast => base,
            _ => base.after_strides(b, operands[1], stride),
        };
        let offset = place.offset(b);
        let pointer = b.pointer_at(place.base, offset, to);
        self.places.insert(pointer, place);
        Some(pointer)
    }
}

/// Whether a pointer into a buffer is known to be its start.
fn is_start(module: &Module, pointer: Value) -> bool {
    let made_by = module.producer(pointer).map(|inst| inst.op());
    matches!(module.def(pointer), Def::Variable(_))
        || matches!(made_by, Some(Op::Descriptor | Op::BufferPointer | Op::BufferStart))
        || module.types.pointee(module.type_of(pointer)).is_some_and(|it| module.types.is_block(it))
}
