//! Where declarations stand, how often, and what may use them.

use hashbrown::HashMap;
use spirv::Capability;
use spv2ir_ir::Member;

use crate::builder::dispatch::row_of;
use crate::builder::prelude::*;
use crate::decode::{HEADER_WORDS, Instruction, instructions};

#[inline(always)]
fn may_have_twin(kind: Kind) -> bool {
    matches!(kind, Kind::Array(_) | Kind::Struct(_) | Kind::Pointer(_) | Kind::Forward(..))
}

impl Builder<'_> {
    /// Notes the current instruction, if no other may declare the same type.
    #[inline(always)]
    pub fn note_type(&mut self, kind: Kind, memory: Option<Type>) {
        let key = match kind {
            _ if may_have_twin(kind) => return,
            Kind::Function(result, params) => {
                let params = self.type_lists[params.range()].iter();
                params.fold(!u64::from(result.0) << 32, |sum, ty| {
                    sum.rotate_left(13) ^ u64::from(ty.0)
                })
            }
            _ => memory.map_or(u64::MAX, |ty| ty.bits().into()),
        };
        self.rules.unique_types.add(key);
    }

    /// For when all types and constants have been read.
    pub fn finish_declarations(&mut self, end: u32) -> Result {
        self.rules.negative_constants.sort_unstable();
        if self.rules.unique_types.may_repeat { self.check_unique_types(end) } else { Ok(()) }
    }

    #[cold]
    fn check_unique_types(&mut self, end: u32) -> Result {
        let mut seen = HashMap::new();
        for (at, mut instruction) in instructions(&self.words[..end as usize], HEADER_WORDS as u32)
        {
            let row = row_of(instruction.opcode);
            if row.is_some_and(|row| row.info.has_result && !row.info.has_type)
                && let [id, ref definition @ ..] = *instruction.operands.rest()
                && matches!(self.ids.get(id).meaning, Meaning::Type(ty, _) if !may_have_twin(self.kind(ty)))
                && let Some(first) = seen.insert((instruction.opcode, definition), id)
            {
                self.origin.word = at;
                return self.tolerate(error!(Invalid, "%{first} is already this type"));
            }
        }
        Ok(())
    }

    pub fn check_signedness(&mut self, signedness: u32) -> Result {
        if signedness == 0 || !self.declared.has(Capability::Kernel) {
            return Ok(());
        }
        self.tolerate(error!(Invalid, "with the capability Kernel the signedness must be 0"))
    }

    pub fn check_built_in_members(&mut self, members: &[Member]) -> Result {
        let count = members.iter().filter(|member| member.qualifiers.builtin.is_some()).count();
        if count == 0 || count == members.len() {
            return Ok(());
        }
        self.tolerate(error!(Invalid, "either all of its members are built-ins, or none is"))
    }

    /// Checks that only variables and debug information come before the current instruction.
    pub fn check_variable_is_first(&mut self) -> Result {
        let mut at = self.rules.variables_end;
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
    pub fn check_index(&mut self, id: Id, base: Value) -> Result {
        if self.is_negative_constant(id) && self.check_has_address(self.type_of(base)).is_err() {
            return self.tolerate(error!(Invalid, "the index %{id} must not be negative"));
        }
        Ok(())
    }

    #[inline]
    pub fn is_negative_constant(&self, id: Id) -> bool {
        self.rules.negative_constants.binary_search(&id).is_ok()
    }

    /// Notes the current instruction, which is an OpName with this many operands.
    #[inline(always)]
    pub fn note_name(&mut self, operands: usize) {
        let (at, names) = (self.origin.word, &mut self.rules.names);
        *names = if names.end == 0 { at } else { names.start }..at + 1 + operands as u32;
    }

    pub fn check_names(&mut self) -> Result {
        let names = &self.rules.names;
        let is_dangling = |&(_, mut name): &(u32, Instruction<'_>)| {
            let target = name.operands.optional().filter(|_| name.is(Spv::Name));
            target.is_some_and(|id| matches!(self.ids.get(id).meaning, Meaning::Undefined))
        };
        let mut names = instructions(&self.words[..names.end as usize], names.start);
        match names.find(is_dangling).filter(|_| !self.options.picks_entry_points()) {
            Some((at, _)) => {
                self.origin.word = at;
                self.tolerate(error!(Invalid, "its target is never defined"))
            }
            None => Ok(()),
        }
    }

    /// The operands of a non-semantic instruction are ids, which need not be defined yet.
    pub fn note_non_semantic_uses(&mut self, mut operands: Operands<'_>) {
        for &id in operands.rest() {
            if matches!(self.ids.get(id).meaning, Meaning::Undefined) {
                self.rules.forward_uses.push((self.origin.word, id));
            }
        }
    }

    pub fn check_non_semantic_uses(&mut self) -> Result {
        let mut uses =
            self.rules.forward_uses.iter().filter(|_| !self.options.picks_entry_points());
        let dangling = uses.find(|(_, id)| matches!(self.ids.get(*id).meaning, Meaning::Undefined));
        let Some(&(at, id)) = dangling else { return Ok(()) };
        self.origin = spv2ir_ir::Origin::default();
        self.origin.word = at;
        self.tolerate(error!(Invalid, "%{id} is never defined"))
    }
}
