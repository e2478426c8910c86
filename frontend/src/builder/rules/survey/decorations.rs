//! Each id's decorations, with those of its groups.

use super::NONE;
use super::prelude::*;

/// A decoration on an id, or on one of its members.
#[derive(Clone, Copy)]
pub struct Decorated<'w> {
    pub target: Id,
    pub member: Option<u32>,
    pub decoration: Decoration,
    /// The operands that follow the decoration.
    pub args: &'w [u32],
    /// The offset of the instruction that puts it on its target.
    pub at: u32,
    pub is_from_group: bool,
}

impl Decorated<'_> {
    /// Its first operand, or 0.
    pub fn value(&self) -> u32 {
        self.args.first().copied().unwrap_or(0)
    }

    #[inline(always)]
    fn rank(&self) -> u64 {
        rank(self.member, self.decoration)
    }
}

/// Orders the decorations of one id: its own first, then by member, then by number.
#[inline(always)]
fn rank(member: Option<u32>, decoration: Decoration) -> u64 {
    member.map_or(0, |member| u64::from(member) + 1) << 31 | decoration as u64
}

impl<'w> Survey<'w> {
    pub(super) fn read_decorations(&mut self) {
        use Spv::*;
        let direct = |inst: &Inst<'w>, member: Option<u32>| {
            let (&number, args) =
                inst.args_from(1 + usize::from(member.is_some())).split_first()?;
            let decoration = Decoration::from_u32(number)?;
            Some(Decorated {
                target: inst.arg(0),
                member,
                decoration,
                args,
                at: inst.at,
                is_from_group: false,
            })
        };
        let count = |op: Spv| self.groups.places_of(op as u16).len();
        let mut found = Vec::with_capacity(count(Decorate) + count(MemberDecorate));
        for inst in self.each(&[Decorate, DecorateId, DecorateString]) {
            found.extend(direct(inst, None));
        }
        for inst in self.each(&[MemberDecorate, MemberDecorateString, MemberDecorateIdEXT]) {
            found.extend(direct(inst, Some(inst.arg(1))));
        }
        self.decorations = found;
        self.sort_decorations();

        let mut copies = Vec::new();
        for inst in self.each(&[GroupDecorate, GroupMemberDecorate]) {
            let group = self.decorations(inst.arg(0));
            let targets = inst.args_from(1).chunks(if inst.op == GroupDecorate { 1 } else { 2 });
            for target in targets.take_while(|_| self.spend(size_of_val(group) / 4)) {
                let (target, member) = (target[0], target.get(1).copied());
                copies.extend(group.iter().map(|&it| Decorated {
                    target,
                    member,
                    at: inst.at,
                    is_from_group: true,
                    ..it
                }));
            }
        }
        if self.each(&[DecorationGroup]).next().is_some() {
            copies.extend(
                self.decorations.iter().filter(|it| self.def(it.target).op != DecorationGroup),
            );
            for old in std::mem::replace(&mut self.decorations, copies) {
                self.ids.get_mut(old.target).decorations = NONE;
            }
            self.sort_decorations();
        }
    }

    fn sort_decorations(&mut self) {
        // Compilers write them in a few sorted runs, which a stable sort only has to merge.
        self.decorations.sort_by_key(|it| (it.target, it.rank(), it.at));
        self.runs = Vec::with_capacity(self.decorations.len());
        let mut start = 0;
        for run in self.decorations.chunk_by(|a, b| a.target == b.target) {
            self.ids.get_mut(run[0].target).decorations = self.runs.len() as u32;
            self.runs.push(start..start + run.len() as u32);
            start += run.len() as u32;
        }
    }

    /// Sorted by target, member and decoration.
    pub fn all_decorations(&self) -> &[Decorated<'w>] {
        &self.decorations
    }

    /// Those of an id itself, and then those of its members.
    #[inline]
    pub fn decorations(&self, id: Id) -> &[Decorated<'w>] {
        let run = self.runs.get(self.ids.get(id).decorations as usize);
        run.map_or(&[], |run| &self.decorations[run.start as usize..run.end as usize])
    }

    #[inline]
    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<&Decorated<'w>> {
        find(self.decorations(id), rank(None, decoration))
    }

    #[inline]
    pub fn member_decoration(
        &self,
        id: Id,
        member: u32,
        decoration: Decoration,
    ) -> Option<&Decorated<'w>> {
        find(self.decorations(id), rank(Some(member), decoration))
    }
}

#[inline]
fn find<'s, 'w>(run: &'s [Decorated<'w>], wanted: u64) -> Option<&'s Decorated<'w>> {
    // An id's own decorations, which most rules ask for, are among the first few.
    let (first, later) = run.split_at(run.len().min(4));
    let found = first.iter().find(|it| it.rank() >= wanted);
    let found = found.or_else(|| later.get(later.partition_point(|it| it.rank() < wanted)));
    found.filter(|it| it.rank() == wanted)
}
