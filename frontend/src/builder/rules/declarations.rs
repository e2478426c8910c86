//! Where declarations stand, how often, and what may use them.

use spirv::Capability;
use spv2ir_ir::Member;

use crate::builder::prelude::*;
use crate::decode::Instruction;

impl Builder<'_> {
    /// Notes the current instruction, if no other may declare the same type.
    #[inline]
    pub(in crate::builder) fn note_type(&mut self, kind: Kind) {
        if !matches!(kind, Kind::Array(_) | Kind::Struct(_) | Kind::Pointer(_) | Kind::Forward(..))
        {
            self.rules.unique_types.push(self.origin.word);
        }
    }

    /// For when all types and constants have been read.
    pub(in crate::builder) fn finish_declarations(&mut self) -> Result {
        self.rules.negative_constants.sort_unstable();
        self.check_unique_types()
    }

    fn check_unique_types(&mut self) -> Result {
        // All of the instruction but its result.
        let key = |&at: &u32| {
            let (at, first) = (at as usize, self.words[at as usize]);
            (first, &self.words[at + 2..at + (first >> 16) as usize])
        };
        let types = &mut self.rules.unique_types;
        let digest = |(first, rest): (u32, &[u32])| {
            rest.iter().fold(u64::from(first), |sum, &word| sum.rotate_left(13) ^ u64::from(word))
        };
        if !super::may_repeat(types.iter().map(key).map(digest)) {
            return Ok(());
        }
        types.sort_unstable_by_key(|at| (key(at), *at));
        let twins = types.windows(2).find(|pair| key(&pair[0]) == key(&pair[1]));
        let Some(&[first, second]) = twins else { return Ok(()) };
        self.origin.word = second;
        self.tolerate(error!(Invalid, "%{} is already this type", self.words[first as usize + 1]))
    }

    pub(in crate::builder) fn check_signedness(&mut self, signedness: u32) -> Result {
        if signedness == 0 || !self.declared.has(Capability::Kernel) {
            return Ok(());
        }
        self.tolerate(error!(Invalid, "with the capability Kernel the signedness must be 0"))
    }

    pub(in crate::builder) fn check_built_in_members(&mut self, members: &[Member]) -> Result {
        let count = members.iter().filter(|member| member.qualifiers.builtin.is_some()).count();
        if count == 0 || count == members.len() {
            return Ok(());
        }
        self.tolerate(error!(Invalid, "either all of its members are built-ins, or none is"))
    }

    /// Checks that only variables and debug information come before the current instruction, in
    /// the block that starts at `start`.
    pub(in crate::builder) fn check_variable_is_first(&mut self, start: u32) -> Result {
        let mut at = self.rules.variables_end.max(start);
        while at <= self.origin.word {
            let instruction = Instruction::read(self.words, at)?;
            if at < self.origin.word && !self.is_debug_only(instruction) {
                self.rules.variables_end = at;
                return self.tolerate(error!(
                    Invalid,
                    "variables must be the first instructions of a function's first block"
                ));
            }
            at = instruction.next;
        }
        self.rules.variables_end = at;
        Ok(())
    }

    /// Only a pointer that is an address may step back from the start of an array.
    #[inline]
    pub(in crate::builder) fn check_index(&mut self, id: Id, index: Value, base: Value) -> Result {
        if self.rules.negative_constants.is_empty() || self.module.as_scalar(index).is_none() {
            return Ok(());
        }
        if self.rules.negative_constants.binary_search(&id).is_ok()
            && self.check_has_address(self.type_of(base)).is_err()
        {
            return self.tolerate(error!(Invalid, "the index %{id} must not be negative"));
        }
        Ok(())
    }

    /// The operands of a non-semantic instruction are ids, which need not be defined yet.
    pub(in crate::builder) fn note_non_semantic_uses(&mut self, mut operands: Operands<'_>) {
        for &id in operands.rest() {
            if matches!(self.ids.get(id).meaning, Meaning::Undefined) {
                self.rules.forward_uses.push((self.origin.word, id));
            }
        }
    }

    pub(in crate::builder) fn check_non_semantic_uses(&mut self) -> Result {
        let mut uses =
            self.rules.forward_uses.iter().filter(|_| !self.options.picks_entry_points());
        let dangling = uses.find(|(_, id)| matches!(self.ids.get(*id).meaning, Meaning::Undefined));
        let Some(&(at, id)) = dangling else { return Ok(()) };
        self.origin = spv2ir_ir::Origin::default();
        self.origin.word = at;
        self.tolerate(error!(Invalid, "%{id} is never defined"))
    }
}
