//! The tables that find instructions by their opcode and by their result.

use hashbrown::HashMap;

use super::NONE;
use super::prelude::*;
use crate::grammar::OpcodeInfo;

/// The instructions that have one opcode, which [`Inst::next_alike`] links.
pub struct Chain {
    pub info: &'static OpcodeInfo,
    pub op: Spv,
    /// How many of the operands are the result type and the result.
    pub results: u8,
    pub first: u32,
    pub last: u32,
}

impl Chain {
    /// Adds the chain of an opcode's first instruction, and gives its `op` and `results`.
    #[inline(never)]
    pub fn start(chains: &mut Vec<Self>, info: &'static OpcodeInfo, place: u32) -> (Spv, u8) {
        let op = Spv::from_u32(info.number.into()).unwrap_or(Spv::Nop);
        let results = u8::from(info.has_type) + u8::from(info.has_result);
        chains.push(Self { info, op, results, first: place, last: place });
        (op, results)
    }
}

/// Follows the chains of some opcodes, one after the other.
pub struct Each<'s, 'w, Firsts> {
    pub insts: &'s [Inst<'w>],
    pub next: u32,
    pub firsts: Firsts,
}

impl<'s, 'w, Firsts: Iterator<Item = u32>> Iterator for Each<'s, 'w, Firsts> {
    type Item = &'s Inst<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(inst) = self.insts.get(self.next as usize) {
                self.next = inst.next_alike;
                return Some(inst);
            }
            self.next = self.firsts.next()?;
        }
    }
}

/// The places of an id's definition, and of the run of its decorations.
#[derive(Clone, Copy)]
pub struct Known {
    pub definition: u32,
    pub decorations: u32,
}

pub const UNKNOWN: Known = Known { definition: NONE, decorations: NONE };

/// Dense for as many ids as the module has words.
pub struct Ids {
    pub dense: Vec<Known>,
    pub sparse: HashMap<Id, Known>,
}

impl Ids {
    #[inline(always)]
    pub fn get(&self, id: Id) -> &Known {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    #[inline(never)]
    fn get_sparse(&self, id: Id) -> &Known {
        self.sparse.get(&id).unwrap_or(&UNKNOWN)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: Id) -> &mut Known {
        #[cold]
        #[inline(never)]
        fn add(sparse: &mut HashMap<Id, Known>, id: Id) -> &mut Known {
            sparse.entry(id).or_insert(UNKNOWN)
        }
        self.dense.get_mut(id as usize).unwrap_or_else(|| add(&mut self.sparse, id))
    }
}
