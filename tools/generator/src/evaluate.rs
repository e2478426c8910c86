//! Runs a program, one invocation after another, from each barrier to the next.
//!
//! Nothing recurses, so each value and each variable has a fixed place in one array of scalars. A
//! pointer is an index into that array.

use spirv::Op;

use crate::graph::{BlockId, ENTRY, Terminator};
use crate::model::{Block, Function, Instruction, Module, Value};
use crate::operations::{self, real};
use crate::types::{Data, Type, mask};

/// A device address counts bytes, where a pointer counts scalars.
const WORD_BYTES: u64 = 4;

/// The output buffer after the run.
pub fn run(module: &Module, input: &[u32], output: &[u32]) -> Vec<u32> {
    let mut machine = Machine::new(module);
    let id = machine.bind(module.invocation_id, &[0; 3]);
    machine.bind(module.buffers[0], input);
    let addresses = module.addresses().map(|it| machine.bind(it, &[0; 2]));
    let output = machine.bind(module.buffers[1], output);
    for view in module.views.iter().filter(|&&it| Some(it) != module.addresses()) {
        machine.memory[machine.places[view.0].start] = output as u64;
    }
    if let Some(at) = addresses {
        machine.memory[at..at + 2].fill(WORD_BYTES * output as u64);
    }
    machine.execute_all(&module.constants);
    let slots = module.slots.map(|it| machine.scalar(it) as usize);
    let shared =
        [slots.map_or(0..0, |at| at..at + Data::Slots.size()), output..machine.memory.len()];
    let main = module.entry_point();
    let start = |invocation: u32| {
        machine.memory[id] = invocation.into();
        machine.execute_all(&module.privates);
        machine.execute_all(&main.variables);
        machine.memory.clone()
    };
    let mut memories: Vec<Vec<u64>> = (0..module.invocations).map(start).collect();
    // Only the entry point's first block has barriers.
    let mut phases = main.blocks[ENTRY].body.split(|it| it.op == Op::ControlBarrier).peekable();
    while let Some(phase) = phases.next() {
        for memory in &mut memories {
            std::mem::swap(memory, &mut machine.memory);
            for range in shared.clone() {
                machine.memory[range.clone()].copy_from_slice(&memory[range]);
            }
            machine.execute_all(phase);
            if phases.peek().is_none() {
                machine.finish(main);
            }
            memory.clone_from(&machine.memory);
        }
    }
    machine.memory[output..].iter().map(|&word| word as u32).collect()
}

#[derive(Clone, Copy)]
struct Place {
    start: usize,
    size: usize,
    bits: u32,
}

struct Machine<'a> {
    module: &'a Module,
    places: Vec<Place>,
    memory: Vec<u64>,
    /// The values that the phis of a block take, all read before any is written.
    in_flight: Vec<u64>,
}

impl<'a> Machine<'a> {
    fn new(module: &'a Module) -> Self {
        let mut end = 0;
        let place = |&ty: &Type| {
            let (start, data) = (end, ty.data());
            let is_pointer = ty.is_pointer();
            // If the pointer is a variable, its storage follows it.
            end += data.size() + usize::from(is_pointer);
            let (size, bits) = if is_pointer { (1, 64) } else { (data.size(), data.bits()) };
            Place { start, size, bits }
        };
        let places = module.types.iter().map(place).collect();
        Self { module, places, memory: vec![0; end], in_flight: Vec::new() }
    }

    /// Points `pointer` at a copy of `words`, and returns its address.
    fn bind(&mut self, pointer: Value, words: &[u32]) -> usize {
        let address = self.memory.len();
        self.memory[self.places[pointer.0].start] = address as u64;
        self.memory.extend(words.iter().map(|&word| u64::from(word)));
        address
    }

    fn scalar(&self, value: Value) -> u64 {
        self.memory[self.places[value.0].start]
    }

    fn copy_to(&mut self, address: usize, value: Value) {
        let Place { start, size, .. } = self.places[value.0];
        self.memory.copy_within(start..start + size, address);
    }

    fn copy_from(&mut self, value: Value, address: usize) {
        let Place { start, size, .. } = self.places[value.0];
        self.memory.copy_within(address..address + size, start);
    }

