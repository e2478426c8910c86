//! The layout behind a variable pointer to a matrix.
//!
//! SPIR-V puts a matrix's layout on the member that holds it, so a pointer's type does not say it.
//! An access chain knows the member, but a pointer that is stored, passed or returned has only its
//! type. Where all members of one matrix type have the same layout, that type's pointers get it.
//! Otherwise a pointer that would lose its layout is refused.

use hashbrown::HashMap;
use spirv::{Capability, Decoration, StorageClass};
use spv2ir_ir::MatrixLayout;

use crate::builder::prelude::*;
use crate::decode::{HEADER_WORDS, instructions};

/// For each matrix type that some member gives a layout: that layout, unless another differs.
pub type MatrixLayouts = HashMap<Id, Option<MatrixLayout>>;

impl Builder<'_> {
    /// Whether pointers of this class may carry the layout of a matrix in their type.
    #[inline(always)]
    pub fn is_variable_buffer_pointer(&self, class: StorageClass) -> bool {
        class == StorageClass::StorageBuffer
            && self.declared.has(Capability::VariablePointersStorageBuffer)
    }

    /// The memory type that a variable pointer to `ty` points to.
    #[cold]
    pub fn variable_pointee(&mut self, ty: TypeId) -> Result<Option<Type>> {
        let (memory, matrix) = (self.info(ty).memory, self.info(self.innermost_element(ty)));
        let (Some(memory), Kind::Matrix(_)) = (memory, matrix.kind) else { return Ok(memory) };
        let layouts = self.matrix_layouts.get_or_init(|| self.find_matrix_layouts());
        match layouts.get(&matrix.id).copied().flatten() {
            Some(layout) => self.with_matrix_layout(memory, layout).map(Some),
            None => Ok(Some(memory)),
        }
    }

    /// Looks ahead, as a pointer type may come before the structs.
    fn find_matrix_layouts(&self) -> MatrixLayouts {
        let (mut layouts, mut matrix_in) = (MatrixLayouts::new(), HashMap::<Id, Id>::new());
        let declared = self.member_layouts();
        for (_, mut instruction) in instructions(self.words, HEADER_WORDS as u32) {
            match (Spv::from_u32(instruction.opcode.into()), instruction.operands.rest()) {
                (Some(Spv::Function), _) => break,
                (Some(Spv::TypeMatrix), &[id, ..]) => matrix_in.extend([(id, id)]),
                (Some(Spv::TypeArray | Spv::TypeRuntimeArray), &[id, element, ..]) => {
                    matrix_in.extend(matrix_in.get(&element).copied().map(|matrix| (id, matrix)))
                }
                (Some(Spv::TypeStruct), &[id, ref members @ ..]) => {
                    for (ty, member) in members.iter().zip(0..) {
                        if let Some((&matrix, &layout)) =
                            matrix_in.get(ty).zip(declared.get(&(id, member)))
                        {
                            let known = layouts.entry(matrix).or_insert(Some(layout));
                            *known = known.filter(|&known| known == layout);
                        }
                    }
                }
                _ => {}
            }
        }
        layouts
    }

    /// The layout of each member that has a MatrixStride, by its struct and its index.
    fn member_layouts(&self) -> HashMap<(Id, u32), MatrixLayout> {
        let decorated = |decoration| {
            let notes = self.notes.iter();
            let notes = notes.filter(move |note| note.kind == NoteKind::Decoration(decoration));
            notes.filter_map(|note| {
                Some(((note.target, note.member?), { note.operands }.optional()))
            })
        };
        let mut layouts: HashMap<_, _> = decorated(Decoration::MatrixStride)
            .filter_map(|(member, stride)| Some((member, MatrixLayout::new(stride?, false))))
            .collect();
        for (member, _) in decorated(Decoration::RowMajor) {
            layouts.entry(member).and_modify(|layout| layout.row_major = true);
        }
        layouts
    }
}
