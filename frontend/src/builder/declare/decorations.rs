//! Decorations and their groups, which become notes about their targets.

use rspirv::grammar::OperandKind;

use super::annotations::is_annotation;
use crate::builder::prelude::*;
use crate::builder::rules::decorations::is_translated;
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

impl<'w> Builder<'w> {
    #[inline(always)]
    fn decorate(&mut self, operands: &mut Operands<'w>, takes_ids: bool) -> Result {
        let target = operands.id()?;
        self.decoration(operands, target, None, takes_ids)
    }

    #[inline(always)]
    fn decorate_member(&mut self, operands: &mut Operands<'w>, takes_ids: bool) -> Result {
        let (target, member) = (operands.id()?, operands.literal()?);
        self.decoration(operands, target, Some(member), takes_ids)
    }

    #[inline(always)]
    fn decoration(
        &mut self,
        operands: &mut Operands<'w>,
        target: Id,
        member: Option<u32>,
        takes_ids: bool,
    ) -> Result {
        let number = operands.literal()?;
        let kind = match spirv::Decoration::from_u32(number) {
            Some(decoration) if is_translated(decoration) => {
                self.has_annotations |= is_annotation(decoration);
                NoteKind::Decoration(decoration)
            }
            None if number == CooperativeMatrixTransposeEXT => NoteKind::Transpose,
            None if number == UTFEncodedKHR => {
                return self.enumerant(OperandKind::Decoration, number).map(drop);
            }
            _ => return Err(self.fail_with_decoration(number)),
        };
        let enumerant = self.enumerant(OperandKind::Decoration, number)?;
        self.add_note(target, member, kind, *operands)?;
        self.check_parameters(enumerant, operands, takes_ids)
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
}
