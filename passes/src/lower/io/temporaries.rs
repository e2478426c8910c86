//! Outputs through private variables.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Builder, CallGraph, Cursor, Def, Function, Inst, InstRef, Linkage, Module, Op, Properties,
    Region, Space, Stage, TypeError, Value, Variable,
};

use crate::Error;
use crate::analysis::slots::{Step, path};
use crate::rewrite::copy::Part;
use crate::rewrite::edit::{add_scope, make_exit};
use crate::rewrite::query::{may_use_pointer, pointee, require_specialized, root_variable};

/// Keeps outputs in private variables, and writes them once: at the end of the entry point, or in a
/// geometry shader before each `emit_vertex`. No output is then read. Optimize afterwards, to turn
/// those variables into values.
///
/// It leaves an output that is already written that way, and one whose address goes to a call. It
/// also leaves tessellation control, task and mesh shaders, whose invocations share their outputs.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OutputTemporaries;

impl OutputTemporaries {
    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-output-temporaries")?;
        let mut outputs = candidates(module);
        if outputs.is_empty() {
            return Ok(false);
        }
        let Some(users) = survey(module, &mut outputs) else { return Ok(false) };
        outputs.retain(|_, output| !output.is_pinned);
        outputs.iter_mut().for_each(|(variable, output)| output.finish(module, variable));
        if !outputs.values().any(|it| it.is_untidy) {
            return Ok(false);
        }
        // Joining the returns would bury the stores that are tidy so far.
        let is_nested = |it: InstRef<'_>| module.region(it.parent()).construct().is_some();
        let joins_returns = module.insts_of(Op::Return).any(is_nested);
        let mut moved = SecondaryMap::new();
        for (variable, output) in outputs {
            if output.is_untidy || joins_returns && !output.is_per_emit && !output.writes.is_empty()
            {
                moved.insert(variable, Temporary::add(module, variable, output.into_parts())?);
            }
        }
        for User { inst, position, variable } in users {
            moved.get(variable).into_iter().for_each(|it| it.redirect(module, inst, position));
        }
        write_all(module, &moved).map(|()| true)
    }
}

/// The members and elements that lead from a variable to a part of it.
type Path = SmallVec<[u32; 4]>;

#[derive(Default)]
struct Output {
    is_per_emit: bool,
    is_pinned: bool,
    /// It is read, or a write to it may happen more than once or cover less than a whole vector.
    is_untidy: bool,
    /// What each write may reach, and the `emit_vertex` that it comes just before.
    writes: SmallVec<[(Path, Option<Inst>); 1]>,
}

/// An operand that points into an output.
struct User {
    inst: Inst,
    position: usize,
    variable: Variable,
}

fn candidates(module: &Module) -> SecondaryMap<Variable, Output> {
    let mut outputs = SecondaryMap::<Variable, Output>::new();
    for entry in &module.entry_points {
        let is_own = matches!(
            entry.stage,
            Stage::Vertex | Stage::TessEval | Stage::Geometry | Stage::Fragment
        );
        for &variable in &entry.interface {
            let def = module.variable(variable);
            if let Some(entry_of) = outputs.entry(variable).filter(|_| def.space() == Space::Output)
            {
                let output = entry_of.or_default();
                output.is_pinned |=
                    !is_own || def.linkage != Linkage::Internal || def.ty().is_none();
                output.is_per_emit |= entry.stage == Stage::Geometry;
            }
        }
    }
    outputs.retain(|_, output| !output.is_pinned);
    outputs
}

