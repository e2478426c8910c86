//! A pointer as a base and an offset.

use spv2ir_ir::{
    Attr, Def, Inst, Module, Op, Owner, Sign, Space, StructFlags, Type, TypeKind, Types, Value,
};

use super::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::rewrite::{Lowered, Old, replaced_by};
use crate::lower::term::Term;
use crate::support::{align_after, innermost_element, is_block};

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
    pub fn offset<'e>(self, emitter: &'e Emitter<'e>) -> Term<'e> {
        emitter.term(self.dynamic) + self.fixed as i64
    }

    /// The alignment that follows from the base and the steps.
    pub fn align(self) -> u32 {
        align_after(self.align, self.fixed)
    }

    pub fn after(self, bytes: u64) -> Self {
        Self { fixed: self.fixed.wrapping_add(bytes), ..self }
    }

    fn after_strides(self, index: Term<'_>, stride: u32) -> Self {
        if let Some(bits) = index.as_scalar() {
            return self
                .after((index.scalar().sign_extend(bits) as u64).wrapping_mul(stride.into()));
        }
        let so_far = index.emitter.term(self.dynamic);
        let dynamic = so_far + index.resize(Sign::Signed, so_far.scalar()) * i64::from(stride);
        Self { dynamic: dynamic.value, align: align_after(self.align, stride.into()), ..self }
    }
}

pub(in crate::lower) fn is_buffer(pointer: Type) -> bool {
    matches!(pointer.space(), Some(Space::Uniform | Space::Storage))
}

/// Whether a pointer points to an array of buffers, whose elements are not side by side in memory.
pub(in crate::lower) fn is_descriptor_array(types: &Types, pointer: Type) -> bool {
    let array = types.pointee(pointer).filter(|&ty| matches!(types.kind(ty), TypeKind::Array(_)));
    is_buffer(pointer) && array.is_some_and(|ty| is_block(types, innermost_element(types, ty)))
}

impl Lowering<'_> {
    pub(super) fn place<'e>(&self, pointer: Term<'e>) -> Place {
        if let Some(&place) = self.places.get(&pointer.value) {
            return place;
        }
        let e = pointer.emitter;
        let space = pointer.ty().space().unwrap_or(Space::Generic);
        let offsets = Type::scalar(self.offset_scalar(&e.module(), space));
        let (base, dynamic) = (pointer.value, e.splat(offsets, 0).value);
        let align = self.base_align(&e.module(), base);
        let place = Place { base, dynamic, fixed: 0, align, is_packed: false };
        let explicit = e
            .module()
            .producer(base)
            .filter(|it| it.op() == Op::PointerAt)
            .map(|it| (it.operands()[0], it.operands()[1]));
        match explicit {
            Some((base, offset))
                if e.term(offset).ty() == offsets || e.term(offset).as_scalar() == Some(0) =>
            {
                let align = self.base_align(&e.module(), base);
                Place { base, align, ..place }.after_strides(e.term(offset), 1)
            }
            _ if !is_buffer(pointer.ty()) || is_start(&e.module(), base) => place,
            _ => {
                let start = pointer.apply(Op::BufferStart).value;
                let offset = e.value(Op::PtrDiff, &[base, start], &[Attr::Stride(1)], offsets);
                Place { base: start, dynamic: offset.value, align: 1, ..place }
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

    pub(super) fn deref(&mut self, module: &mut Module, inst: Inst) -> Lowered {
        let (old, view) = (Old::of(module, inst), module.inst(inst));
        let (index, stride) = (view.index().unwrap_or(0), view.stride());
        let (types, from, to) = (&module.types, module.type_of(old.operands[0]), old.results[0]);
        let whole = types.pointee(from).unwrap_or(Type::I32);
        let picks_descriptor = is_descriptor_array(types, to)
            || old.op != Op::Cast && is_descriptor_array(types, from)
            || old.op == Op::Element && is_buffer(from) && is_block(types, whole);
        let is_opaque =
            old.op == Op::Index && matches!(types.kind(whole), TypeKind::CooperativeMatrix(_));
        if picks_descriptor || is_opaque || from.space() != to.space() {
            return Ok(None);
        }
        let is_packed = match types.kind(whole) {
            TypeKind::Struct(declared) => declared.flags.contains(StructFlags::PACKED),
            _ => false,
        };
        let member = types.members(whole).get(index as usize).map_or(0, |member| member.offset());
        let stride = stride.unwrap_or(types.stride(whole));
        let e = Emitter::replacing(module, inst);
        let base = self.place(e.term(old.operands[0]));
        let place = match old.op {
            Op::Member => {
                Place { is_packed: base.is_packed || is_packed, ..base }.after(member.into())
            }
            Op::Cast => base,
            _ => base.after_strides(e.term(old.operands[1]), stride),
        };
        let pointer = e.value(Op::PointerAt, &[place.base, place.offset(&e).value], &[], to).value;
        self.places.insert(pointer, place);
        replaced_by(pointer)
    }
}

/// Whether a pointer into a buffer is known to be its start.
fn is_start(module: &Module, pointer: Value) -> bool {
    let made_by = module.producer(pointer).map(|inst| inst.op());
    matches!(module.def(pointer), Def::Variable(_))
        || matches!(made_by, Some(Op::Descriptor | Op::BufferPointer | Op::BufferStart))
        || module
            .types
            .pointee(module.type_of(pointer))
            .is_some_and(|it| is_block(&module.types, it))
}
