//! Turns private variables into locals, so that they can be split and promoted.

use hashbrown::HashSet;
use spv2ir_ir::{
    Access, Attr, Builder, Cursor, Def, Function, Inst, InstRef, Linkage, Module, Op, Region,
    Space, Value, Variable, VariableDef,
};

use crate::rewrite::SideTable;
use crate::rewrite::walk::for_each_non_arithmetic;

/// Gives an entry point a local in place of each private variable that it shares with no function
/// that it calls. A private variable that keeps its initializer is marked read-only instead.
pub fn localize_variables(module: &mut Module) -> bool {
    let is_candidate = |def: &VariableDef| {
        let is_constant = def.qualifiers.access.contains(Access::READ_ONLY);
        def.space() == Space::Private && def.linkage == Linkage::Internal && !is_constant
    };
    if !module.variables().any(|(_, def)| is_candidate(def)) {
        return false;
    }
    let candidates = module.variables().filter(|(_, def)| is_candidate(def));
    let mut uses = Uses::new(module, candidates.map(|(variable, _)| variable));
    uses.survey(module);
    let mut progress = false;
    for usage in &mut uses.variables {
        let def = module.variable_mut(usage.variable);
        let is_initialized = def.initializer.is_some();
        usage.moves = !usage.is_pinned && !usage.is_shared && (usage.is_written || !is_initialized);
        // A variable that moves stays behind as the source of its initializer.
        if is_initialized && (usage.moves || !usage.is_pinned && !usage.is_written) {
            def.qualifiers.access |= Access::READ_ONLY;
            progress = true;
        }
    }
    uses.use_locals(module) || progress
}

struct Usage {
    variable: Variable,
    is_written: bool,
    /// A function that can be called uses it.
    is_shared: bool,
    /// A pointer into it goes where its type cannot be changed.
    is_pinned: bool,
    moves: bool,
    /// The function being rewritten, and the local that stands for it there.
    local: Option<(Region, Value)>,
}

/// An operand that points into a variable.
struct User {
    body: Region,
    inst: Inst,
    position: u32,
    /// The place of the variable in [`Uses::variables`].
    number: u32,
}

struct Uses {
    variables: Vec<Usage>,
    /// For a pointer into one of those, one more than its place.
    numbers: SideTable<Value, u32>,
    /// Those that must change if their variable moves, in the order of the text.
    users: Vec<User>,
}

impl Uses {
    fn new(module: &Module, candidates: impl Iterator<Item = Variable>) -> Self {
        let (mut variables, mut numbers) = (Vec::new(), SideTable::with_len(module.value_count()));
        for variable in candidates {
            let (is_written, is_shared, is_pinned, moves, local) = Default::default();
            variables.push(Usage { variable, is_written, is_shared, is_pinned, moves, local });
            numbers[module.variable(variable).pointer()] = variables.len() as u32;
        }
        Self { variables, numbers, users: Vec::with_capacity(module.inst_count() / 2) }
    }

    fn survey(&mut self, module: &Module) {
        let called: HashSet<Function> = match module.functions().nth(1) {
            None => HashSet::new(),
            Some(_) => module.insts().filter_map(InstRef::callee).collect(),
        };
        let mut started: HashSet<Function> =
            module.entry_points.iter().map(|it| it.function).collect();
        started.retain(|&it| !called.contains(&it) && !module.function(it).linkage.is_exported());
        let mut constants: Vec<Value> =
            module.variables().filter_map(|(_, def)| def.initializer).collect();
        for (function, def) in module.functions() {
            let is_shared = !started.contains(&function);
            let Some(body) = def.body() else { continue };
            for_each_non_arithmetic(module, body, |inst| {
                for (position, &operand) in (0..).zip(inst.operands()) {
                    if !module.type_of(operand).points_into(Space::Private) {
                        continue;
                    }
                    match self.numbers[operand].checked_sub(1) {
                        Some(number) => self.note(
                            inst,
                            User { body, inst: inst.id(), position, number },
                            is_shared,
                        ),
                        None => constants.push(operand),
                    }
                }
            });
        }
        self.pin_addresses(module, constants);
    }

    #[inline(always)]
    fn note(&mut self, inst: InstRef<'_>, user: User, is_shared: bool) {
        let usage = &mut self.variables[user.number as usize];
        usage.is_shared |= is_shared;
        match (inst.op(), user.position) {
            (Op::Member | Op::Index, 0) => self.numbers[inst.result()] = user.number + 1,
            (Op::Load, 0) | (Op::Copy, 1) => {}
            (Op::Store | Op::Copy, 0) => usage.is_written = true,
            _ => usage.is_pinned = true,
        }
        self.users.push(user);
    }

    /// Pins the variables that these constants point into.
    fn pin_addresses(&mut self, module: &Module, mut constants: Vec<Value>) {
        let mut seen = HashSet::new();
        while let Some(constant) = constants.pop() {
            if let Some(number) = self.numbers[constant].checked_sub(1) {
                self.variables[number as usize].is_pinned = true;
            } else if let Some(whole) =
                module.as_constant(constant).filter(|_| seen.insert(constant))
            {
                constants.extend(whole.parts());
            }
        }
    }

    fn use_locals(&mut self, module: &mut Module) -> bool {
        let mut progress = false;
        for &User { body, inst, position, number } in &self.users {
            let usage = &mut self.variables[number as usize];
            if !usage.moves {
                continue;
            }
            progress = true;
            let view = module.inst(inst);
            let is_whole =
                matches!(module.def(view.operands()[position as usize]), Def::Variable(_));
            if matches!(view.op(), Op::Member | Op::Index) {
                let result = view.result();
                module.set_type(result, module.type_of(result).in_space(Space::Function));
            }
            if is_whole {
                let local = match usage.local {
                    Some((owner, local)) if owner == body => local,
                    _ => declare(module, body, usage.variable),
                };
                usage.local = Some((body, local));
                module.operands_mut(inst)[position as usize] = local;
            }
        }
        progress
    }
}

/// Adds a local that starts out as a variable does.
fn declare(module: &mut Module, body: Region, variable: Variable) -> Value {
    let def = module.variable(variable);
    let (name, pointer, initializer) = (def.name, def.pointer(), def.initializer);
    let align = def.qualifiers.align.map(Attr::Align);
    let ty = module.type_of(pointer).in_space(Space::Function);
    let mut builder = Builder::new(module, Cursor::Start(body));
    let local = builder.value(Op::Local, &[], align.as_slice(), ty);
    if initializer.is_some() {
        builder.copy(local, pointer);
    }
    module.set_value_name(local, name);
    local
}
