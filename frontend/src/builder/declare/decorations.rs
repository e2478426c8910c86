//! Decorations. They come before their targets, so each id keeps a list of notes until it is defined.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::Decoration;
use spv2ir_ir::BuiltIn;

use crate::builder::prelude::*;
use crate::grammar::Enumerant;
use crate::grammar::numbers::decoration::{CooperativeMatrixTransposeEXT, UTFEncodedKHR};

handlers! {
    Decorations {
        Decorate | DecorateString => decorate(false),
        DecorateId => decorate(true),
        MemberDecorate | MemberDecorateString => decorate_member(false),
        MemberDecorateIdEXT => decorate_member(true),
        DecorationGroup => decoration_group(),
        GroupDecorate => apply_group(false),
        GroupMemberDecorate => apply_group(true),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoteKind {
    Decoration(Decoration),
    MemberName(spv2ir_ir::Name),
    /// CooperativeMatrixTransposeEXT, which the `spirv` crate lacks.
    Transpose,
    Mode(spirv::ExecutionMode),
}

/// Something said about an id before its definition.
#[derive(Clone, Copy)]
pub struct Note<'w> {
    pub kind: NoteKind,
    pub member: Option<u32>,
    pub operands: Operands<'w>,
    /// The offset of the instruction that said it.
    pub at: u32,
    pub target: Id,
    earlier: u32,
}

/// What a decoration may be put on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Anything,
    /// Anything but a type.
    NotType,
    Struct,
    Member,
    ArrayOrPointer,
    SpecConstant,
    Variable,
    /// A variable, a parameter or a member.
    Declaration,
    /// As a declaration, or the constant that is the workgroup size.
    BuiltIn,
}

/// None for a decoration that is not translated.
fn target_of(decoration: Decoration) -> Option<Target> {
    use Decoration::*;
    Some(match decoration {
        Block | BufferBlock | CPacked | GLSLShared | GLSLPacked => Target::Struct,
        RowMajor | ColMajor | MatrixStride | OffsetIdEXT => Target::Member,
        ArrayStride | ArrayStrideIdEXT => Target::ArrayOrPointer,
        SpecId => Target::SpecConstant,
        BuiltIn => Target::BuiltIn,
        Binding | DescriptorSet | InputAttachmentIndex | Index | Constant => Target::Variable,
        WeightTextureQCOM | BlockMatchTextureQCOM => Target::Variable,
        NoPerspective | Flat | Patch | Centroid | Sample | Invariant | Restrict | Aliased
        | Volatile | Coherent | NonWritable | NonReadable | XfbBuffer | XfbStride | Component
        | Stream | Location | RestrictPointer | AliasedPointer | PerPrimitiveEXT | PerViewNV
        | PerTaskNV | PerVertexKHR | ExplicitInterpAMD | OverrideCoverageNV | PassthroughNV
        | ViewportRelativeNV => Target::Declaration,
        RelaxedPrecision
        | Uniform
        | UniformId
        | NonUniform
        | NoContraction
        | NoSignedWrap
        | NoUnsignedWrap
        | FPRoundingMode
        | FPFastMathMode
        | SaturatedConversion
        | SaturatedToLargestFloat8NormalConversionEXT
        | FuncParamAttr
        | LinkageAttributes => Target::NotType,
        Offset
        | Alignment
        | AlignmentId
        | MaxByteOffset
        | MaxByteOffsetId
        | CounterBuffer
        | UserSemantic
        | UserTypeGOOGLE
        | HitObjectShaderRecordBufferNV
        | HitObjectShaderRecordBufferEXT => Target::Anything,
        _ => return None,
    })
}

impl<'w> Builder<'w> {
    fn decorate(&mut self, operands: &mut Operands<'w>, takes_ids: bool) -> Result {
        let target = operands.id()?;
        self.decoration(operands, target, None, takes_ids)
    }

    fn decorate_member(&mut self, operands: &mut Operands<'w>, takes_ids: bool) -> Result {
        let (target, member) = (operands.id()?, operands.literal()?);
        self.decoration(operands, target, Some(member), takes_ids)
    }