    /// Runs a function whose parameters are set, and returns its result.
    fn call(&mut self, function: &Function) -> Option<Value> {
        self.execute_all(&function.variables);
        self.execute_all(&function.blocks[ENTRY].body);
        self.finish(function)
    }

    /// Runs a function from the terminator of its first block on.
    fn finish(&mut self, function: &Function) -> Option<Value> {
        let mut at = ENTRY;
        loop {
            let (node, block) = (&function.graph.nodes[at], &function.blocks[at]);
            assert_ne!(node.terminator, Terminator::Unreachable, "the result would be undefined");
            let operand = block.operand.map_or(0, |value| self.scalar(value));
            let next = node.targets.get(match node.terminator {
                Terminator::Conditional => usize::from(operand == 0),
                Terminator::Switch => {
                    block.literals.iter().position(|&case| case == operand).map_or(0, |at| at + 1)
                }
                _ => 0,
            });
            let Some(&next) = next else { return block.operand };
            self.enter(&function.blocks[next], at);
            self.execute_all(&function.blocks[next].body);
            at = next;
        }
    }

    fn enter(&mut self, block: &Block, from: BlockId) {
        let incoming = block.phis.iter().flat_map(|phi| &phi.incoming);
        for (_, value) in incoming.filter(|(source, _)| *source == from) {
            let Place { start, size, .. } = self.places[value.0];
            self.in_flight.extend_from_slice(&self.memory[start..start + size]);
        }
        for phi in block.phis.iter().rev() {
            let Place { start, size, .. } = self.places[phi.result.0];
            let rest = self.in_flight.len() - size;
            self.memory[start..start + size].copy_from_slice(&self.in_flight[rest..]);
            self.in_flight.truncate(rest);
        }
    }

