//! Runs a [`Program`]: workgroups one after another, and their subgroups in turns.

mod access;
mod atomic;
mod builtin;
pub(super) mod graphics;
mod group;
mod handlers;
mod image;
mod matrix;
mod pointer;
mod printf;
mod sample;
mod steps;
mod watch;

use std::cell::OnceCell;
use std::io::Write;

use smallvec::SmallVec;
use spv2ir_ir::{Inst, InstRef, Module, Printer, Scalar, Value};

use super::error::{Error, ErrorKind, Invocation, Result};
use super::memory::{Memory, Pointer};
use super::program::{Mask, Program, Register, Step, lanes_of};
use super::races::Races;
use super::{Options, Progress};
pub(super) use builtin::check_builtin;
pub(super) use handlers::{collective, handler, takes_offset, unreachable};
pub(super) use image::{handle_of, load_handle};
pub(super) use pointer::pick_descriptor;

/// Runs an instruction for the current subgroup, given the register of its address.
pub(super) type Handler = fn(&mut Machine<'_>, InstRef<'_>, Register) -> Result;
/// Runs an instruction for a whole workgroup.
pub(super) type Collective = fn(&mut Machine<'_>, InstRef<'_>, &mut [Subgroup]) -> Result;

/// One lane's value.
pub(super) type Words = SmallVec<[u64; 4]>;

/// The bytes that can be moved for the price of a step.
const BYTES_PER_STEP: u64 = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Running,
    /// At a [`Step::Collective`].
    Waiting,
    Finished,
}

#[derive(Default)]
pub(super) struct Subgroup {
    registers: Vec<u64>,
    parked: Vec<Mask>,
    active: Mask,
    /// The lanes that hold an invocation.
    present: Mask,
    /// The local index of the invocation in lane 0.
    first: usize,
    /// The step that it is at.
    step: u32,
    /// The steps of the calls that it is in.
    calls: Vec<u32>,
    state: State,
}

pub(super) struct Machine<'a> {
    module: &'a Module,
    program: &'a Program<'a>,
    options: &'a Options,
    log: &'a mut dyn Write,
    printer: OnceCell<Printer<'a>>,
    /// That of the stage of a draw whose turn it is not.
    other_printer: OnceCell<Printer<'a>>,
    graphics: graphics::Graphics<'a>,
    memory: Memory,
    races: Option<Races>,
    steps_left: u64,
    /// Its steps are those at the last report.
    progress: Progress,
    workgroup: [u32; 3],
    /// The subgroup whose turn it is.
    current: Subgroup,
}

pub(super) fn execute<'a>(
    program: &'a Program<'a>,
    memory: Memory,
    options: &'a Options,
    log: &'a mut dyn Write,
) -> Result<Memory> {
    let mut machine = Machine::new(program, memory, options, log);
    machine.check_traced_invocation()?;
    let mut subgroups: Vec<_> =
        (0..program.subgroups()).map(|n| Subgroup::new(program, n)).collect();
    for number in 0..program.groups.map(u128::from).iter().product() {
        (machine.workgroup, machine.progress.done) = (machine.workgroup_id(number), number as u64);
        machine.start_workgroup(&mut subgroups)?;
        machine.finish_workgroup(&mut subgroups)?;
    }
    Ok(machine.memory)
}

pub(super) fn step_limit(limit: u64) -> Error {
    Error::new(ErrorKind::StepLimit, format_args!("the run exceeded its step limit of {limit}"))
}

impl Subgroup {
    fn new(program: &Program<'_>, number: usize) -> Self {
        let mut registers = vec![0; program.register_words];
        for &(row, word) in &program.constants {
            registers[row as usize..][..program.lanes].fill(word);
        }
        let first = number * program.lanes;
        let present = Mask::MAX >> (128 - program.lanes.min(program.invocations() - first));
        Self {
            registers,
            parked: vec![0; program.slots as usize],
            present,
            first,
            ..Self::default()
        }
    }

    fn lane(&self, program: &Program<'_>, register: Register, lane: usize) -> Words {
        self.registers[register.words()].iter().skip(lane).step_by(program.lanes).copied().collect()
    }

    fn set_lane(&mut self, program: &Program<'_>, register: Register, lane: usize, words: &[u64]) {
        let slots = self.registers[register.words()].iter_mut().skip(lane).step_by(program.lanes);
        slots.zip(words).for_each(|(slot, &word)| *slot = word);
    }