    fn decoration(
        &mut self,
        operands: &mut Operands<'w>,
        target: Id,
        member: Option<u32>,
        takes_ids: bool,
    ) -> Result {
        let number = operands.literal()?;
        if number == UTFEncodedKHR {
            return self.enumerant(OperandKind::Decoration, number).map(drop);
        }
        if number == CooperativeMatrixTransposeEXT {
            self.enumerant(OperandKind::Decoration, number)?;
            return self.add_note(target, member, NoteKind::Transpose, *operands);
        }
        let translated =
            Decoration::from_u32(number).filter(|&decoration| target_of(decoration).is_some());
        let decoration = translated.ok_or_else(|| self.fail_with_decoration(number))?;
        let enumerant = self.enumerant(OperandKind::Decoration, number)?;
        self.add_note(target, member, NoteKind::Decoration(decoration), *operands)?;
        self.check_parameters(enumerant, operands, takes_ids)
    }

    /// Steps over the parameters of a decoration or an execution mode.
    pub fn check_parameters(
        &mut self,
        enumerant: &Enumerant,
        operands: &mut Operands<'w>,
        takes_ids: bool,
    ) -> Result {
        for parameter in enumerant.parameters {
            if parameter.quantifier != OperandQuantifier::One && operands.is_empty() {
                break;
            }
            let is_id = matches!(parameter.kind, OperandKind::IdRef | OperandKind::IdScope);
            ensure!(
                is_id == takes_ids,
                "{} needs the other form of this instruction, as its operands {} ids",
                enumerant.name,
                if is_id { "are" } else { "are not" }
            );
            match parameter.kind {
                OperandKind::LiteralString => operands.string().map(drop)?,
                OperandKind::FPFastMathMode => self.fast_math(operands.literal()?).map(drop)?,
                OperandKind::BuiltIn => self.check_built_in(operands.literal()?)?,
                kind @ OperandKind::LinkageType => self
                    .enum_value(kind, operands.literal()?, spirv::LinkageType::from_u32)
                    .map(drop)?,
                OperandKind::LiteralInteger | OperandKind::IdRef | OperandKind::IdScope => {
                    operands.literal().map(drop)?
                }
                kind => self.enumerant(kind, operands.literal()?).map(drop)?,
            }
        }
        Ok(())
    }

