//! Shortcuts for what comes before the functions.

use spirv::{Capability, Decoration, StorageClass};
use spv2ir_ir::{BuiltIn, Constant, Qualifiers, Sign};

use super::{Fresh, given};
use crate::builder::decorations::NoteKind;
use crate::builder::dispatch::Section;
use crate::builder::prelude::*;
use crate::builder::type_info::{PointerType, TypeInfo};
use crate::builder::variables::can_hold_variable;
use crate::decode::Text;

/// The decorations that any shader may use, with their number of literals.
#[inline(always)]
fn common_decoration(number: u32) -> Option<(Decoration, usize)> {
    use Decoration::*;
    macro_rules! common {
        ($($literals:literal: $($name:ident)*;)*) => {
            $($(if number == $name as u32 {
                return Some(($name, $literals));
            })*)*
        };
    }
    common! {
        0: RelaxedPrecision Block RowMajor ColMajor Flat NonWritable NonReadable NoContraction;
        1: Offset Location Binding DescriptorSet MatrixStride ArrayStride;
    }
    None
}

impl<'w> Builder<'w> {
    #[inline(always)]
    pub(super) fn quick_name(&mut self, operands: &'w [u32]) -> Option<()> {
        let (&target, text) = operands.split_first()?;
        given((Section::MemoryModel..=Section::Names).contains(&self.section) && target != 0)?;
        let (entry, text) = (self.ids.dense_mut(target)?, Text::ascii(text)?);
        entry.name = text.store(&mut self.module);
        self.section = Section::Names;
        self.note_name(operands.len());

        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_member_name(&mut self, operands: &'w [u32]) -> Option<()> {
        let &[target, member, ref text @ ..] = operands else { return None };
        given(self.section == Section::Names && target != 0 && self.ids.dense(target).is_some())?;
        let name = Text::ascii(text)?.store(&mut self.module);
        self.add_note(target, Some(member), NoteKind::MemberName(name), Operands::default()).ok()
    }

    #[inline(always)]
    pub(super) fn quick_decorate(&mut self, operands: &'w [u32]) -> Option<()> {
        let &[target, ref rest @ ..] = operands else { return None };
        self.quick_decoration(target, None, rest)
    }

    #[inline(always)]
    pub(super) fn quick_member_decorate(&mut self, operands: &'w [u32]) -> Option<()> {
        let &[target, member, ref rest @ ..] = operands else { return None };
        self.quick_decoration(target, Some(member), rest)
    }

    #[inline(always)]
    fn quick_decoration(&mut self, target: Id, member: Option<u32>, rest: &'w [u32]) -> Option<()> {
        let (&number, literals) = rest.split_first()?;
        let (decoration, count) = common_decoration(number)?;
        given(count == literals.len() && self.declared.has(Capability::Shader))?;
        given(target != 0 && self.ids.dense(target).is_some())?;
        given((Section::MemoryModel..=Section::Decorations).contains(&self.section))?;
        self.section = Section::Decorations;
        self.add_note(target, member, NoteKind::Decoration(decoration), literals.into()).ok()
    }

    #[inline(always)]
    fn finish_type(&mut self, id: Id, kind: Kind, ty: Type) -> Option<()> {
        self.ids.dense_mut(id)?.meaning =
            Meaning::Type(TypeId(self.types.len() as u32), Some(ty.signless()));
        self.types.push(TypeInfo::new(id, kind, Some(ty), Some(ty.signless())));
        Some(())
    }

    /// For the scalars that need no capability.
    #[inline(always)]
    fn quick_scalar_type(&mut self, id: Id, ty: Type) -> Option<()> {
        given(self.section >= Section::MemoryModel && self.is_fresh(id))?;
        self.section = Section::Declarations;
        self.note_type(Kind::Scalar, Some(ty));
        self.finish_type(id, Kind::Scalar, ty)
    }

    #[inline(always)]
    pub(super) fn quick_float_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, 32] = operands else { return None };
        self.quick_scalar_type(id, Type::F32)
    }

    #[inline(always)]
    pub(super) fn quick_int_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, 32, signedness @ (0 | 1)] = operands else { return None };
        given(!self.is_kernel() && !self.declared.has(Capability::Kernel))?;
        let sign = if signedness == 1 { Sign::Signed } else { Sign::Unsigned };
        self.quick_scalar_type(id, Type::I32.with_sign(sign))
    }

    #[inline(always)]
    pub(super) fn quick_vector_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, component, count @ 2..=4] = operands else { return None };
        given(self.section == Section::Declarations)?;
        let (component, _) = self.known_type(component)?;
        let info = self.info(component);
        given(matches!(info.kind, Kind::Scalar) && self.is_fresh(id))?;
        let (kind, ty) = (Kind::Vector(component), info.memory?.with_count(count));
        self.note_type(kind, Some(ty));
        self.finish_type(id, kind, ty)
    }

    #[inline(always)]
    pub(super) fn quick_pointer_type(&mut self, operands: &[u32]) -> Option<()> {
        let &[id, class, pointee] = operands else { return None };
        given(self.section == Section::Declarations)?;
        let (class, space) = self.usual_storage_class(class)?;
        let (pointee, _) = self.known_type(pointee)?;
        let info = self.info(pointee);
        let memory = info.memory.filter(|ty| !ty.is_pointer() && !info.is_buffer_block)?;
        given(self.is_fresh(id))?;
        let ty = self.module.types.pointer(space, memory).ok()?;
        let pointer = PointerType { class, pointee: Some(pointee), stride: None };
        self.finish_type(id, Kind::Pointer(pointer), ty)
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
        let mut slots = Qualifiers::default();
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
        self.ids.dense_mut(id)?.settle_notes();
        self.finish_unnamed(Fresh { id, ty }, pointer).map(drop)
    }
}
