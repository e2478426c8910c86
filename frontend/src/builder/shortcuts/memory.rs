//! Shortcuts for local variables, access chains, loads and stores.

use spirv::StorageClass;
use spv2ir_ir::Cursor;

use super::given;
use crate::builder::declare::qualifiers::INHERITED;
use crate::builder::prelude::*;
use crate::builder::state::type_info::PointerType;

/// The most indices of an access chain that takes the shortcut.
const STEPS: usize = 4;

/// One index of an access chain.
#[derive(Clone, Copy)]
struct Step {
    index: Value,
    /// The index as a number, when it picks a member.
    member: Option<u32>,
    result: Type,
}

const ALIGNED: u32 = spirv::MemoryAccess::ALIGNED.bits();

fn alignment(bytes: u32) -> Option<Attr> {
    bytes.is_power_of_two().then_some(Attr::Align(bytes))
}

impl Builder<'_> {
    #[inline(always)]
    fn pointer_operand(&self, id: Id) -> Option<(Value, PointerType)> {
        let (value, ty) = self.operand(id)?;
        let Kind::Pointer(pointer) = self.kind(ty) else { return None };
        Some((value, pointer))
    }

    /// Only for the run of variables that a function starts with.
    #[inline(always)]
    pub(super) fn quick_local(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, class] = operands else { return None };
        let (result, ty) = self.fresh(ty, id)?;
        let Kind::Pointer(pointer) = self.kind(result.ty) else { return None };
        given(pointer.class == StorageClass::Function && class == pointer.class as u32)?;
        let content = self.info(pointer.pointee?).memory?;
        given(self.module.types.pointee(ty) == Some(content) && !self.has_runtime_length(content))?;
        given(self.origin.word == self.rules.variables_end)?;
        let results = [ty];
        let new = NewInst::new(Op::Local, &[], &results);
        let (inst, value) = self.module.insert_inlined(self.body.locals?, new, self.origin);
        self.body.locals = Some(Cursor::After(inst));
        self.rules.variables_end += 1 + operands.len() as u32;
        self.finish(result, value)
    }

    #[inline(always)]
    pub(super) fn quick_load(&mut self, operands: &[u32]) -> Option<()> {
        match *operands {
            [ty, id, pointer] => self.load_with(ty, id, pointer, &[]),
            _ => self.aligned_load(operands),
        }
    }

    #[inline(never)]
    fn aligned_load(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, pointer, ALIGNED, bytes] = operands else { return None };
        self.load_with(ty, id, pointer, &[alignment(bytes)?])
    }

    #[inline(always)]
    fn load_with(&mut self, ty: Id, id: Id, pointer: Id, attrs: &[Attr]) -> Option<()> {
        let ((result, ty), (from, pointer)) = (self.fresh(ty, id)?, self.pointer_operand(pointer)?);
        given(pointer.pointee == Some(result.ty) && self.type_of(from).points_to_plain(ty))?;
        let value = self.append_plain(Op::Load, &[from], attrs, ty);
        self.finish(result, value)
    }

    #[inline(always)]
    pub(super) fn quick_store(&mut self, operands: &[u32]) -> Option<()> {
        match *operands {
            [pointer, object] => self.store_with(pointer, object, &[]),
            _ => self.aligned_store(operands),
        }
    }

    #[inline(never)]
    fn aligned_store(&mut self, operands: &[u32]) -> Option<()> {
        let &[pointer, object, ALIGNED, bytes] = operands else { return None };
        self.store_with(pointer, object, &[alignment(bytes)?])
    }

    #[inline(always)]
    fn store_with(&mut self, pointer: Id, object: Id, attrs: &[Attr]) -> Option<()> {
        let ((to, pointer), (value, ty)) = (self.pointer_operand(pointer)?, self.operand(object)?);
        let target = self.type_of(to);
        given(pointer.pointee == Some(ty) && target.points_to_plain(self.type_of(value)))?;
        given(!target.space()?.is_read_only() && self.module.has_room())?;
        self.append_effect(Op::Store, &[to, value], attrs);
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_access_chain(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, base, ref indices @ ..] = operands else { return None };
        let ((result, _), (mut value, base)) = (self.fresh(ty, id)?, self.pointer_operand(base)?);
        let Kind::Pointer(declared) = self.kind(result.ty) else { return None };
        let base_type = self.type_of(value);
        let mut steps = [Step { index: value, member: None, result: base_type }; STEPS];
        let steps = steps.get_mut(..indices.len()).filter(|steps| !steps.is_empty())?;
        let (space, mut ty) = (base_type.space()?, base.pointee?);
        let mut memory = self.module.types.pointee(base_type)?;
        for (step, &id) in steps.iter_mut().zip(indices) {
            step.index = self.operand(id)?.0;
            given(self.type_of(step.index).is_int() && self.type_of(step.index).is_scalar())?;
            match self.kind(ty) {
                Kind::Struct(members) => {
                    let index = usize::try_from(self.module.as_scalar(step.index)?).ok()?;
                    let member = self.module.types.members(memory).get(index)?;
                    given(!member.qualifiers.access.intersects(INHERITED))?;
                    ty = *self.type_lists.get(members.range())?.get(index)?;
                    (memory, step.member) = (member.ty, Some(index as u32));
                }
                Kind::Vector(child) | Kind::Matrix(child) | Kind::Array(child) => {
                    given(!self.is_negative_constant(id) && !self.info(ty).is_empty_array)?;
                    (ty, memory) = (child, self.module.types.element(memory)?);
                }
                _ => return None,
            }
            given(!memory.is_pointer())?;
            step.result = self.module.types.pointer(space, memory).ok()?;
        }
        given(declared.class == base.class && declared.pointee == Some(ty))?;
        for step in steps {
            value = match step.member {
                Some(index) => {
                    self.append_plain(Op::Member, &[value], &[Attr::Index(index)], step.result)
                }
                None => self.append_plain(Op::Index, &[value, step.index], &[], step.result),
            };
        }
        self.finish(result, value)
    }
}
