//! Turns private variables into locals, so that they can be split and promoted.

use hashbrown::HashSet;
use slotmap::SecondaryMap;
use spv2ir_ir::{
    Access, Attr, Builder, Cursor, Def, Event, Function, InstRef, Linkage, Module, Op, Region,
    Space, Value, Variable, VariableDef, Walk,
};

use crate::rewrite::query::{bodies, may_use_pointer, root_variable};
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
    let mut uses: Uses = candidates.map(|(variable, _)| (variable, Usage::default())).collect();
    survey(module, &mut uses);
    let mut progress = false;
    uses.retain(|variable, usage| {
        let def = module.variable_mut(variable);
        let is_initialized = def.initializer.is_some();
        let moves = !usage.is_pinned && !usage.is_shared && (usage.is_written || !is_initialized);
        // A variable that moves stays behind as the source of its initializer.
        if is_initialized && (moves || !usage.is_pinned && !usage.is_written) {
            def.qualifiers.access |= Access::READ_ONLY;
            progress = true;
        }
        moves
    });
    if !uses.is_empty() {
        for body in bodies(module) {
            progress |= use_locals(module, body, &mut uses);
        }
    }
    progress
}

type Uses = SecondaryMap<Variable, Usage>;

#[derive(Default)]
struct Usage {
    is_written: bool,
    /// A function that can be called uses it.
    is_shared: bool,
    /// A pointer into it goes where its type cannot be changed.
    is_pinned: bool,
    /// The function being rewritten, and the local that stands for it there.
    local: Option<(Region, Value)>,
}

fn survey(module: &Module, uses: &mut Uses) {
    let called: HashSet<Function> = match module.functions().nth(1) {
        None => HashSet::new(),
        Some(_) => module.insts().filter_map(InstRef::callee).collect(),
    };
    let mut started: HashSet<Function> = module.entry_points.iter().map(|it| it.function).collect();
    started.retain(|&it| !called.contains(&it) && !module.function(it).linkage.is_exported());
    let mut constants: Vec<Value> =
        module.variables().filter_map(|(_, def)| def.initializer).collect();
    for (function, def) in module.functions() {
        let is_shared = !started.contains(&function);
        let Some(body) = def.body() else { continue };
        for_each_non_arithmetic(module, body, |inst| {
            for (position, &operand) in inst.operands().iter().enumerate() {
                if module.type_of(operand).space() != Some(Space::Private) {
                    continue;
                }
                let Some(usage) =
                    root_variable(module, operand).and_then(|root| uses.get_mut(root))
                else {
                    constants.push(operand);
                    continue;
                };
                usage.is_shared |= is_shared;
                match (inst.op(), position) {
                    (Op::Member | Op::Index | Op::Load, 0) | (Op::Copy, 1) => {}
                    (Op::Store | Op::Copy, 0) => usage.is_written = true,
                    _ => usage.is_pinned = true,
                }
            }
        });
    }
    pin_addresses(module, constants, uses);
}

/// Pins the variables that these constants point into.
fn pin_addresses(module: &Module, mut constants: Vec<Value>, uses: &mut Uses) {
    let mut seen = HashSet::new();
    while let Some(constant) = constants.pop() {
        match module.def(constant) {
            Def::Variable(variable) => {
                uses.get_mut(variable).into_iter().for_each(|it| it.is_pinned = true)
            }
            Def::Constant(whole) if seen.insert(constant) => constants.extend(whole.parts()),
            _ => {}
        }
    }
}

fn use_locals(module: &mut Module, body: Region, uses: &mut Uses) -> bool {
    let (mut walk, mut progress) = (Walk::new(body), false);
    while let Some(event) = walk.step(module) {
        let Event::Inst(inst) = event else { continue };
        if !may_use_pointer(module.inst(inst).op()) {
            continue;
        }
        for position in 0..module.inst(inst).operands().len() {
            let operand = module.inst(inst).operands()[position];
            let is_private = module.type_of(operand).space() == Some(Space::Private);
            let Some(Def::Variable(variable)) = is_private.then(|| module.def(operand)) else {
                continue;
            };
            let Some(usage) = uses.get_mut(variable) else { continue };
            let local = match usage.local {
                Some((owner, local)) if owner == body => local,
                _ => declare(module, body, variable),
            };
            usage.local = Some((body, local));
            module.operands_mut(inst)[position] = local;
            progress = true;
        }
        let view = module.inst(inst);
        if matches!(view.op(), Op::Member | Op::Index)
            && module.type_of(view.operands()[0]).space() == Some(Space::Function)
        {
            let result = view.result();
            module.set_type(result, module.type_of(result).in_space(Space::Function));
        }
    }
    progress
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