    fn execute_all(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            self.execute(instruction);
        }
    }

    fn execute(&mut self, instruction: &Instruction) {
        let Instruction { op, result, ref operands, ref literals } = *instruction;
        let start = self.places[result.0].start;
        let address = |index: usize| self.scalar(operands[index]) as usize;
        match op {
            Op::ConstantFalse | Op::ConstantNull | Op::Undef => {}
            Op::ConstantTrue => self.memory[start] = 1,
            Op::Constant => {
                self.memory[start] =
                    literals.iter().rfold(0, |high, &word| high << 32 | u64::from(word));
            }
            Op::Variable => {
                self.memory[start] = start as u64 + 1;
                if let Some(&initializer) = operands.first() {
                    self.copy_to(start + 1, initializer);
                }
            }
            Op::Load => self.copy_from(result, address(0)),
            Op::Store => self.copy_to(address(0), operands[1]),
            Op::CopyMemory => {
                let (target, source) = (address(0), address(1));
                let size = self.module.type_of(operands[0]).data().size();
                self.memory.copy_within(source..source + size, target);
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let offset = self.offset(operands[0], (1..operands.len()).map(address));
                self.memory[start] = (address(0) + offset) as u64;
            }
            Op::InBoundsPtrAccessChain => {
                let stride = self.module.type_of(result).data().size();
                self.memory[start] = (address(0) + address(1) * stride) as u64;
            }
            Op::ConvertUToPtr => self.memory[start] = self.scalar(operands[0]) / WORD_BYTES,
            Op::AtomicCompareExchange => self.atomic(instruction, operands[4], operands[5]),
            Op::AtomicIAdd
            | Op::AtomicAnd
            | Op::AtomicOr
            | Op::AtomicXor
            | Op::AtomicUMax
            | Op::AtomicExchange => self.atomic(instruction, operands[3], operands[3]),
            Op::FunctionCall => self.function_call(result, operands[0], &operands[1..]),
            Op::ConstantComposite
            | Op::CompositeConstruct
            | Op::CompositeExtract
            | Op::CompositeInsert
            | Op::VectorExtractDynamic
            | Op::VectorInsertDynamic
            | Op::VectorShuffle => self.rearrange(instruction),
            _ => self.calculate(instruction),
        }
    }

    fn atomic(&mut self, instruction: &Instruction, value: Value, comparator: Value) {
        let address = self.scalar(instruction.operands[0]) as usize;
        let (old, value, comparator) =
            (self.memory[address], self.scalar(value), self.scalar(comparator));
        self.copy_from(instruction.result, address);
        self.memory[address] = operations::atomic(instruction.op, old, value, comparator);
    }

    fn function_call(&mut self, result: Value, name: Value, arguments: &[Value]) {
        for callee in self.module.functions.iter().filter(|callee| callee.name == name) {
            for (parameter, &argument) in callee.parameters.iter().zip(arguments) {
                self.copy_to(self.places[parameter.0].start, argument);
            }
            if let Some(returned) = self.call(callee) {
                self.copy_to(self.places[result.0].start, returned);
            }
        }
    }

    /// How far into a composite, or into what a pointer points to, those indices lead.
    fn offset(&self, base: Value, indices: impl Iterator<Item = usize>) -> usize {
        let step = |(data, sum): (Data, usize), at| (data.member(at), sum + data.offset(at));
        indices.fold((self.module.type_of(base).data(), 0), step).1
    }

    fn rearrange(&mut self, instruction: &Instruction) {
        let Instruction { op, result, ref operands, ref literals } = *instruction;
        let (start, first) = (self.places[result.0].start, self.places[operands[0].0]);
        let path = literals.iter().map(|&index| index as usize);
        match op {
            Op::CompositeExtract => {
                self.copy_from(result, first.start + self.offset(operands[0], path));
            }
            Op::CompositeInsert => {
                self.copy_to(start, operands[1]);
                self.copy_to(start + self.offset(result, path), operands[0]);
            }
            Op::VectorExtractDynamic => {
                self.copy_from(result, first.start + self.scalar(operands[1]) as usize);
            }
            Op::VectorInsertDynamic => {
                self.copy_to(start, operands[0]);
                self.copy_to(start + self.scalar(operands[2]) as usize, operands[1]);
            }
            Op::VectorShuffle => {
                let second = self.places[operands[1].0].start;
                for (lane, pick) in path.enumerate() {
                    let source =
                        pick.checked_sub(first.size).map_or(first.start + pick, |at| second + at);
                    self.memory[start + lane] = self.memory[source];
                }
            }
            _ => {
                let mut address = start;
                for &part in operands {
                    self.copy_to(address, part);
                    address += self.places[part.0].size;
                }
            }
        }
    }

    /// The bits of a float result. Unless it is marked exact, it must be one that nothing rounds.
    fn round(&self, result: Value, exact: f64) -> u64 {
        let fits = (exact * 16.0).fract() == 0.0 && f64::from(exact as f32) == exact;
        assert!(fits || self.module.rounded.contains(&result), "{exact} may be rounded");
        (exact as f32).to_bits().into()
    }

    fn calculate(&mut self, instruction: &Instruction) {
        let Instruction { op, result: name, ref operands, ref literals } = *instruction;
        let (result, first) = (self.places[name.0], self.places[operands[0].0]);
        let whole = &self.memory[first.start..first.start + first.size];
        let packed = match op {
            Op::Any => whole.contains(&1).into(),
            Op::All => (!whole.contains(&0)).into(),
            Op::Dot => {
                let pairs = whole.iter().zip(&self.memory[self.places[operands[1].0].start..]);
                self.round(name, pairs.map(|(&a, &b)| real(a) * real(b)).sum())
            }
            Op::Bitcast if first.size != result.size => {
                whole.iter().rfold(0, |high, &word| high << 32 | word)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                operations::extended(op, whole[0], self.scalar(operands[1]))
            }
            _ => {
                for lane in 0..result.size {
                    let mut values = [0; 4];
                    for (value, operand) in values.iter_mut().zip(operands) {
                        // A scalar stands for every lane.
                        let Place { start, size, .. } = self.places[operand.0];
                        *value = self.memory[start + lane % size];
                    }
                    let value = match operations::float(op, literals, values) {
                        Some(exact) => self.round(name, exact),
                        None => operations::integer_math(op, literals, values)
                            .unwrap_or_else(|| operations::scalar(op, first.bits, values)),
                    };
                    self.memory[result.start + lane] = value & mask(result.bits);
                }
                return;
            }
        };
        for lane in 0..result.size {
            self.memory[result.start + lane] = packed >> (32 * lane) & mask(result.bits);
        }
    }
}
