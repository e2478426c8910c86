//! Turns the code that an entry point reaches into a [`Program`].

mod control;
mod globals;
mod graphics;
mod operations;

use hashbrown::HashMap;
use spv2ir_ir::{
    CallGraph, Def, Environment, EvalMode, Function, Inst, InstRef, Module, Op, Printer, Scope,
    Type, TypeKind, Value, Variable,
};
use spv2ir_passes::analysis::Divergence;
use spv2ir_passes::rewrite::SideTable;

use super::Options;
use super::error::{Error, Result};
use super::memory::{Memory, Pointer};
use super::program::{Program, Register, Step};
use crate::dispatch::{Dispatch, Launch};

/// What the uses of a value ask of its register.
#[derive(Clone, Copy, Default)]
struct Uses {
    escapes: bool,
    /// Something other than a load or a store takes it as a pointer.
    is_addressed: bool,
}

struct Decoder<'m> {
    module: &'m Module,
    options: &'m Options,
    program: Program<'m>,
    memory: Memory,
    divergence: Option<Divergence>,
    printer: std::cell::OnceCell<Printer<'m>>,
    /// The instruction that new steps come from.
    inst: Inst,
    uses: SideTable<Value, Uses>,
    /// Each lane's last value of a result that escapes its region.
    last_values: HashMap<Value, Register>,
    /// The content of a local that is only loaded and stored whole, and so needs no memory.
    promoted: HashMap<Value, Register>,
    functions: HashMap<Function, control::Callee>,
    constructs: HashMap<Inst, control::Construct>,
    variables: HashMap<Variable, Pointer>,
    /// The variables whose initializers are still to be written.
    uninitialized: Vec<(Variable, Pointer)>,
    push: Pointer,
    /// What all workgroup blocks share.
    blocks: Option<Pointer>,
    /// Of the types of inputs and outputs.
    measures: HashMap<Type, graphics::Measure>,
    /// The scalars before each member of those.
    member_starts: HashMap<(Type, u32), u32>,
}

/// Decodes the stages of a pipeline, which share one memory and so one size of workgroup.
pub(super) fn decode<'m>(
    stages: &[(&'m Module, Launch<'m>)],
    dispatch: &Dispatch,
    options: &'m Options,
) -> Result<(Vec<Program<'m>>, Memory)> {
    let (first, launch) = stages[0];
    let has_short_addresses = first.environment() == Environment::Kernel32;
    let mut memory =
        Memory::new(launch.invocations() as usize, has_short_addresses, options.max_memory);
    let push = globals::bind(&mut memory, dispatch)?;
    let mut programs = Vec::new();
    for (position, &(module, launch)) in stages.iter().enumerate() {
        let mut decoder = Decoder::new(module, launch, dispatch, options, memory, push);
        decoder.entry_point(dispatch).map_err(|error| error.in_stage(position))?;
        memory = decoder.memory;
        programs.push(decoder.program);
    }
    memory.lay_out();
    Ok((programs, memory))
}

impl<'m> Decoder<'m> {
    fn new(
        module: &'m Module,
        launch: Launch<'m>,
        dispatch: &Dispatch,
        options: &'m Options,
        memory: Memory,
        push: Pointer,
    ) -> Self {
        let program = Program {
            module,
            launch,
            groups: dispatch.groups,
            global_offset: dispatch.global_offset,
            mode: EvalMode::new(module.environment()).float_controls(&launch.entry.info),
            lanes: launch.subgroup_size.min(launch.invocations()) as usize,
            steps: Vec::new(),
            insts: Vec::new(),
            entry: 0,
            registers: vec![Register::default(); module.value_count()],
            register_words: 0,
            constants: Vec::new(),
            slots: 0,
            builtins: Vec::new(),
            interface: Default::default(),
        };
        Self {
            module,
            options,
            memory,
            program,
            divergence: options.check_divergence.then(|| Divergence::of(module)),
            printer: Default::default(),
            inst: Inst::default(),
            uses: SideTable::default(),
            last_values: HashMap::new(),
            promoted: HashMap::new(),
            functions: HashMap::new(),
            constructs: HashMap::new(),
            variables: HashMap::new(),
            uninitialized: Vec::new(),
            push,
            blocks: None,
            measures: HashMap::new(),
            member_starts: HashMap::new(),
        }
    }