    fn check_built_in(&mut self, number: u32) -> Result {
        match BuiltIn::from_code(number) {
            // Compilers declare these in every vertex block, and their capability only when they are used.
            Some(BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => Ok(()),
            built_in => self.enum_value(OperandKind::BuiltIn, number, |_| built_in).map(drop),
        }
    }

    fn decoration_group(&mut self, _: &mut Operands<'w>) -> Result {
        self.define_as(Meaning::DecorationGroup)
    }

    fn apply_group(&mut self, operands: &mut Operands<'w>, to_members: bool) -> Result {
        let group = operands.id()?;
        let is_group = |builder: &Self, id: Id| {
            matches!(builder.ids.get(id).meaning, Meaning::DecorationGroup)
        };
        if !is_group(self, group) {
            return Err(self.not_a(group, "a decoration group"));
        }
        while let Some(target) = operands.optional() {
            ensure!(!is_group(self, target), "the target %{target} is itself a group");
            let member = if to_members { Some(operands.literal()?) } else { None };
            self.for_each_note(group, |builder, note| {
                builder.charge(4)?;
                if note.member.is_some()
                    || !matches!(note.kind, NoteKind::Decoration(_) | NoteKind::Transpose)
                {
                    builder.origin.word = note.at;
                    invalid!("its target %{group} is a decoration group");
                }
                builder.add_note(target, member, note.kind, note.operands)
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn add_note(
        &mut self,
        target: Id,
        member: Option<u32>,
        kind: NoteKind,
        operands: Operands<'w>,
    ) -> Result {
        let entry = self.ids.get_mut(target)?;
        let earlier = std::mem::replace(&mut entry.notes, self.notes.len() as u32 + 1);
        self.notes.push(Note { kind, member, operands, at: self.origin.word, target, earlier });
        Ok(())
    }

    /// Forgets an id's notes, this many, when they have all been read, suit their target and do
    /// not repeat. The checks at the end then pass over them.
    #[inline(always)]
    pub fn settle_notes(&mut self, id: Id, count: usize) {
        if let Some(entry) = self.ids.dense_mut(id) {
            entry.notes = 0;
            self.rules.settled_notes += count;
        }
    }

    /// The notes that an entry's link leads to, the latest first.
    #[inline(always)]
    pub fn notes_from(&self, link: u32) -> impl Iterator<Item = &Note<'w>> {
        let follow = |link: u32| self.notes.get(link.wrapping_sub(1) as usize);
        std::iter::successors(follow(link), move |note| follow(note.earlier))
    }

    /// Visits an id's notes, the latest first.
    #[inline]
    pub fn for_each_note(
        &mut self,
        id: Id,
        mut visit: impl FnMut(&mut Self, Note<'w>) -> Result,
    ) -> Result {
        let mut next = self.ids.get(id).notes;
        while let Some(&note) = self.notes.get(next.wrapping_sub(1) as usize) {
            visit(self, note)?;
            next = note.earlier;
        }
        Ok(())
    }

    /// Visits the decorations of an id itself.
    #[inline]
    pub fn for_each_decoration(
        &mut self,
        id: Id,
        mut visit: impl FnMut(&mut Self, Decoration, Operands<'w>) -> Result,
    ) -> Result {
        self.for_each_note(id, |builder, note| match (note.kind, note.member) {
            (NoteKind::Decoration(decoration), None) => visit(builder, decoration, note.operands),
            _ => Ok(()),
        })
    }

    /// Once every id is defined, checks that each name and each note that is not settled is about
    /// one that it suits.
    pub fn check_notes(&mut self) -> Result {
        let is_whole = !self.options.picks_entry_points();
        self.origin.line = None;
        if self.rules.settled_notes == self.notes.len() {
            return self.check_names();
        }
        let mut notes = std::mem::take(&mut self.notes);
        notes.retain(|note| self.ids.get(note.target).notes != 0);
        for &note in &notes {
            self.origin.word = note.at;
            match self.ids.get(note.target).meaning {
                Meaning::Undefined if is_whole => {
                    self.tolerate(error!(Invalid, "its target %{} is never defined", note.target))?
                }
                Meaning::Undefined | Meaning::DecorationGroup => {}
                meaning => self.check_note(note, meaning)?,
            }
        }
        self.check_names()?;
        self.check_repeated_decorations(&notes)
    }

    #[inline(always)]
    fn check_note(&mut self, note: Note<'w>, meaning: Meaning) -> Result {
        let kind = if let Meaning::Type(ty, _) = meaning { Some(self.kind(ty)) } else { None };
        let (target, on_member) = (note.target, note.member.is_some());
        if let Some(member) = note
            .member
            .filter(|&member| !matches!(kind, Some(Kind::Struct(members)) if member < members.len))
        {
            let error = error!(Invalid, "%{target} is not a struct with a member {member}");
            return if matches!(note.kind, NoteKind::MemberName(_)) {
                self.tolerate(error)
            } else {
                Err(error)
            };
        }
        let NoteKind::Decoration(decoration) = note.kind else { return self.check_transpose(note) };
        let (ty, is_constant) = match (meaning, meaning.object()) {
            (Meaning::Parameter(ty), _) => (Some(ty), false),
            (_, Some(object)) => (Some(object.ty), object.is_module_level()),
            (_, None) => (None, false),
        };
        let is_pointer = ty.is_some_and(|ty| matches!(self.kind(ty), Kind::Pointer(_)));
        let suits = match target_of(decoration) {
            Some(Target::Struct) => !on_member && matches!(kind, Some(Kind::Struct(_))),
            Some(Target::Member) => on_member,
            Some(Target::ArrayOrPointer) => {
                !on_member && matches!(kind, Some(Kind::Array(_) | Kind::Pointer(_)))
            }
            Some(Target::SpecConstant) => is_constant && !is_pointer,
            Some(Target::Variable) => is_pointer,
            Some(Target::Declaration) => on_member || is_pointer,
            Some(Target::BuiltIn) => on_member || is_constant,
            Some(Target::NotType) => on_member || kind.is_none(),
            Some(Target::Anything) | None => true,
        };
        if suits {
            Ok(())
        } else {
            self.tolerate(error!(Invalid, "{decoration:?} has no meaning on %{target}"))
        }
    }
}