/// Finds how each output is used, unless some pointer to an output cannot be followed.
fn survey(module: &Module, outputs: &mut SecondaryMap<Variable, Output>) -> Option<Vec<User>> {
    let has_geometry = outputs.values().any(|it| it.is_per_emit);
    let emits = if has_geometry { next_emits(module) } else { HashMap::new() };
    // A geometry shader that emits nothing passes its inputs through, with what it has written.
    outputs.retain(|_, output| !output.is_per_emit || !emits.is_empty());
    let entries = module.entry_points.iter().filter_map(|it| module.function(it.function).body());
    let mut entries: SmallVec<[Region; 2]> = entries.collect();
    entries.sort_unstable();
    let mut users = Vec::new();
    for inst in module.insts().filter(|it| may_use_pointer(it.op())) {
        for (position, &pointer) in inst.operands().iter().enumerate() {
            if !module.type_of(pointer).points_into(Space::Output) {
                continue;
            }
            let variable = root_variable(module, pointer)?;
            let Some(output) = outputs.get_mut(variable) else { continue };
            users.push(User { inst: inst.id(), position, variable });
            match (inst.op(), position) {
                (Op::Member | Op::Index, 0) => {}
                (Op::Load, 0) | (Op::Copy, 1) => output.is_untidy = true,
                (Op::Store | Op::Copy, 0) => {
                    let (part, is_whole) = reached_part(module, pointer)?;
                    let emit = emits.get(&inst.id()).copied();
                    let is_once = match output.is_per_emit {
                        true => emit.is_some(),
                        false => entries.binary_search(&inst.parent()).is_ok(),
                    };
                    output.is_untidy |= !(is_whole && is_once && inst.op() == Op::Store);
                    output.writes.push((part, emit));
                }
                _ => output.is_pinned = true,
            }
        }
    }
    Some(users)
}

/// For each instruction that leads straight to an `emit_vertex`, or is one, that one.
fn next_emits(module: &Module) -> HashMap<Inst, Inst> {
    let mut emits = HashMap::new();
    let goes_on = |it: &InstRef<'_>| {
        !matches!(it.op(), Op::EmitVertex | Op::Call) && !it.op().is(Properties::CONSTRUCT)
    };
    for emit in module.insts_of(Op::EmitVertex) {
        let before = |inst: &InstRef<'_>| inst.prev().map(|it| module.inst(it)).filter(goes_on);
        emits.extend(std::iter::successors(Some(emit), before).map(|it| (it.id(), emit.id())));
    }
    emits
}

/// The smallest part, no less than a vector, that holds all that a pointer can point to, and
/// whether the pointer is to all of that.
fn reached_part(module: &Module, pointer: Value) -> Option<(Path, bool)> {
    let (variable, steps) = path(module, pointer)?;
    let (types, mut ty, mut part) = (&module.types, module.variable(variable).ty()?, Path::new());
    for &step in &steps {
        let index = match step {
            Step::Member(index) => Some(index.into()),
            Step::Index(index) => module.as_scalar(index),
        };
        let count = types.child_count(ty).unwrap_or(0);
        let Some(index) = index.filter(|&it| it < count.into()) else { return Some((part, false)) };
        ty = types.child(ty, index as u32)?.0;
        part.push(index as u32);
    }
    Some((part, true))
}

impl Output {
    /// Adds what the survey of the code does not show.
    fn finish(&mut self, module: &Module, variable: Variable) {
        if module.variable(variable).initializer.is_some() {
            self.is_untidy |= self.is_per_emit || !self.writes.is_empty();
            self.writes.push((Path::new(), None));
        }
        self.writes.sort_unstable();
        self.is_untidy |= self.writes.windows(2).any(|pair| pair[0] == pair[1]);
    }

    /// The parts to write, none of which holds another.
    fn into_parts(self) -> Vec<Path> {
        let mut parts: Vec<Path> = self.writes.into_iter().map(|(part, _)| part).collect();
        parts.dedup_by(|part, earlier| part.starts_with(earlier));
        parts
    }
}

struct Temporary {
    output: Value,
    private: Value,
    parts: Vec<Path>,
    stream: u32,
}

impl Temporary {
    fn add(module: &mut Module, output: Variable, parts: Vec<Path>) -> Result<Self, Error> {
        let (types, def) = (&module.types, module.variable(output));
        let mut members = def.ty().into_iter().flat_map(|ty| types.members(types.innermost(ty)));
        let stream = def.qualifiers.stream.or_else(|| members.find_map(|it| it.qualifiers.stream));
        let (name, ty, pointer) = (def.name, def.ty(), def.pointer());
        let initializer = module.variable_mut(output).initializer.take();
        let private = module.add_variable(Space::Private, ty)?;
        let def = module.variable_mut(private);
        (def.name, def.initializer) = (name, initializer);
        Ok(Self { output: pointer, private: def.pointer(), parts, stream: stream.unwrap_or(0) })
    }

    fn redirect(&self, module: &mut Module, inst: Inst, position: usize) {
        if let Def::Variable(_) = module.def(module.inst(inst).operands()[position]) {
            module.operands_mut(inst)[position] = self.private;
        }
        if matches!(module.inst(inst).op(), Op::Member | Op::Index) {
            let result = module.inst(inst).result();
            module.set_type(result, module.type_of(result).in_space(Space::Private));
        }
    }

