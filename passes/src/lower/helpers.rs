//! Demotion, termination and helper invocations in terms of each other.

use hashbrown::HashSet;
use spv2ir_ir::{
    Builder, BuiltIn, CallGraph, Class, Cursor, Event, Inst, InstBuf, InstRef, Module, Op, Owner,
    Properties, Region, Space, Stage, Type, Value, Values,
};

use crate::Error;
use crate::rewrite::query::require_specialized;
use crate::rewrite::{Rewriter, query};

/// Leaves only the ways of dropping a fragment that a target has. `discard` never remains.
///
/// What a target cannot ask is kept in a private variable, so optimize afterwards.
#[derive(Clone, Copy, Debug)]
pub struct Helpers {
    has_demote: bool,
    has_terminate: bool,
    has_is_helper: bool,
}

impl Default for Helpers {
    /// For a target that has `demote`, `terminate` and `is_helper`.
    fn default() -> Self {
        Self { has_demote: true, has_terminate: true, has_is_helper: true }
    }
}

impl Helpers {
    /// For a target with `terminate` alone. A demoted invocation skips its writes, and terminates
    /// at its end.
    pub fn only_terminate() -> Self {
        Self { has_demote: false, has_terminate: true, has_is_helper: false }
    }

    /// For a target with no `terminate`. An invocation is demoted, and returns.
    pub fn only_demote() -> Self {
        Self { has_terminate: false, ..Self::default() }
    }

    /// For a target with no `is_helper`, which has only the built-in that says how an invocation
    /// started.
    pub fn without_is_helper(self) -> Self {
        Self { has_is_helper: false, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-helpers")?;
        let ended = self.end_invocations(module)?;
        Ok(!self.has_is_helper && self.track_demotion(module)? || ended)
    }

    fn end_invocations(&self, module: &mut Module) -> Result<bool, Error> {
        let ends = |inst: InstRef<'_>| matches!(inst.op(), Op::Discard | Op::Terminate);
        if self.has_terminate {
            let discards: Vec<_> = module.insts_of(Op::Discard).map(InstRef::id).collect();
            discards.iter().for_each(|&inst| module.set_op(inst, Op::Terminate));
            return Ok(!discards.is_empty());
        }
        let bodies = query::bodies(module);
        let ends_in = |&body: &Region| {
            module.insts_in(body).filter(|&it| ends(it)).map(move |it| (body, it.id()))
        };
        let found: Vec<(Region, Inst)> = bodies.iter().flat_map(ends_in).collect();
        // A callee returns to code that goes on, and could wait for ever on a dropped write.
        let entries = entry_bodies(module);
        let is_in_callee = found.iter().any(|(body, _)| !entries.contains(body));
        let ended = is_in_callee.then(|| flag(module)).transpose()?;
        for &(body, end) in &found {
            let b = &mut Builder::new(module, Cursor::Before(end));
            ended.into_iter().for_each(|ended| raise(b, ended));
            b.demote();
            leave(b, body);
            module.remove(end);
            module.check_room(0)?;
        }
        for (&body, ended) in bodies.iter().filter_map(|body| Some((body, ended?))) {
            for (at, way_out) in dead_ends(module, body) {
                let b = &mut Builder::new(module, at);
                if let Cursor::Before(unreachable) = at {
                    leave(b, way_out);
                    module.remove(unreachable);
                } else {
                    when_raised(b, ended, |b| leave(b, way_out));
                }
                module.check_room(0)?;
            }
        }
        Ok(!found.is_empty())
    }

    fn track_demotion(&self, module: &mut Module) -> Result<bool, Error> {
        let has = |op| module.has_op(op);
        if !has(Op::IsHelper) && (self.has_demote || !has(Op::Demote)) {
            return Ok(false);
        }
        let (demotes, bodies) = (has(Op::Demote), fragment_bodies(module));
        let demoted = demotes.then(|| flag(module)).transpose()?;
        let is_affected =
            |_: &Module, inst: InstRef<'_>| matches!(inst.op(), Op::Demote | Op::IsHelper);
        Rewriter::only(&is_affected).revisit(false).run(module, |b, inst| {
            if inst.op() == Op::IsHelper {
                let at_start = b.system_value(0, BuiltIn::HelperInvocation, Type::BOOL);
                let since = demoted.map(|it| b.load(it));
                return Ok(Some(since.map_or(at_start, |since| b.or(at_start, since)).into()));
            }
            demoted.into_iter().for_each(|demoted| raise(b, demoted));
            if self.has_demote {
                b.demote();
            }
            Ok(Some(Values::new()))
        })?;
        let Some(demoted) = demoted.filter(|_| !self.has_demote) else { return Ok(true) };
        let writes = Rewriter::only(&is_seen_outside).within(&bodies).revisit(false);
        writes.run(module, |b, inst| Ok(Some(unless_raised(b, demoted, inst))))?;
        let entries = entry_bodies(module);
        let entries: Vec<_> = bodies.into_iter().filter(|it| entries.contains(it)).collect();
        let returns = Rewriter::only(&|_, inst| inst.op() == Op::Return).revisit(false);
        returns.within(&entries).run(module, |b, inst| {
            when_raised(b, demoted, |b| _ = b.effect(Op::Terminate, &[], &[]));
            Ok(Some(b.results(inst.as_new())))
        })?;
        Ok(true)
    }
}

fn entry_bodies(module: &Module) -> HashSet<Region> {
    module.entry_points.iter().filter_map(|it| module.function(it.function).body()).collect()
}

/// The body of each function that a fragment shader reaches.
pub(super) fn fragment_bodies(module: &Module) -> Vec<Region> {
    let shaders = module.entry_points.iter().filter(|entry| entry.stage == Stage::Fragment);
    let reached = CallGraph::of(module).callees_first(shaders.map(|entry| entry.function));
    reached.into_iter().flatten().filter_map(|it| module.function(it).body()).collect()
}

/// Leaves a function's body, a construct's region or a continuing region, with any values.
fn leave(b: &mut Builder<'_>, region: Region) {
    let undefs = |b: &mut Builder<'_>, like: Values| -> Values {
        like.iter().map(|&it| b.module.undef(b.module.type_of(it))).collect()
    };
    match b.module.region(region).owner() {
        Owner::Function(function) => {
            let types = b.module.function(function).split().results().to_vec();
            let values: Values = types.into_iter().map(|ty| b.module.undef(ty)).collect();
            b.effect(Op::Return, &values, &[]);
        }
        Owner::Construct(construct) if b.module.region(region).is_continuing() => {
            let values = undefs(b, b.module.inst(construct).operands().into());
            b.effect(Op::Repeat, &values, &[]);
        }
        Owner::Construct(construct) => {
            let values = undefs(b, b.module.inst(construct).results().into());
            b.exit(construct, &values);
        }
    }
}