    fn first_lane(&self) -> usize {
        lanes_of(self.active).next().unwrap_or(0)
    }
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Program<'a>,
        memory: Memory,
        options: &'a Options,
        log: &'a mut dyn Write,
    ) -> Self {
        Self {
            module: program.module,
            program,
            options,
            log,
            printer: OnceCell::new(),
            other_printer: OnceCell::new(),
            graphics: Default::default(),
            memory,
            races: options
                .check_races
                .then(|| Races::new(program.invocations(), options.max_memory)),
            steps_left: options.max_steps,
            progress: Progress {
                total: program.groups.iter().fold(1, |total, &n| total.saturating_mul(n.into())),
                ..Progress::default()
            },
            workgroup: [0; 3],
            current: Subgroup::default(),
        }
    }

    fn start_workgroup(&mut self, subgroups: &mut [Subgroup]) -> Result {
        let bytes = self.memory.start_workgroup();
        self.spend(bytes as u64 / BYTES_PER_STEP)?;
        self.write_builtins()?;
        if let Some(races) = &mut self.races {
            races.start_workgroup();
        }
        for subgroup in subgroups.iter_mut() {
            (subgroup.step, subgroup.state) = (self.program.entry, State::Running);
            subgroup.active = subgroup.present;
        }
        Ok(())
    }

    fn finish_workgroup(&mut self, subgroups: &mut [Subgroup]) -> Result {
        loop {
            for subgroup in subgroups.iter_mut().filter(|subgroup| subgroup.state == State::Running)
            {
                self.with(subgroup, Self::run_subgroup)?;
                self.report_progress();
            }
            if subgroups.iter().any(|subgroup| subgroup.state == State::Running) {
                continue;
            }
            match subgroups.iter().position(|subgroup| subgroup.state == State::Waiting) {
                Some(leader) => self.meet(subgroups, leader)?,
                None => return Ok(()),
            }
        }
    }

    /// Makes a subgroup the current one for a while, and says where any error arose.
    fn with(&mut self, subgroup: &mut Subgroup, work: impl FnOnce(&mut Self) -> Result) -> Result {
        std::mem::swap(&mut self.current, subgroup);
        let outcome = work(self).map_err(|error| self.locate_error(error));
        std::mem::swap(&mut self.current, subgroup);
        outcome
    }

    #[cold]
    fn locate_error(&self, error: Error) -> Error {
        if error.inst().is_some() {
            return error;
        }
        self.blame(error, self.current.first_lane()).at(self.module, self.inst())
    }

    /// Runs the collective step at which `leader` waits, now that no subgroup can go on.
    fn meet(&mut self, subgroups: &mut [Subgroup], leader: usize) -> Result {
        let Subgroup { step, calls, .. } = &subgroups[leader];
        let inst = self.module.inst(self.program.insts[*step as usize]);
        let absentee = subgroups.iter().find_map(|other| {
            let is_here =
                other.state == State::Waiting && other.step == *step && other.calls == *calls;
            let absent = other.present & !if is_here { other.active } else { 0 };
            lanes_of(absent).next().map(|lane| other.first + lane)
        });
        if let Some(absentee) = absentee {
            return self.with(&mut subgroups[leader], |machine| Err(machine.absent(absentee)));
        }
        if let Step::Collective(collective) = self.program.steps[*step as usize] {
            collective(self, inst, subgroups)?;
        }
        for subgroup in subgroups {
            (subgroup.step, subgroup.state) = (subgroup.step + 1, State::Running);
        }
        Ok(())
    }

    #[cold]
    fn absent(&self, invocation: usize) -> Error {
        let ([x, y, z], op) = (self.global_id(invocation), self.module.inst(self.inst()).op());
        let message = format!("not all invocations reach this {op}: {x},{y},{z} does not");
        Error::new(ErrorKind::Barrier, message)
    }

    fn spend(&mut self, steps: u64) -> Result {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.ok_or_else(|| step_limit(self.options.max_steps))?;
        Ok(())
    }

    fn inst(&self) -> Inst {
        self.program.insts[self.current.step as usize]
    }

    fn printer(&self) -> &Printer<'a> {
        self.printer.get_or_init(|| Printer::new(self.module))
    }

    #[cold]
    fn blame(&self, error: Error, lane: usize) -> Error {
        error.by(self.invocation(lane))
    }

    fn invocation(&self, lane: usize) -> Invocation {
        let named = self.graphics.names.get(lane).copied();
        named.unwrap_or_else(|| Invocation::Global(self.global_id(self.current.first + lane)))
    }

    /// Does something for each active lane, and blames any error on that lane.
    #[inline]
    fn each_lane(&mut self, mut work: impl FnMut(&mut Self, usize) -> Result) -> Result {
        for lane in lanes_of(self.current.active) {
            if let Err(error) = work(self, lane) {
                return Err(self.blame(error, lane));
            }
        }
        Ok(())
    }

    /// Sets the components of an instruction's result in each active lane.
    fn define_components<W: AsRef<[u64]>>(
        &mut self,
        inst: InstRef<'_>,
        mut components: impl FnMut(&mut Self, usize) -> Result<W>,
    ) -> Result {
        self.each_lane(|machine, lane| {
            let words = components(machine, lane)?;
            machine.set(inst.result(), lane, words.as_ref());
            Ok(())
        })
    }

    /// Sets an instruction's scalar result in each active lane, cut to its width.
    fn define(
        &mut self,
        inst: InstRef<'_>,
        mut word: impl FnMut(&mut Self, usize) -> Result<u64>,
    ) -> Result {
        let mask = self.scalar(inst.result()).mask();
        self.define_components(inst, |machine, lane| Ok([word(machine, lane)? & mask]))
    }

    /// The element of a value, where a pointer or a handle is a word.
    fn scalar(&self, value: Value) -> Scalar {
        self.module.type_of(value).element().unwrap_or(Scalar::I64)
    }

    fn get(&self, value: Value, lane: usize) -> Words {
        self.current.lane(self.program, self.program.register(value), lane)
    }

    fn set(&mut self, value: Value, lane: usize, words: &[u64]) {
        self.current.set_lane(self.program, self.program.register(value), lane, words);
    }

    /// The first component of a value.
    fn word(&self, value: Value, lane: usize) -> u64 {
        self.current.registers[self.program.register(value).start as usize + lane]
    }

    fn operand(&self, inst: InstRef<'_>, position: usize, lane: usize) -> u64 {
        self.word(inst.operands()[position], lane)
    }

    #[inline]
    fn pointer(&self, register: Register, lane: usize) -> Pointer {
        Pointer(self.current.registers[register.start as usize + lane])
    }
}
