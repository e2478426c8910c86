//! Entry points, and the functions and variables that each reaches.

use std::ops::Range;

use hashbrown::HashSet;
use spirv::ExecutionModel;

use super::NONE;
use super::prelude::*;
use crate::decode::{Operands, Text};
use crate::grammar::pairs;

/// A set of stages.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct StageSet(u32);

impl StageSet {
    pub const fn of(mut stages: &[Stage]) -> Self {
        let mut bits = 0;
        while let [stage, later @ ..] = stages {
            (bits, stages) = (bits | 1 << *stage as u32, later);
        }
        Self(bits)
    }

    pub fn contains(self, stage: Stage) -> bool {
        self.0 >> stage as u32 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |&stage| self.contains(stage))
    }

    /// The first of these stages that is not among `allowed`.
    pub fn outside(self, allowed: &[Stage]) -> Option<Stage> {
        Self(self.0 & !Self::of(allowed).0).iter().next()
    }
}

pub struct EntryPoint<'w> {
    /// The offset of its OpEntryPoint.
    pub at: u32,
    pub model: ExecutionModel,
    pub stage: Stage,
    pub function: Id,
    pub name: Text<'w>,
    pub interface: &'w [Id],
    /// Its place in [`Survey::entry_points`].
    number: usize,
}

pub struct Function {
    /// The offset of its OpFunction.
    at: u32,
    /// From its OpFunction to its OpFunctionEnd.
    pub insts: Range<u32>,
    callees: Vec<u32>,
    stages: StageSet,
    /// The places of its execution modes.
    modes: Vec<u32>,
}

impl Function {
    pub fn new(at: u32, insts: Range<u32>) -> Self {
        let (callees, stages, modes) = Default::default();
        Self { at, insts, callees, stages, modes }
    }
}

pub struct Reach {
    /// For each function, the entry points that reach it.
    entry_points: Vec<Vec<u32>>,
    /// For each entry point, the global variables that it uses, sorted.
    variables: Vec<Vec<Id>>,
}

impl<'w> Survey<'w> {
    pub(super) fn read_entry_points(&mut self) {
        let mut entry_points = Vec::new();
        for inst in self.each(&[Spv::EntryPoint]) {
            let mut rest = Operands::from(inst.args_from(2));
            if let Some(model) = ExecutionModel::from_u32(inst.arg(0))
                && let Some(stage) = pairs::Stages::to_ir(model)
                && let Ok(name) = rest.string()
            {
                let (at, function, number) = (inst.at, inst.arg(1), entry_points.len());
                let interface = rest.rest();
                entry_points.push(EntryPoint {
                    at,
                    model,
                    stage,
                    function,
                    name,
                    interface,
                    number,
                });
            }
        }
        self.entry_points = entry_points;

        let mut functions = std::mem::take(&mut self.functions);
        let numbered = |functions: &[Function], id: Id| number_of(functions, self.def(id));
        for mode in self.each(&[Spv::ExecutionMode, Spv::ExecutionModeId]) {
            let number = numbered(&functions, mode.arg(0));
            if let Some(function) = functions.get_mut(number as usize) {
                function.modes.push(self.insts.partition_point(|inst| inst.at < mode.at) as u32);
            }
        }
        for (op, callee) in CALLS {
            for call in self.each_numbered(op as u16) {
                let caller = number_around(&functions, call);
                let callee = numbered(&functions, call.arg(callee));
                if let Some(caller) = functions.get_mut(caller as usize) {
                    caller.callees.push(callee);
                }
            }
        }
        let mut pending = Vec::new();
        for entry in &self.entry_points {
            pending.push(numbered(&functions, entry.function));
            while let Some(number) = pending.pop() {
                if let Some(function) = functions.get_mut(number as usize)
                    && !function.stages.contains(entry.stage)
                {
                    function.stages.0 |= StageSet::of(&[entry.stage]).0;
                    pending.extend(&function.callees);
                }
            }
        }
        self.functions = functions;
    }

    fn function_numbered(&self, id: Id) -> u32 {
        number_of(&self.functions, self.def(id))
    }

    fn function_of(&self, inst: &Inst<'w>) -> Option<&Function> {
        self.functions.get(number_around(&self.functions, inst) as usize)
    }

    /// The whole of the function that an instruction is in, from OpFunction to OpFunctionEnd.
    pub fn function_around(&self, inst: &Inst<'w>) -> &[Inst<'w>] {
        self.function_of(inst).map_or(&[], |function| self.code(function))
    }

    fn code(&self, function: &Function) -> &[Inst<'w>] {
        &self.insts[function.insts.start as usize..function.insts.end as usize]
    }

    /// The stages that run an instruction.
    pub fn stages(&self, inst: &Inst<'w>) -> StageSet {
        self.function_of(inst).map(|it| it.stages).unwrap_or_default()
    }

