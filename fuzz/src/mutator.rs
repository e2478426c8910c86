//! Changes a module by whole instructions and operands, so that it gets past the decoder.

use fastrand::Rng;
use spirv::Op;

const HEADER_WORDS: usize = 5;
const GENERATOR: usize = 2;
const BOUND: usize = 3;
const EDGE_VALUES: &[u32] = &[0, 1, 2, 3, 4, 8, 16, 32, 33, 64, 0xffff, 1 << 30, 1 << 31, u32::MAX];

struct Mutant {
    header: [u32; HEADER_WORDS],
    instructions: Vec<Vec<u32>>,
    rng: Rng,
}

const MUTATIONS: &[fn(&mut Mutant, usize)] = &[
    Mutant::remove,
    Mutant::repeat,
    Mutant::shift,
    Mutant::change_opcode,
    Mutant::resize,
    Mutant::change_number,
    Mutant::swap_operands,
    Mutant::borrow_operand,
    Mutant::borrow_operand,
    Mutant::replace_with_sibling,
    Mutant::replace_with_sibling,
    Mutant::replace_with_sibling,
    Mutant::change_options,
];

/// The module after one to three changes, or `None` when it has no instruction to change.
pub fn mutate(words: &[u32], seed: u64) -> Option<Vec<u32>> {
    let (&header, mut rest) = words.split_first_chunk()?;
    let mut mutant = Mutant { header, instructions: Vec::new(), rng: Rng::with_seed(seed) };
    while let Some(first) = rest.first() {
        let count = (first >> 16) as usize;
        mutant.instructions.push(rest.split_off(..count.clamp(1, rest.len()))?.to_vec());
    }
    for _ in 0..mutant.rng.choice([1, 1, 2, 3])? {
        let at = mutant.rng.choice(0..mutant.instructions.len())?;
        mutant.rng.choice(MUTATIONS)?(&mut mutant, at);
    }
    for instruction in &mut mutant.instructions {
        instruction[0] = (instruction.len() as u32) << 16 | opcode(instruction);
    }
    Some(mutant.header.into_iter().chain(mutant.instructions.into_iter().flatten()).collect())
}

fn opcode(instruction: &[u32]) -> u32 {
    instruction[0] & 0xffff
}

impl Mutant {
    fn operand(&mut self, at: usize) -> Option<usize> {
        self.rng.choice(1..self.instructions[at].len())
    }

    fn nearby(&mut self, at: usize) -> usize {
        self.rng.usize(at.saturating_sub(8)..self.instructions.len().min(at + 8))
    }

    fn pick(&mut self, suits: impl Fn(&[u32]) -> bool) -> Option<Vec<u32>> {
        let suitable: Vec<_> = self.instructions.iter().filter(|other| suits(other)).collect();
        self.rng.choice(suitable).cloned()
    }

    fn remove(&mut self, at: usize) {
        self.instructions.remove(at);
    }

    /// The copy gets a new id in one of the two places where a result can be.
    fn repeat(&mut self, at: usize) {
        let (mut copy, to) = (self.instructions[at].clone(), self.nearby(at));
        if let Some(result) = copy.get_mut(self.rng.usize(1..4)) {
            *result = self.header[BOUND];
            self.header[BOUND] = result.wrapping_add(1);
        }
        self.instructions.insert(to, copy);
    }

    fn shift(&mut self, at: usize) {
        let (to, instruction) = (self.nearby(at), self.instructions.remove(at));
        self.instructions.insert(to, instruction);
    }

    /// Opcodes with near numbers tend to take the same operands.
    fn change_opcode(&mut self, at: usize) {
        let near = self.instructions[at][0].wrapping_add_signed(self.rng.i32(-6..=6));
        let other = self.nearby(at);
        let choices =
            [near, near, self.instructions[other][0], self.rng.u32(..=Op::PtrDiff as u32)];
        self.instructions[at][0] = choices[self.rng.usize(..choices.len())];
    }

    fn resize(&mut self, at: usize) {
        match self.operand(at).filter(|_| self.rng.bool()) {
            Some(place) => self.instructions[at].truncate(place),
            None => self.instructions[at].push(self.rng.u32(..=self.header[BOUND])),
        }
    }

    fn change_number(&mut self, at: usize) {
        let Some(place) = self.operand(at) else { return };
        let word = &mut self.instructions[at][place];
        *word = match self.rng.u8(..4) {
            0 => EDGE_VALUES[self.rng.usize(..EDGE_VALUES.len())],
            1 => word.wrapping_add_signed(self.rng.i32(-4..=4)),
            2 => *word ^ 1 << self.rng.u32(..18),
            _ => self.rng.u32(..=self.header[BOUND]),
        };
    }

    fn swap_operands(&mut self, at: usize) {
        if let (Some(first), Some(second)) = (self.operand(at), self.operand(at)) {
            self.instructions[at].swap(first, second);
        }
    }

    /// Takes an operand from another instruction with the same opcode.
    fn borrow_operand(&mut self, at: usize) {
        let Some(place) = self.operand(at) else { return };
        let own = opcode(&self.instructions[at]);
        if let Some(other) = self.pick(|other| opcode(other) == own && place < other.len()) {
            self.instructions[at][place] = other[place];
        }
    }

    /// Replaces an id with one that the same opcode defines: a label with a label, say.
    fn replace_with_sibling(&mut self, at: usize) {
        let Some(place) = self.operand(at) else { return };
        let id = self.instructions[at][place];
        let Some(definition) = self.pick(|other| result(other) == Some(id)) else { return };
        let sibling = self.pick(|other| opcode(other) == opcode(&definition));
        self.instructions[at][place] = sibling.and_then(|other| result(&other)).unwrap_or(id);
    }

    fn change_options(&mut self, _: usize) {
        self.header[GENERATOR] = self.rng.u32(..);
    }
}

/// The result of a type, constant, variable, load or label.
fn result(instruction: &[u32]) -> Option<u32> {
    let op = Op::from_u32(opcode(instruction))?;
    match op {
        Op::Label => instruction.get(1),
        _ if (Op::TypeVoid..=Op::TypeFunction).contains(&op) => instruction.get(1),
        _ if (Op::ConstantTrue..=Op::Load).contains(&op) => instruction.get(2),
        _ => None,
    }
    .copied()
}