/// Where an invocation that should have ended could get stuck, which is at the start of each loop
/// and at each `unreachable`, and the region that it then leaves. A continuing region may not return.
fn dead_ends(module: &Module, body: Region) -> Vec<(Cursor, Region)> {
    let (mut depth, mut found) = (0, Vec::new());
    for event in module.events(body) {
        match event {
            Event::Enter(region) if module.region(region).is_continuing() => depth += 1,
            Event::Leave(region) if module.region(region).is_continuing() => depth -= 1,
            Event::Inst(inst) => {
                let view = module.inst(inst);
                let (at, region) = match view.op() {
                    Op::Loop => (Cursor::Start(view.regions()[0]), view.regions()[0]),
                    Op::Unreachable => (Cursor::Before(inst), view.parent()),
                    _ => continue,
                };
                found.push((at, if depth == 0 { body } else { region }));
            }
            _ => {}
        }
    }
    found
}

/// Whether an instruction is a write that a helper invocation drops.
fn is_seen_outside(module: &Module, inst: InstRef<'_>) -> bool {
    let properties = inst.properties();
    let space = || module.type_of(*inst.operands().first()?).space();
    properties.contains(Properties::WRITES)
        && !properties.intersects(Properties::CONVERGENT.union(Properties::TERMINATOR))
        && match (inst.op(), inst.info().class) {
            (Op::AtomicLoad | Op::AtomicLoadAt | Op::Prefetch, _) => false,
            (Op::ImageStore | Op::Intrinsic, _) => true,
            (_, Class::Memory) => space()
                .is_some_and(|it| !matches!(it, Space::Function | Space::Private | Space::Output)),
            _ => false,
        }
}

/// A new private bool, which starts false.
fn flag(module: &mut Module) -> Result<Value, Error> {
    let variable = module.add_variable(Space::Private, Some(Type::BOOL))?;
    module.variable_mut(variable).initializer = Some(module.zero(Type::BOOL));
    Ok(module.variable(variable).pointer())
}

fn raise(b: &mut Builder<'_>, flag: Value) {
    let raised = b.int(Type::BOOL, 1);
    b.store(flag, raised);
}

fn when_raised(b: &mut Builder<'_>, flag: Value, write: impl FnOnce(&mut Builder<'_>)) {
    let is_raised = b.load(flag);
    let choice = b.begin_if(is_raised);
    write(b);
    b.end_if(choice, &[]);
}

fn unless_raised(b: &mut Builder<'_>, flag: Value, inst: &InstBuf) -> Values {
    let is_raised = b.load(flag);
    let is_live = b.not(is_raised);
    b.when(is_live, |b| b.results(inst.as_new()))
}
