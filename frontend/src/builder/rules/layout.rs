//! The explicit layout that a buffer's block needs.
//!
//! Offsets and strides are taken as they are declared, aligned or not. Where one is missing the IR
//! uses OpenCL C's, which the application may not expect. That stays a warning in strict mode, as
//! spirv-val accepts it outside Vulkan.

use spv2ir_ir::StructFlags;

use crate::builder::prelude::*;

impl Builder<'_> {
    /// Checks the type of a variable, which may be an array of buffers.
    pub(in crate::builder) fn check_buffer_layout(&mut self, space: Space, ty: TypeId) -> Result {
        let is_buffer = matches!(
            space,
            Space::Uniform | Space::Storage | Space::PushConstant | Space::ShaderRecord
        );
        let block = self.innermost_element(ty);
        if is_buffer && self.is_block(block) { self.check_struct_layout(block) } else { Ok(()) }
    }

    fn innermost_element(&self, mut ty: TypeId) -> TypeId {
        while let Kind::Array(element) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    fn is_block(&self, ty: TypeId) -> bool {
        let kind = self.info(ty).memory.map(|ty| self.module.types.kind(ty));
        matches!(kind, Some(TypeKind::Struct(it)) if it.flags.contains(StructFlags::BLOCK))
    }

    fn check_struct_layout(&mut self, ty: TypeId) -> Result {
        let Kind::Struct(members) = self.kind(ty) else { return Ok(()) };
        if std::mem::replace(&mut self.types[ty.0 as usize].is_layout_checked, true) {
            return Ok(());
        }
        let memory = self.memory_type(ty)?;
        for index in 0..members.len {
            let (member, inner) = (
                &self.module.types.members(memory)[index as usize],
                self.innermost_element(self.child_type(ty, index)?),
            );
            let missing = match member.qualifiers.offset {
                None if members.len > 1 => Some("an Offset"),
                _ => self.missing_stride(member.ty).filter(|_| !self.is_block(inner)),
            };
            if let Some(missing) = missing {
                let id = self.info(ty).id;
                self.warn(error!(
                    Invalid,
                    "member {index} of %{id} is in a buffer and lacks {missing}, so it gets OpenCL C's layout"
                ));
            }
            self.check_struct_layout(inner)?;
        }
        Ok(())
    }

    fn missing_stride(&self, mut ty: Type) -> Option<&'static str> {
        loop {
            match self.module.types.kind(ty) {
                TypeKind::Array(array) if array.stride.is_none() => return Some("an ArrayStride"),
                TypeKind::Array(array) => ty = array.element,
                TypeKind::Matrix(matrix) if matrix.layout.is_none() => {
                    return Some("a MatrixStride");
                }
                _ => return None,
            }
        }
    }
}
