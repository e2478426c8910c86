//! A small, complete backend, which `docs/writing-a-backend.md` walks through.
//!
//! It compiles a compute shader for an imaginary register machine, runs that machine, and compares
//! the result with the reference interpreter's.
//!
//! ```text
//! cargo run --example tiny_backend
//! ```

use std::collections::HashMap;
use std::error::Error;

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::interp;
use spv2ir::ir::{
    BuiltIn, Class, Def, EvalMode, Evaluator, InstRef, Module, Op, Space, Type, Value,
};
use spv2ir::passes::analysis::{Block, Cfg, Terminator};
use spv2ir::passes::rewrite::rewrite;
use spv2ir::passes::{self, lower};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Replaces each number with its count of Collatz steps, at most 100.
const SHADER: &str = r#"
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %data
OpExecutionMode %main LocalSize 8 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %array ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%three = OpConstant %uint 3
%limit = OpConstant %uint 100
%array = OpTypeRuntimeArray %uint
%block = OpTypeStruct %array
%index_pointer = OpTypePointer Input %uint
%uint_pointer = OpTypePointer StorageBuffer %uint
%block_pointer = OpTypePointer StorageBuffer %block
%signature = OpTypeFunction %void
%index = OpVariable %index_pointer Input
%data = OpVariable %block_pointer StorageBuffer
%main = OpFunction %void None %signature
%start = OpLabel
%i = OpLoad %uint %index
%cell = OpAccessChain %uint_pointer %data %zero %i
%first = OpLoad %uint %cell
OpBranch %header
%header = OpLabel
%n = OpPhi %uint %first %start %next %step
%steps = OpPhi %uint %zero %start %more %step
%goes_on = OpUGreaterThan %bool %n %one
OpLoopMerge %end %step None
OpBranchConditional %goes_on %step %end
%step = OpLabel
%low = OpBitwiseAnd %uint %n %one
%is_even = OpIEqual %bool %low %zero
%half = OpShiftRightLogical %uint %n %one
%triple = OpIMul %uint %n %three
%grown = OpIAdd %uint %triple %one
%next = OpSelect %uint %is_even %half %grown
%more = OpIAdd %uint %steps %one
OpBranch %header
%end = OpLabel
%is_few = OpULessThan %bool %steps %limit
%result = OpSelect %uint %is_few %steps %limit
OpStore %cell %result
OpReturn
OpFunctionEnd
"#;

fn main() -> Result {
    let words = spv2ir::assemble(SHADER)?;
    let module = spv2ir::translate(words.words(), &spv2ir::Options::default())?.module;
    let program = select(&lowered(module.clone())?)?;
    for (number, block) in program.blocks.iter().enumerate() {
        println!("b{number}:");
        block.iter().for_each(|step| println!("  {step:?}"));
    }

    let mut dispatch = Dispatch::default();
    let bytes = [1_u32, 2, 3, 6, 7, 9, 25, 27].iter().flat_map(|n| n.to_le_bytes()).collect();
    dispatch.buffers.push(Buffer::new(Place::Descriptor { set: 0, binding: 0, index: 0 }, bytes));
    let mut buffers = [dispatch.buffers[0].bytes.clone()];
    for invocation in 0..dispatch.launch(&module)?.invocations() {
        program.run(invocation, &mut buffers);
    }
    interp::run(&module, &mut dispatch, &interp::Options::default(), &mut std::io::sink())?;
    if buffers[0] != dispatch.buffers[0].bytes {
        return Err("the machine and the interpreter disagree".into());
    }
    let steps: Vec<_> = buffers[0].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    println!("{steps:?}, as the interpreter has it");
    Ok(())
}

