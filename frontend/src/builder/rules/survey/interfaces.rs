//! Questions about variables, and the interfaces that list them.

use smallvec::SmallVec;

use super::prelude::*;

impl<'w> Survey<'w> {
    /// The variables that an entry point lists, each once, in the module's order.
    pub fn listed(&self, entry: &EntryPoint<'w>) -> impl Iterator<Item = &Inst<'w>> {
        let listed = entry.interface.iter().map(|&id| self.def(id)).filter(|it| it.is_variable());
        let mut listed: SmallVec<[_; 16]> = listed.collect();
        listed.sort_unstable_by_key(|it| it.at);
        listed.dedup_by_key(|it| it.at);
        listed.into_iter()
    }

    pub fn inputs_and_outputs(&self, entry: &EntryPoint<'w>) -> impl Iterator<Item = &Inst<'w>> {
        self.listed(entry).filter(|it| it.is_input_or_output())
    }

    /// What a variable holds, unless that is an array: then what its arrays hold.
    #[inline]
    pub fn content(&self, variable: &Inst<'w>) -> &Inst<'w> {
        self.without_arrays(self.data_type(variable))
    }

    /// The decorations of a variable, and then those of the members of its [`Self::content`].
    pub fn decorations_within(&self, variable: &Inst<'w>) -> impl Iterator<Item = &Decorated<'w>> {
        let content = self.content(variable);
        let members =
            if content.op == Spv::TypeStruct { self.decorations(content.id) } else { &[] };
        let members = members.iter().take_while(|_| self.spend(1)).filter(|it| it.member.is_some());
        self.decorations(variable.id).iter().take_while(|_| self.spend(1)).chain(members)
    }

    /// Whether a variable, or a member of its [`Self::content`], has a decoration.
    pub fn has_within(&self, variable: &Inst<'w>, decoration: Decoration) -> bool {
        self.decorations_within(variable).any(|it| it.decoration == decoration)
    }

    #[inline]
    pub fn is_decorated(&self, id: Id, decoration: Decoration) -> bool {
        self.decoration(id, decoration).is_some()
    }

    /// The built-in that an id itself is decorated as.
    pub fn built_in(&self, id: Id) -> Option<spirv::BuiltIn> {
        spirv::BuiltIn::from_u32(self.decoration(id, Decoration::BuiltIn)?.value())
    }

    /// The length of an array type, unless it can be specialized.
    pub fn array_length(&self, ty: &Inst<'w>) -> Option<u64> {
        self.constant(ty.arg(1)).filter(|_| ty.op == Spv::TypeArray)
    }
}

impl Inst<'_> {
    /// What a variable starts with.
    pub fn initializer(&self) -> Option<Id> {
        self.args.get(if self.op == Spv::Variable { 1 } else { 2 }).copied()
    }

    pub fn is_input_or_output(&self) -> bool {
        matches!(self.class(), Some(StorageClass::Input | StorageClass::Output))
    }
}