    /// An entry point's OpExecutionMode and OpExecutionModeId instructions.
    pub fn modes(&self, entry: &EntryPoint<'w>) -> impl Iterator<Item = &Inst<'w>> {
        let function = self.functions.get(self.function_numbered(entry.function) as usize);
        let places = function.into_iter().flat_map(|function| &function.modes);
        places.take_while(|_| self.spend(1)).map(|&place| &self.insts[place as usize])
    }

    /// The instruction that gives an entry point this mode, whose operands start at its third.
    pub fn mode(&self, entry: &EntryPoint<'w>, mode: ExecutionMode) -> Option<&Inst<'w>> {
        self.modes(entry).find(|inst| inst.arg(1) == mode as u32)
    }

    /// The entry points that run an instruction. [`Self::stages`] costs less.
    pub fn entry_points_running(&self, inst: &Inst<'w>) -> impl Iterator<Item = &EntryPoint<'w>> {
        let function = number_around(&self.functions, inst);
        let numbers = self.reach().entry_points.get(function as usize).into_iter().flatten();
        numbers.take_while(|_| self.spend(1)).map(|&number| &self.entry_points[number as usize])
    }

    /// The global variables that an entry point's code names, sorted.
    pub fn variables_used(&self, entry: &EntryPoint<'w>) -> &[Id] {
        self.reach().variables.get(entry.number).map_or(&[], Vec::as_slice)
    }

    fn reach(&self) -> &Reach {
        self.reach.get_or_init(|| self.find_reach())
    }

    fn find_reach(&self) -> Reach {
        let globals = self.globals_named();
        let mut entry_points = vec![Vec::new(); self.functions.len()];
        let mut walk = |entry: &EntryPoint<'w>| {
            let (mut pending, mut used) =
                (vec![self.function_numbered(entry.function)], Vec::new());
            while let Some(function) = pending.pop().map(|number| number as usize) {
                if let Some(reaching) = entry_points.get_mut(function)
                    && reaching.last() != Some(&(entry.number as u32))
                    && self
                        .spend(1 + self.functions[function].callees.len() + globals[function].len())
                {
                    reaching.push(entry.number as u32);
                    pending.extend(&self.functions[function].callees);
                    used.extend(&globals[function]);
                }
            }
            sorted_set(used)
        };
        let variables = self.entry_points.iter().map(&mut walk).collect();
        Reach { entry_points, variables }
    }

    /// For each function, the global variables that it names, each once.
    fn globals_named(&self) -> Vec<Vec<Id>> {
        let first_function = self.functions.first().map_or(0, |it| it.at);
        let is_global = |&id: &Id| id != 0 && self.def(id).at < first_function;
        let globals = self.variables().map(|it| it.id).filter(is_global);
        let mut unnamed = Unnamed::new(globals, self.ids.dense.len());
        let named_by = |function| {
            let (mut named, mut code) = (Vec::new(), self.code(function));
            // Few words could name one, and only their instructions need the grammar.
            while let (Some(first), Some(last), 1..) = (code.first(), code.last(), unnamed.count)
                && let Some(place) =
                    unnamed.find_in(&self.words[first.at as usize..last.at as usize])
            {
                let near = &code[..code.len().min(place + 1)];
                let holder = near.partition_point(|it| it.at <= first.at + place as u32) - 1;
                self.for_each_id(&code[holder], |id, _| named.extend(unnamed.remove(id)));
                code = &code[holder + 1..];
            }
            named.iter().for_each(|&id| unnamed.insert(id));
            named
        };
        self.functions.iter().map(named_by).collect()
    }
}

/// The global variables that a function has yet to name.
struct Unnamed {
    /// By id, with a last entry that stands for all higher ones.
    dense: Vec<bool>,
    sparse: HashSet<Id>,
    count: usize,
}

impl Unnamed {
    fn new(ids: impl Iterator<Item = Id>, dense: usize) -> Self {
        let mut set = Self { dense: vec![false; dense + 1], sparse: HashSet::new(), count: 0 };
        ids.for_each(|id| set.insert(id));
        set
    }

    fn insert(&mut self, id: Id) {
        let place = (id as usize).min(self.dense.len() - 1);
        let was_marked = std::mem::replace(&mut self.dense[place], true);
        let is_sparse = place + 1 == self.dense.len();
        self.count += usize::from(if is_sparse { self.sparse.insert(id) } else { !was_marked });
    }

    fn remove(&mut self, id: Id) -> Option<Id> {
        let last = self.dense.len() - 1;
        let is_found = match self.dense[..last].get_mut(id as usize) {
            Some(is_marked) => std::mem::take(is_marked),
            None => self.sparse.remove(&id),
        };
        self.count -= usize::from(is_found);
        is_found.then_some(id)
    }

    /// The place of the first word that may be one of them.
    fn find_in(&self, words: &[u32]) -> Option<usize> {
        let last = self.dense.len().checked_sub(1)?;
        let is_marked = |&word: &u32| self.dense[last.min(word as usize)];
        let is_clear = |run: &&[u32; 8]| !run.iter().fold(false, |any, it| any | is_marked(it));
        let start = 8 * words.as_chunks().0.iter().take_while(is_clear).count();
        Some(start + words[start..].iter().position(is_marked)?)
    }
}

/// The number of the function that an instruction is in.
fn number_around(functions: &[Function], inst: &Inst<'_>) -> u32 {
    match inst.is_in_function {
        true => functions.partition_point(|it| it.at <= inst.at) as u32 - 1,
        false => NONE,
    }
}

/// The number of the function that an OpFunction starts.
fn number_of(functions: &[Function], inst: &Inst<'_>) -> u32 {
    if inst.op == Spv::Function { number_around(functions, inst) } else { NONE }
}

/// The opcodes that call a function, and the operand that names it.
const CALLS: [(Spv, usize); 3] = [
    (Spv::FunctionCall, 0),
    (Spv::CooperativeMatrixPerElementOpNV, 1),
    (Spv::CooperativeMatrixReduceNV, 2),
];

fn sorted_set(mut ids: Vec<Id>) -> Vec<Id> {
    ids.sort_unstable();
    ids.dedup();
    ids
}