/// Step 1: removes from the IR what the machine lacks.
fn lowered(mut module: Module) -> Result<Module> {
    passes::optimize(&mut module)?;
    lower::SystemValues::default().run(&mut module)?;
    lower::Descriptors::default().run(&mut module)?;
    lower::Addresses::default().check_bounds([Space::Storage]).run(&mut module)?;
    lower::Alu::default().run(&mut module)?;
    lower::Scalars::default().run(&mut module)?;
    passes::optimize(&mut module)?;
    // The machine cannot subtract.
    rewrite(&mut module, |b, inst| match (inst.op(), inst.operands()) {
        (Op::ISub, &[x, y]) => {
            let minus_y = b.ineg(y);
            Some(b.iadd(x, minus_y))
        }
        _ => None,
    })?;
    Ok(module)
}

/// A register holds a scalar, or the number of a buffer.
type Register = usize;

/// The machine's instructions.
#[derive(Debug)]
enum Step {
    Alu {
        to: Register,
        unit: Unit,
        from: Vec<Register>,
    },
    /// Reads every source before it writes any destination, as phis do.
    Move(Vec<(Register, Register)>),
    Invocation {
        to: Register,
    },
    Size {
        to: Register,
        buffer: Register,
    },
    Load {
        to: Register,
        buffer: Register,
        offset: Register,
    },
    Store {
        from: Register,
        buffer: Register,
        offset: Register,
    },
    JumpIfEqual {
        register: Register,
        bits: u64,
        block: usize,
    },
    Jump {
        block: usize,
    },
    Stop,
}

/// An arithmetic unit. A real backend has an opcode here; this one borrows the IR's evaluator.
struct Unit(Op, Evaluator);

impl std::fmt::Debug for Unit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.0)
    }
}

#[derive(Default)]
struct Program {
    blocks: Vec<Vec<Step>>,
    /// What each register starts as.
    registers: Vec<u64>,
}

struct Selector<'m> {
    module: &'m Module,
    program: Program,
    registers: HashMap<Value, Register>,
}

/// Step 2: walks the basic blocks, and picks instructions.
fn select(module: &Module) -> Result<Program> {
    let entry = module.entry_points.first().ok_or("there is no entry point")?;
    let cfg = Cfg::of(module, entry.function).ok_or("the entry point has no body")?;
    let mut selector = Selector { module, program: Program::default(), registers: HashMap::new() };
    for block in cfg.blocks() {
        let mut steps = Vec::new();
        for &inst in block.insts() {
            steps.push(selector.inst(inst)?);
        }
        steps.push(selector.phi_moves(&cfg, block.id())?);
        steps.extend(selector.terminator(block.terminator())?);
        selector.program.blocks.push(steps);
    }
    Ok(selector.program)
}

