//! Each id's decorations, with those of its groups.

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
        let on_ids = self.each(&[Decorate, DecorateId, DecorateString]);
        let on_members = self.each(&[MemberDecorate, MemberDecorateString, MemberDecorateIdEXT]);
        let on_members = on_members.filter_map(|inst| direct(inst, Some(inst.arg(1))));
        self.decorations = on_ids.filter_map(|inst| direct(inst, None)).chain(on_members).collect();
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
            self.decorations = copies;
            self.sort_decorations();
        }
    }

    fn sort_decorations(&mut self) {
        self.decorations.sort_unstable_by_key(|it| (it.target, it.member, it.decoration, it.at));
        self.decorated.clear();
        self.decorated.reserve(self.decorations.len());
        let mut start = 0;
        for run in self.decorations.chunk_by(|a, b| a.target == b.target) {
            self.decorated.insert(run[0].target, start..start + run.len());
            start += run.len();
        }
    }

    /// Sorted by target, member and decoration.
    pub fn all_decorations(&self) -> &[Decorated<'w>] {
        &self.decorations
    }

    /// Those of an id itself, and then those of its members.
    pub fn decorations(&self, id: Id) -> &[Decorated<'w>] {
        self.decorated.get(&id).map_or(&[], |run| &self.decorations[run.clone()])
    }

    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<&Decorated<'w>> {
        self.find_decoration((id, None, decoration))
    }

    pub fn member_decoration(
        &self,
        id: Id,
        member: u32,
        decoration: Decoration,
    ) -> Option<&Decorated<'w>> {
        self.find_decoration((id, Some(member), decoration))
    }

    fn find_decoration(&self, wanted: (Id, Option<u32>, Decoration)) -> Option<&Decorated<'w>> {
        let key = |it: &Decorated<'w>| (it.target, it.member, it.decoration);
        let own = self.decorations(wanted.0);
        own.get(own.partition_point(|it| key(it) < wanted)).filter(|it| key(it) == wanted)
    }
}