    /// Writes only the parts that the shader may have written, since it matters to the GPU whether
    /// a built-in such as a clip distance is written at all.
    fn write(&self, b: &mut Builder<'_>) -> Result<(), Error> {
        for part in &self.parts {
            let [to, from] = [self.output, self.private].map(|whole| {
                part.iter().try_fold(Part::whole(whole), |outer, &index| outer.child(b, index))
            });
            write_leaves(b, to?, from?)?;
        }
        Ok(())
    }
}

/// Unlike a `copy`, it never needs a dynamic index.
fn write_leaves(b: &mut Builder<'_>, to: Part, from: Part) -> Result<(), Error> {
    b.module.check_room(0)?;
    let ty = pointee(b.module, to.pointer).ok_or(TypeError::Malformed)?;
    if !b.module.types.is_aggregate(ty) {
        let value = b.load(from.pointer);
        b.store(to.pointer, value);
    }
    for index in 0..b.module.types.child_count(ty).unwrap_or(0) {
        let (to, from) = (to.child(b, index)?, from.child(b, index)?);
        write_leaves(b, to, from)?;
    }
    Ok(())
}

fn write_all(module: &mut Module, moved: &SecondaryMap<Variable, Temporary>) -> Result<(), Error> {
    // For each function, what it writes when it returns and what when it emits.
    let (mut plans, mut graph) = (BTreeMap::<Function, [Vec<Variable>; 2]>::new(), None);
    let mut planned = 0;
    for entry in &module.entry_points {
        let own: Vec<_> =
            entry.interface.iter().copied().filter(|&it| moved.contains_key(it)).collect();
        let emits = entry.stage == Stage::Geometry && !own.is_empty();
        let reached = emits.then(|| graph.get_or_insert_with(|| CallGraph::of(module)));
        let reached = reached.and_then(|graph| graph.callees_first([entry.function]).ok());
        for function in reached.unwrap_or_else(|| vec![entry.function]) {
            plans.entry(function).or_default()[usize::from(emits)].extend(&own);
            planned += size_of_val(&own[..]);
        }
        module.check_room(planned)?;
    }
    for (function, mut plan) in plans {
        let Some(body) = module.function(function).body() else { continue };
        for variables in &mut plan {
            variables.sort_unstable();
            variables.dedup();
        }
        let [at_return, at_emit] = plan;
        if let Some(end) = (!at_return.is_empty()).then(|| only_return(module, body)).flatten() {
            let b = &mut Builder::new(module, Cursor::Before(end));
            at_return.iter().try_for_each(|&it| moved[it].write(b))?;
        }
        for emit in
            if at_emit.is_empty() { Vec::new() } else { insts_of(module, body, Op::EmitVertex) }
        {
            let stream = module.inst(emit).stream().unwrap_or(0);
            let b = &mut Builder::new(module, Cursor::Before(emit));
            let mut of_stream =
                at_emit.iter().map(|&it| &moved[it]).filter(|it| it.stream == stream);
            of_stream.try_for_each(|it| it.write(b))?;
        }
    }
    Ok(())
}

fn insts_of(module: &Module, body: Region, op: Op) -> Vec<Inst> {
    module.insts_in(body).filter(|it| it.op() == op).map(InstRef::id).collect()
}

/// Makes every return of a function with no result go through one, at the end of its body.
fn only_return(module: &mut Module, body: Region) -> Option<Inst> {
    let last = module.region(body).last()?;
    // This searches the whole module, so it must not be done for each of many entry points.
    if module.entry_points.len() == 1 && module.insts_of(Op::Return).map(InstRef::id).eq([last]) {
        return Some(last);
    }
    let returns = insts_of(module, body, Op::Return);
    if *returns.first()? == last {
        return Some(last);
    }
    let origin = module.inst(last).origin();
    let inner = module.region(body).insts().filter(|it| it.op() != Op::Local);
    let inner: Vec<Inst> = inner.map(InstRef::id).collect();
    let (scope, region) = add_scope(module, Cursor::End(body), &[], origin);
    inner.into_iter().for_each(|inst| module.move_inst(inst, Cursor::End(region)));
    returns.into_iter().for_each(|inst| make_exit(module, inst, scope));
    Some(Builder::new(module, Cursor::After(scope)).effect(Op::Return, &[], &[]))
}
