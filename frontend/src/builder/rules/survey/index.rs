//! Reads the instructions, and makes the tables that find them by their opcode and by their result.

use hashbrown::HashMap;

use super::prelude::*;
use super::{NONE, reach};
use crate::decode::{HEADER_WORDS, instructions};
use crate::grammar::{self, OPCODES, OpcodeInfo};

/// The instructions that have one opcode.
pub struct Group {
    pub info: &'static OpcodeInfo,
    op: Spv,
    /// How many of the operands are the result type and the result.
    results: u8,
    /// Its part of [`Groups::places`].
    start: u32,
    count: u32,
}

pub struct Groups {
    /// One for each opcode that the module has, in the order of their first uses.
    pub all: Vec<Group>,
    /// For each of [`OPCODES`], the number of its group.
    numbers: [u16; OPCODES.len()],
    /// The places of the instructions, group after group.
    places: Vec<u32>,
}

impl Groups {
    pub fn new() -> Self {
        Self { all: Vec::with_capacity(80), numbers: [u16::MAX; OPCODES.len()], places: Vec::new() }
    }

    #[inline(always)]
    fn number_of(&self, opcode: u16) -> usize {
        self.numbers.get(grammar::opcode_place(opcode)).map_or(usize::MAX, |&it| it.into())
    }

    #[inline(always)]
    pub fn places_of(&self, opcode: u16) -> &[u32] {
        self.all.get(self.number_of(opcode)).map_or(&[], |group| self.places_in(group))
    }

    #[inline(always)]
    pub fn places_in(&self, group: &Group) -> &[u32] {
        &self.places[group.start as usize..][..group.count as usize]
    }

    /// Counts an instruction in its group, unless the grammar lacks its opcode.
    #[inline(always)]
    fn count(&mut self, opcode: u16) -> Option<&Group> {
        let number = self.number_of(opcode);
        let group = if number < self.all.len() { &mut self.all[number] } else { self.add(opcode)? };
        group.count += 1;
        Some(group)
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, opcode: u16) -> Option<&mut Group> {
        let info = grammar::opcode(opcode)?;
        let op = Spv::from_u32(opcode.into()).unwrap_or(Spv::Nop);
        let results = u8::from(info.has_type) + u8::from(info.has_result);
        self.numbers[grammar::opcode_place(opcode)] = self.all.len() as u16;
        self.all.push(Group { info, op, results, start: 0, count: 0 });
        self.all.last_mut()
    }
}

/// The instructions at some runs of places. It is `flat_map`, without the state that slows that.
pub struct Each<'s, 'w, Runs> {
    insts: &'s [Inst<'w>],
    run: std::slice::Iter<'s, u32>,
    later: Runs,
}

impl<'s, 'w, Runs> Each<'s, 'w, Runs> {
    #[inline(always)]
    pub fn new(insts: &'s [Inst<'w>], runs: Runs) -> Self {
        Self { insts, run: [].iter(), later: runs }
    }
}

impl<'s, 'w, Runs: Iterator<Item = &'s [u32]>> Iterator for Each<'s, 'w, Runs> {
    type Item = &'s Inst<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(&place) = self.run.next() {
                return self.insts.get(place as usize);
            }
            self.run = self.later.next()?.iter();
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

/// Dense as far as [`Header::dense_ids`](crate::decode::Header::dense_ids) says.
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

impl Survey<'_> {
    #[inline(never)]
    pub(super) fn read_instructions(&mut self) {
        let Self { words, insts, groups, .. } = self;
        let mut found = std::mem::take(insts);
        for (at, mut instruction) in instructions(words, HEADER_WORDS as u32) {
            let opcode = instruction.opcode;
            let Some(&Group { op, results, count, .. }) = groups.count(opcode) else { continue };
            let (ty, id, args) = match (results, instruction.operands.rest()) {
                (2, &[ty, id, ref args @ ..]) => (ty, id, args),
                (2, &[ty]) => (ty, 0, &[][..]),
                (1, &[id, ref args @ ..]) => (0, id, args),
                (_, args) => (0, 0, args),
            };
            let (rank, is_in_function) = (count - 1, false);
            push(&mut found, Inst { op, opcode, at, ty, id, args, is_in_function, rank });
        }
        *insts = found;
    }

    /// Files each instruction under its opcode, its result and its function.
    #[inline(never)]
    pub(super) fn file_instructions(&mut self) {
        let Self { insts, groups, ids, functions, .. } = self;
        let mut start = 0;
        for group in &mut groups.all {
            (group.start, start) = (start, start + group.count);
        }
        let mut places = vec![0; insts.len()];
        // Going backward leaves an id with its first definition.
        for (place, inst) in insts.iter().enumerate().rev() {
            let group = &groups.all[groups.number_of(inst.opcode)];
            places[(group.start + inst.rank) as usize] = place as u32;
            ids.get_mut(inst.id).definition = place as u32;
        }
        ids.get_mut(0).definition = NONE;
        groups.places = places;

        let [starts, mut ends] =
            [Spv::Function, Spv::FunctionEnd].map(|op| groups.places_of(op as u16));
        functions.reserve(starts.len());
        for (number, &start) in starts.iter().enumerate() {
            let next = starts.get(number + 1).copied().unwrap_or(insts.len() as u32);
            ends = &ends[ends.iter().take_while(|&&end| end < start).count()..];
            let end = ends.first().filter(|&&end| end < next).map(|end| end + 1);
            let code = &mut insts[start as usize..end.unwrap_or(next) as usize];
            code.iter_mut().for_each(|inst| inst.is_in_function = true);
            functions.push(reach::Function::new(code[0].at, start..end.unwrap_or(start + 1)));
        }
    }
}

/// As `Vec::push`. The caller's loop keeps its registers only if growing is known to be rare.
#[inline(always)]
fn push<T>(list: &mut Vec<T>, item: T) {
    #[cold]
    #[inline(never)]
    fn grown<T>(mut list: Vec<T>, item: T) -> Vec<T> {
        list.push(item);
        list
    }
    if list.len() < list.capacity() {
        list.push(item);
    } else {
        *list = grown(std::mem::take(list), item);
    }
}
