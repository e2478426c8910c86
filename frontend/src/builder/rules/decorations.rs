//! Decorations that repeat or contradict one another.

use smallvec::SmallVec;
use spirv::Decoration;

use crate::builder::declare::decorations::{Note, NoteKind};
use crate::builder::prelude::*;

/// The decorations that exclude one another share a number. Some may repeat freely.
fn family(decoration: Decoration) -> Option<u16> {
    Some(match decoration {
        Decoration::UserSemantic | Decoration::FuncParamAttr => return None,
        Decoration::BufferBlock => Decoration::Block,
        Decoration::ColMajor => Decoration::RowMajor,
        Decoration::Aliased => Decoration::Restrict,
        Decoration::OffsetIdEXT => Decoration::Offset,
        Decoration::AlignmentId => Decoration::Alignment,
        other => other,
    } as u16)
}

impl<'w> Builder<'w> {
    /// Needs each note's member to have been checked.
    pub fn check_repeated_decorations(&mut self, notes: &[Note<'w>]) -> Result {
        let keyed = |(note, place): (&Note<'_>, u32)| {
            let NoteKind::Decoration(decoration) = note.kind else { return None };
            let member = note.member.map_or(u16::MAX, |member| member as u16);
            let slot = u64::from(note.target) << 16 | u64::from(member);
            Some((slot << 16 | u64::from(family(decoration)?), place))
        };
        if notes.len() < 2
            || !super::may_repeat(notes.iter().zip(0..).filter_map(keyed).map(|(key, _)| key))
        {
            return Ok(());
        }
        let mut keys: SmallVec<[(u64, u32); 64]> =
            notes.iter().zip(0..).filter_map(keyed).collect();
        keys.sort_unstable();
        for pair in keys.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.check_repeat(notes[pair[0].1 as usize], notes[pair[1].1 as usize])?;
        }
        Ok(())
    }

    #[cold]
    fn check_repeat(&mut self, mut first: Note<'w>, mut second: Note<'w>) -> Result {
        let (NoteKind::Decoration(earlier), NoteKind::Decoration(later)) =
            (first.kind, second.kind)
        else {
            return Ok(());
        };
        let member = second.member.map(|member| format!("member {member} of ")).unwrap_or_default();
        let target = format!("{member}%{}", second.target);
        self.origin.word = second.at;
        self.charge(second.operands.len())?;
        ensure!(earlier == later, "{target} cannot be both {earlier:?} and {later:?}");
        let is_hint = matches!(later, Decoration::UserTypeGOOGLE);
        ensure!(
            is_hint || first.operands.rest() == second.operands.rest(),
            "{target} has two different {later:?} decorations"
        );
        // A group may repeat what its target already has.
        let is_direct = |note: Note<'_>| {
            let opcode = self.words[note.at as usize] as u16;
            opcode == Spv::Decorate as u16 || opcode == Spv::MemberDecorate as u16
        };
        if is_direct(first) && is_direct(second) {
            self.tolerate(error!(Invalid, "{target} already has the decoration {later:?}"))?;
        }
        Ok(())
    }
}
