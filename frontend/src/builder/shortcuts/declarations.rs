//! Shortcuts for types, constants and the variables of a module.

use spirv::{Capability, Decoration, StorageClass};
use spv2ir_ir::{BuiltIn, Constant, Qualifiers, Sign};

use super::{Fresh, given};
use crate::builder::declare::decorations::NoteKind;
use crate::builder::declare::variables::can_hold_variable;
use crate::builder::dispatch::Section;
use crate::builder::prelude::*;
use crate::builder::state::type_info::{PointerType, TypeInfo, TypeList};

impl Builder<'_> {
    /// For a type that is not an aggregate.
    #[inline(always)]
    fn finish_type(&mut self, id: Id, kind: Kind, memory: Option<Type>) -> Option<()> {
        given(self.is_fresh(id))?;
        self.reach_section(Section::Declarations)?;
        self.note_type(kind, memory);
        let value = memory.map(Type::signless);
        self.ids.dense_mut(id)?.meaning = Meaning::Type(TypeId(self.types.len() as u32), value);
        self.types.push(TypeInfo::new(id, kind, memory, value));
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_void_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id] = operands else { return None };
        self.finish_type(id, Kind::Void, None)
    }

    /// For a function that takes and returns nothing.
    #[inline(always)]
    pub(super) fn quick_function_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, result] = operands else { return None };
        let (result, _) = self.known_type(result)?;
        given(matches!(self.kind(result), Kind::Void))?;
        self.finish_type(id, Kind::Function(result, TypeList { start: 0, len: 0 }), None)
    }

    #[inline(always)]
    pub(super) fn quick_float_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, 32] = operands else { return None };
        self.finish_type(id, Kind::Scalar, Some(Type::F32))
    }

    #[inline(always)]
    pub(super) fn quick_int_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, 32, signedness @ (0 | 1)] = operands else { return None };
        given(!self.is_kernel() && !self.declared.has(Capability::Kernel))?;
        let sign = if signedness == 1 { Sign::Signed } else { Sign::Unsigned };
        self.finish_type(id, Kind::Scalar, Some(Type::I32.with_sign(sign)))
    }

    #[inline(always)]
    pub(super) fn quick_vector_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, component, count @ 2..=4] = operands else { return None };
        let (component, _) = self.known_type(component)?;
        let TypeInfo { kind: Kind::Scalar, memory, .. } = *self.info(component) else {
            return None;
        };
        self.finish_type(id, Kind::Vector(component), Some(memory?.with_count(count)))
    }

    #[inline(always)]
    pub(super) fn quick_pointer_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, class, pointee] = operands else { return None };
        let (class, space) = self.usual_storage_class(class)?;
        given(!self.is_variable_buffer_pointer(class))?;
        let (pointee, _) = self.known_type(pointee)?;
        let info = self.info(pointee);
        let memory = info.memory.filter(|ty| !ty.is_pointer() && !info.is_buffer_block)?;
        let ty = self.module.types.pointer(space, memory).ok()?;
        let pointer = PointerType { class, pointee: Some(pointee), stride: None };
        self.finish_type(id, Kind::Pointer(pointer), Some(ty))
    }

    /// For a 32-bit number, other than a negative integer.
    #[inline(always)]
    pub(super) fn quick_constant(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, bits] = operands else { return None };
        given(self.section == Section::Declarations)?;
        let (result, ty) = self.fresh(ty, id)?;
        given(ty == Type::F32 || ty == Type::I32 && bits >> 31 == 0)?;
        let constant = self.module.scalar_constant(ty, bits.into());
        self.finish_unnamed(result, constant).map(drop)
    }

    #[inline(always)]
    pub(super) fn quick_constant_vector(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, ref ids @ ..] = operands else { return None };
        given(self.section == Section::Declarations)?;
        let (result, ty) = self.fresh(ty, id)?;
        let Kind::Vector(component) = self.kind(result.ty) else { return None };
        let mut bits = [0; 4];
        let bits = bits.get_mut(..ids.len()).filter(|bits| bits.len() == ty.count() as usize)?;
        for (bits, &id) in bits.iter_mut().zip(ids) {
            *bits = self.module.as_scalar(self.operand(id).filter(|it| it.1 == component)?.0)?;
        }
        let constant = self.module.constant(ty, Constant::Bits(bits));
        self.finish_unnamed(result, constant).map(drop)
    }

    /// For a variable that has no initializer, and at most a slot or a built-in.
    #[inline(always)]
    pub(super) fn quick_variable(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id @ (1..), class] = operands else { return None };
        given(self.section == Section::Declarations)?;
        let ((ty, value), entry) = (self.known_type(ty)?, self.ids.dense(id)?);
        let Kind::Pointer(pointer) = self.kind(ty) else { return None };
        given(matches!(entry.meaning, Meaning::Undefined) && class == pointer.class as u32)?;
        given(can_hold_variable(pointer.class) && pointer.class != StorageClass::Function)?;
        let (space, content, name) = (value?.space()?, pointer.pointee?, entry.name);
        let memory = self.info(content).memory.filter(|ty| !ty.is_pointer())?;
        given(self.suits_space(content, space))?;
        let (mut slots, mut count) = (Qualifiers::default(), 0);
        for note in self.notes_from(entry.notes) {
            let (NoteKind::Decoration(decoration), None) = (note.kind, note.member) else {
                return None;
            };
            let literal = { note.operands }.optional()?;
            let is_first = match decoration {
                Decoration::Location => slots.location.replace(literal).is_none(),
                Decoration::Binding => slots.binding.replace(literal).is_none(),
                Decoration::DescriptorSet => slots.set.replace(literal).is_none(),
                Decoration::BuiltIn => {
                    slots.builtin.replace(BuiltIn::from_code(literal)?).is_none()
                }
                _ => false,
            };
            given(is_first)?;
            count += 1;
        }
        // It can only warn, and does so once for a type.
        self.check_buffer_layout(space, content);
        self.note_variable(space);
        let variable = self.module.add_variable(space, Some(memory)).ok()?;
        let variable = self.module.variable_mut(variable);
        let qualifiers = &mut variable.qualifiers;
        (qualifiers.location, qualifiers.builtin) = (slots.location, slots.builtin);
        (qualifiers.set, qualifiers.binding, variable.name) = (slots.set, slots.binding, name);
        let pointer = variable.pointer();
        self.settle_notes(id, count);
        self.finish_unnamed(Fresh { id, ty }, pointer).map(drop)
    }
}