    fn entry_point(&mut self, dispatch: &Dispatch) -> Result {
        let functions =
            CallGraph::of(self.module).callees_first([self.program.launch.entry.function]);
        let functions = functions.map_err(|function| {
            let function = self.printer().function(function);
            Error::unsupported(format_args!("{function}, which calls itself"))
        })?;
        self.declare_interface()?;
        functions.into_iter().try_for_each(|function| self.function(function))?;
        self.start(dispatch)?;
        self.initialize_variables()
    }

    fn printer(&self) -> &Printer<'m> {
        self.printer.get_or_init(|| Printer::new(self.module))
    }

    fn note_uses(&mut self, inst: InstRef<'_>) {
        for (position, operand) in inst.operands().iter().enumerate() {
            let uses = &mut self.uses[*operand];
            uses.escapes |= inst.op() == Op::Escape;
            uses.is_addressed |= position > 0 || !matches!(inst.op(), Op::Load | Op::Store);
        }
    }

    fn here(&self) -> u32 {
        self.program.steps.len() as u32
    }

    fn emit(&mut self, step: Step) {
        self.program.steps.push(step);
        self.program.insts.push(self.inst);
    }

    fn allocate(&mut self, ty: Type) -> Result<Register> {
        let rows = match self.module.types.kind(ty) {
            TypeKind::CooperativeMatrix(matrix) if matrix.scope != Scope::Subgroup => {
                let scope = matrix.scope;
                return Err(Error::unsupported(format_args!(
                    "a cooperative matrix of {scope} scope"
                )));
            }
            TypeKind::CooperativeMatrix(_) => self.program.shape(ty).count,
            _ => ty.count(),
        };
        let (start, len) =
            (self.program.register_words as u64, u64::from(rows) * self.program.lanes as u64);
        let fits = start + len <= u32::MAX.into();
        let bytes = if fits { 8 * len * self.program.subgroups() as u64 } else { u64::MAX };
        self.memory.reserve(bytes, "holding every invocation's values")?;
        self.program.register_words += len as usize;
        Ok(Register { start: start as u32, len: len as u32 })
    }

    /// A register that holds these components in every lane. The last one repeats.
    fn constant(&mut self, ty: Type, components: &[u64]) -> Result<Register> {
        let register = self.allocate(ty)?;
        let rows = register.words().step_by(self.program.lanes);
        let words = components.iter().chain(components.last().into_iter().cycle());
        self.program.constants.extend(rows.zip(words).map(|(row, &word)| (row as u32, word)));
        Ok(register)
    }

    /// The register of a value, which is made at its first mention. An instruction mentions its
    /// operands first, so they lie before its results.
    fn register(&mut self, value: Value) -> Result<Register> {
        if self.program.register(value).len == 0 {
            let ty = self.module.type_of(value);
            self.program.registers[value.index()] = match self.module.def(value) {
                Def::Result(_) | Def::Param(_) => self.allocate(ty)?,
                _ => {
                    let components = self.components(value)?;
                    self.constant(ty, &components)?
                }
            };
        }
        Ok(self.program.register(value))
    }

    fn registers(&mut self, values: &[Value]) -> Result<Vec<Register>> {
        values.iter().map(|&value| self.register(value)).collect()
    }

    /// Moves values at once, as if all were read before any is written.
    fn moves(&mut self, to: &[Register], from: &[Value]) -> Result {
        let written: hashbrown::HashSet<_> = to.iter().copied().collect();
        let mut moves = Vec::with_capacity(to.len());
        for (&to, &value) in to.iter().zip(from) {
            let mut from = self.register(value)?;
            if from == to {
                continue;
            }
            if written.contains(&from) {
                let spare = self.allocate(self.module.type_of(value))?;
                self.emit(Step::Copy { to: spare, from });
                from = spare;
            }
            moves.push(Step::Move { to, from });
        }
        moves.into_iter().for_each(|step| self.emit(step));
        Ok(())
    }

    /// The steps that watch values which have just been defined, for the checks that are on.
    fn observe(&mut self, values: &[Value], is_heading: bool) -> Result {
        if self.options.trace.is_some() && (is_heading || !values.is_empty()) {
            let shown = values.iter().filter(|value| !self.promoted.contains_key(*value));
            let values: Box<[Value]> = shown.copied().collect();
            self.registers(&values)?;
            self.emit(Step::Trace { is_heading, values });
        }
        for &value in values {
            if self.divergence.as_ref().is_some_and(|divergence| divergence.is_uniform(value)) {
                self.register(value)?;
                self.emit(Step::CheckUniform(value));
            }
        }
        Ok(())
    }
}