impl Selector<'_> {
    fn new_register(&mut self, bits: u64) -> Register {
        self.program.registers.push(bits);
        self.program.registers.len() - 1
    }

    /// Each value gets a register of its own, and a constant's starts with its bits.
    fn register(&mut self, value: Value) -> Result<Register> {
        let ty = self.module.type_of(value);
        if ty.is_vector() || matches!(self.module.def(value), Def::Variable(_)) {
            return Err(format!("the machine has no `{}`", self.module.display_type(ty)).into());
        }
        if !self.registers.contains_key(&value) {
            let register = self.new_register(self.module.as_scalar(value).unwrap_or(0));
            self.registers.insert(value, register);
        }
        Ok(self.registers[&value])
    }

    fn inst(&mut self, inst: InstRef<'_>) -> Result<Step> {
        let module = self.module;
        let lacks = || format!("the machine has no such `{}`", inst.op());
        let values = inst.results().iter().chain(inst.operands());
        let types: Vec<Type> = values.clone().map(|&value| module.type_of(value)).collect();
        let registers = values.map(|&value| self.register(value)).collect::<Result<Vec<_>>>()?;
        let is_word = |position: usize| matches!(types[position], Type::I32 | Type::F32);
        Ok(match (inst.op(), &registers[..]) {
            (Op::Escape, &[to, from]) => Step::Move(vec![(to, from)]),
            (Op::SystemValue, &[to, _])
                if inst.builtin() == Some(BuiltIn::LocalInvocationIndex) =>
            {
                Step::Invocation { to }
            }
            // The machine numbers its buffers by their bindings in set 0.
            (Op::Descriptor, &[to, _])
                if inst.set() == Some(0) && module.as_scalar(inst.operands()[0]) == Some(0) =>
            {
                Step::Move(vec![(to, self.new_register(inst.binding().unwrap_or(0).into()))])
            }
            (Op::BufferSize, &[to, buffer]) => Step::Size { to, buffer },
            (Op::LoadAt, &[to, buffer, offset]) if is_word(0) => Step::Load { to, buffer, offset },
            (Op::StoreAt, &[buffer, offset, from]) if is_word(2) => {
                Step::Store { from, buffer, offset }
            }
            (op, &[to, ref from @ ..]) if op.info().class == Class::Alu => {
                let mode = EvalMode::new(module.environment());
                let unit =
                    Evaluator::new(op, &types[1..], types[0], inst.attrs(), inst.flags(), mode);
                Step::Alu { to, unit: Unit(op, unit.ok_or_else(lacks)?), from: from.into() }
            }
            _ => return Err(lacks().into()),
        })
    }

    /// Step 3: no edge is critical, so the moves for a phi can end each block that leads to it.
    fn phi_moves(&mut self, cfg: &Cfg<'_>, block: Block) -> Result<Step> {
        let mut moves = Vec::new();
        for phi in cfg.block(block).successors().iter().flat_map(|&next| cfg.block(next).phis()) {
            for (_, value) in phi.incoming().filter(|&(from, _)| from == block) {
                moves.push((self.register(phi.result())?, self.register(value)?));
            }
        }
        Ok(Step::Move(moves))
    }

    fn terminator(&mut self, terminator: Terminator<'_>) -> Result<Vec<Step>> {
        let (tested, cases, default) = match terminator {
            Terminator::End(_) => return Ok(vec![Step::Stop]),
            Terminator::Jump(next) => return Ok(vec![Step::Jump { block: next.index() }]),
            Terminator::Branch { condition, then, otherwise } => {
                (condition, vec![(1, then)], otherwise)
            }
            Terminator::Switch { selector, cases, default } => (selector, cases, default),
        };
        let register = self.register(tested)?;
        let test =
            |(bits, next): (u64, Block)| Step::JumpIfEqual { register, bits, block: next.index() };
        Ok(cases.into_iter().map(test).chain([Step::Jump { block: default.index() }]).collect())
    }
}

impl Program {
    /// Step 4: the machine itself, which runs one invocation.
    fn run(&self, invocation: u32, buffers: &mut [Vec<u8>]) {
        let (mut r, mut steps) = (self.registers.clone(), self.blocks[0].iter());
        while let Some(step) = steps.next() {
            match *step {
                Step::Alu { to, ref unit, ref from } => {
                    let (operands, mut result) = (from.iter().map(|&it| &r[it..=it]), [0]);
                    unit.1.run(&operands.collect::<Vec<_>>(), &mut result);
                    r[to] = result[0];
                }
                Step::Move(ref moves) => {
                    let read: Vec<_> = moves.iter().map(|&(to, from)| (to, r[from])).collect();
                    read.into_iter().for_each(|(to, bits)| r[to] = bits);
                }
                Step::Invocation { to } => r[to] = invocation.into(),
                Step::Size { to, buffer } => r[to] = buffers[r[buffer] as usize].len() as u64,
                Step::Load { to, buffer, offset } => {
                    let word = &buffers[r[buffer] as usize][r[offset] as usize..][..4];
                    r[to] = word.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                }
                Step::Store { from, buffer, offset } => {
                    let word = &mut buffers[r[buffer] as usize][r[offset] as usize..][..4];
                    word.copy_from_slice(&(r[from] as u32).to_le_bytes());
                }
                Step::JumpIfEqual { register, bits, .. } if r[register] != bits => {}
                Step::JumpIfEqual { block, .. } | Step::Jump { block } => {
                    steps = self.blocks[block].iter()
                }
                Step::Stop => break,
            }
        }
    }
}
