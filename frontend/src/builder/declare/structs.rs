//! Struct types, whose members gather their names, layouts and qualifiers from notes.

use smallvec::SmallVec;
use spirv::Decoration;
use spv2ir_ir::{MatrixLayout, Member, Name, Qualifiers, StructFlags};

use crate::builder::prelude::*;
use crate::builder::state::type_info::Holds;
use crate::limits;

handlers! {
    Declarations {
        TypeStruct => type_struct(),
        TypeOpaque => type_opaque(),
    }
}

/// What the notes say of a member, beyond what it holds itself.
#[derive(Clone, Copy, Default)]
struct Extras {
    matrix_stride: Option<u32>,
    is_row_major: bool,
}

impl<'w> Builder<'w> {
    fn type_struct(&mut self, operands: &mut Operands<'w>) -> Result {
        let (id, list) =
            (self.outcome.id, self.type_list(operands.rest(), limits::MEMBERS, "members")?);
        let mut members = SmallVec::<[Member; 8]>::new();
        members.reserve_exact(list.len as usize);
        let mut extras = SmallVec::<[Extras; 32]>::from_elem(Extras::default(), list.len as usize);
        let mut holds = Holds::default();
        for &ty in &self.type_lists[list.range()] {
            holds |= self.info(ty).holds;
            members.push(Member::new(Name::EMPTY, self.memory_type(ty)?, Qualifiers::default()));
        }
        if holds.empty_array && self.is_kernel() {
            // The element that stands in would move the members after it.
            return Err(error!(
                Unsupported,
                "Unhandled member of a kernel's struct: an array of length 0"
            ));
        }
        let (members, extras) = (&mut members[..], &mut extras[..]);
        let (mut flags, mut is_buffer_block) = (StructFlags::empty(), false);
        self.for_each_note(id, |builder, note| {
            match (note.member.map(|member| member as usize), note.kind) {
                (Some(place), _) if place < members.len() => {
                    builder.read_member_note(note, &mut members[place], &mut extras[place])?
                }
                (None, NoteKind::Decoration(Decoration::Block)) => flags |= StructFlags::BLOCK,
                (None, NoteKind::Decoration(Decoration::BufferBlock)) => {
                    (flags, is_buffer_block) = (flags | StructFlags::BLOCK, true)
                }
                (None, NoteKind::Decoration(Decoration::CPacked)) => flags |= StructFlags::PACKED,
                _ => {}
            }
            Ok(())
        })?;
        for (member, extras) in members.iter_mut().zip(extras) {
            if let Some(stride) = extras.matrix_stride {
                member.ty = self.with_matrix_layout(
                    member.ty,
                    MatrixLayout::new(stride, extras.is_row_major),
                )?;
            }
        }
        self.check_built_in_members(members)?;
        let ty = self.module.types.add_struct(self.name_of(id), flags, members)?;
        self.define_type(Kind::Struct(list), Some(ty))?;
        self.mark_aggregate(is_buffer_block, holds);
        Ok(())
    }

    #[inline(always)]
    fn read_member_note(
        &mut self,
        mut note: Note<'w>,
        member: &mut Member,
        extras: &mut Extras,
    ) -> Result {
        use Decoration::{ColMajor, MatrixStride, Offset, RowMajor};
        match note.kind {
            NoteKind::MemberName(name) => member.name = name,
            NoteKind::Decoration(Offset) => {
                member.qualifiers.offset = Some(note.operands.literal()?)
            }
            NoteKind::Decoration(MatrixStride) => {
                extras.matrix_stride = Some(note.operands.literal()?)
            }
            NoteKind::Decoration(RowMajor) => extras.is_row_major = true,
            NoteKind::Decoration(other) if other != ColMajor => {
                self.qualify(&mut member.qualifiers, other, note.operands)?
            }
            _ => {}
        }
        Ok(())
    }

    /// A member's layout belongs to the matrices in it, however deep in arrays.
    pub fn with_matrix_layout(&mut self, ty: Type, layout: MatrixLayout) -> Result<Type> {
        self.charge(1)?;
        let definition = match self.module.types.kind(ty) {
            TypeKind::Matrix(mut matrix) => {
                matrix.layout = Some(layout);
                TypeKind::Matrix(matrix)
            }
            TypeKind::Array(mut array) => {
                array.element = self.with_matrix_layout(array.element, layout)?;
                TypeKind::Array(array)
            }
            _ => return Ok(ty),
        };
        Ok(self.module.types.intern(definition)?)
    }

    fn type_opaque(&mut self, operands: &mut Operands<'w>) -> Result {
        let name = self.add_text(operands.string()?);
        let ty = self.module.types.add_struct(name, StructFlags::empty(), &mut [])?;
        self.define_type(Kind::Struct(TypeList { start: 0, len: 0 }), Some(ty))
    }
}
