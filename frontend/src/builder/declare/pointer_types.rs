//! Pointer types, and the address space of each storage class.

use rspirv::grammar::OperandKind;
use spirv::StorageClass;

use crate::builder::prelude::*;

#[inline(always)]
fn space_of(class: StorageClass, is_kernel: bool) -> Option<Space> {
    match class {
        StorageClass::UniformConstant if is_kernel => Some(Space::Constant),
        _ => pairs::Spaces::to_ir(class),
    }
}

impl<'w> Builder<'w> {
    #[inline(always)]
    pub fn storage_class(&mut self, number: u32) -> Result<(StorageClass, Space)> {
        let known = match StorageClass::from_u32(number) {
            Some(class) => space_of(class, self.is_kernel()).map(|space| (class, space)),
            None => None,
        };
        self.enum_value(OperandKind::StorageClass, number, |_| known)
    }

    /// The IR type of a pointer in a class that [`Self::storage_class`] has accepted.
    #[inline(always)]
    pub fn ir_pointer(&mut self, pointer: PointerType) -> Result<Type> {
        let pointee = pointer.pointee.map(|pointee| *self.info(pointee));
        let space = match space_of(pointer.class, self.is_kernel()) {
            Some(Space::Uniform) if pointee.is_some_and(|pointee| pointee.is_buffer_block) => {
                Space::Storage
            }
            Some(space) => space,
            None => {
                return Err(self.fail_with_enum(OperandKind::StorageClass, pointer.class as u32));
            }
        };
        let memory = match pointer.pointee {
            Some(ty) if self.is_variable_buffer_pointer(pointer.class) => {
                self.variable_pointee(ty)?
            }
            _ => pointee.and_then(|pointee| pointee.memory),
        };
        Ok(match memory {
            Some(pointee) => self.module.types.pointer(space, pointee)?,
            None => Type::untyped_pointer(space),
        })
    }

    #[inline(always)]
    pub fn type_pointer(&mut self, operands: &mut Operands<'w>, is_typed: bool) -> Result {
        let (class, _) = self.storage_class(operands.literal()?)?;
        let pointee = if is_typed { Some(self.type_id(operands.id()?)?) } else { None };
        let pointer = PointerType { class, pointee, stride: self.array_stride()? };
        if !is_typed || class == StorageClass::PhysicalStorageBuffer {
            self.note_loose_pointer();
        }
        let ty = Some(self.ir_pointer(pointer)?);
        if let Meaning::Type(announced, _) = self.ids.get(self.outcome.id).meaning
            && let Kind::Forward(announced_class) = self.kind(announced)
        {
            ensure!(
                class == announced_class,
                "OpTypeForwardPointer gave it the storage class {announced_class:?}"
            );
            ensure!(pointee != Some(announced), "it cannot point to itself");
            let info = &mut self.types[announced.0 as usize];
            (info.kind, info.memory, info.value) = (Kind::Pointer(pointer), ty, ty);
            self.ids.get_mut(self.outcome.id)?.meaning = Meaning::Type(announced, ty);
            return Ok(());
        }
        self.define_type(Kind::Pointer(pointer), ty)
    }

    /// What is declared before the pointer itself holds an untyped one, so no IR type is recursive.
    pub fn type_forward_pointer(&mut self, operands: &mut Operands<'w>) -> Result {
        let (id, (class, space)) = (operands.id()?, self.storage_class(operands.literal()?)?);
        if let Meaning::Type(ty, _) = self.ids.get(id).meaning {
            let (Kind::Forward(earlier) | Kind::Pointer(PointerType { class: earlier, .. })) =
                self.kind(ty)
            else {
                return Err(self.not_a(id, "a pointer type"));
            };
            ensure!(class == earlier, "%{id} has the storage class {earlier:?}");
            return Ok(());
        }
        self.outcome.id = id;
        self.note_forward_pointer(id);
        self.define_type(Kind::Forward(class), Some(Type::untyped_pointer(space)))
    }
}
