//! The distance that pointer arithmetic steps by.
//!
//! A pointer's ArrayStride counts only in memory with an explicit layout, which a shader's
//! workgroup memory has only when it is declared in blocks. Otherwise a pointer steps from one
//! element of its array to the next, whatever its decoration says.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{Module, StructFlags};

use crate::builder::prelude::*;

#[derive(Default)]
pub struct WorkgroupLayout {
    is_explicit: bool,
    /// The strides of the arrays in workgroup memory, by element.
    strides: HashMap<Type, Vec<u32>>,
}

impl WorkgroupLayout {
    fn of(module: &Module) -> Self {
        let shared = module.variables().filter(|(_, def)| def.space() == Space::Workgroup);
        let mut pending: Vec<Type> = shared.filter_map(|(_, def)| def.ty()).collect();
        let (mut layout, mut seen) = (Self::default(), HashSet::new());
        while let Some(ty) = pending.pop() {
            match module.types.kind(ty) {
                _ if !seen.insert(ty) => {}
                TypeKind::Struct(declared) => {
                    layout.is_explicit |= declared.flags.contains(StructFlags::BLOCK);
                    pending.extend(module.types.members(ty).iter().map(|member| member.ty));
                }
                TypeKind::Array(array) => {
                    layout.strides.entry(array.element).or_default().push(module.types.stride(ty));
                    pending.push(array.element);
                }
                _ => {}
            }
        }
        layout.strides.values_mut().for_each(|strides| strides.sort_unstable());
        layout
    }

    fn stride(&self, element: Type, declared: Option<u32>) -> Option<u32> {
        if self.is_explicit {
            return declared;
        }
        let strides = self.strides.get(&element)?;
        declared.filter(|stride| strides.binary_search(stride).is_ok()).or(strides.first().copied())
    }
}

impl Builder<'_> {
    pub fn pointer_stride(&self, pointer: Value, mut declared: Option<u32>) -> Result<u32> {
        let (module, ty) = (&self.module, self.type_of(pointer));
        let pointee = module.types.pointee(ty);
        // Until the functions start, not all variables are known.
        let is_shared = ty.points_into(Space::Workgroup) && !module.environment().is_kernel();
        if let Some(element) = pointee.filter(|_| is_shared && !self.folding) {
            self.fix_sizes(element);
            let layout = self.workgroup_layout.get_or_init(|| WorkgroupLayout::of(module));
            declared = layout.stride(element, declared);
        }
        declared.map_or_else(|| self.pointee_size(pointer), Ok)
    }
}
