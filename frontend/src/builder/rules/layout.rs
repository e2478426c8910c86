//! The explicit layout that a buffer's block needs.
//!
//! Offsets and strides are taken as they are declared, aligned or not. Where one is missing the IR
//! uses OpenCL C's, which the application may not expect. That stays a warning in strict mode, as
//! spirv-val accepts it outside Vulkan.

use crate::builder::prelude::*;

#[inline(always)]
pub fn has_explicit_layout(space: Space) -> bool {
    matches!(space, Space::Uniform | Space::Storage | Space::PushConstant | Space::ShaderRecord)
}

impl Builder<'_> {
    /// Checks the type of a variable, which may be an array of buffers.
    #[inline(always)]
    pub fn check_buffer_layout(&mut self, space: Space, ty: TypeId) {
        if has_explicit_layout(space) && self.is_block(self.innermost_element(ty)) {
            self.check_struct_layout(self.innermost_element(ty));
        }
    }

    fn is_block(&self, ty: TypeId) -> bool {
        self.info(ty).memory.is_some_and(|ty| self.module.types.is_block(ty))
    }

    #[inline(never)]
    fn check_struct_layout(&mut self, ty: TypeId) {
        let info = &mut self.types[ty.0 as usize];
        let (id, Kind::Struct(members), Some(memory)) = (info.id, info.kind, info.memory) else {
            return;
        };
        if std::mem::replace(&mut info.is_layout_checked, true) {
            return;
        }
        for (index, place) in members.range().enumerate() {
            let member = &self.module.types.members(memory)[index];
            let has_offset = member.qualifiers.offset.is_some() || members.len == 1;
            if has_offset && member.ty.is_numeric() {
                continue;
            }
            let inner = self.innermost_element(self.type_lists[place]);
            let missing = match has_offset {
                true => self.missing_stride(member.ty).filter(|_| !self.is_block(inner)),
                false => Some("an Offset"),
            };
            if let Some(missing) = missing {
                self.warn(error!(
                    Invalid,
                    "member {index} of %{id} is in a buffer and lacks {missing}, so it gets OpenCL C's layout"
                ));
            }
            self.check_struct_layout(inner);
        }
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
