//! Inlines calls, from the callers down, so that each instruction is placed once.
//!
//! The last call of a function takes its body, which costs nothing. Any other call gets a copy,
//! which is paid for from one budget for the whole module.

use slotmap::SecondaryMap;
use spv2ir_ir::{
    Attr, Builder, CallGraph, Cloner, Cursor, Event, Flags, Function, FunctionFlags, Inst, InstRef,
    Module, NewInst, Op, Properties, QualifierFlags, Region, Space, Substitution, Value, Values,
    Walk,
};

use crate::Error;
use crate::rewrite::edit::{make_exit, move_content};
use crate::rewrite::query::{can_merge, pointee, roots};
use crate::rewrite::walk::for_each_inst;

/// What [`inline`] may do.
#[derive(Clone, Debug)]
pub struct InlineOptions {
    budget: usize,
    honors_dont_inline: bool,
}

impl Default for InlineOptions {
    fn default() -> Self {
        Self { budget: 200_000, honors_dont_inline: false }
    }
}

impl InlineOptions {
    /// The most instructions that inlining may add to a module. The default is 200,000.
    pub fn budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Whether calls of a function that asks not to be inlined stay. By default they do not.
    pub fn honor_dont_inline(self, honors_dont_inline: bool) -> Self {
        Self { honors_dont_inline, ..self }
    }
}

/// Replaces calls by the code of their callees, and removes the functions that nothing reaches.
///
/// A call stays when the budget is spent, when its callee can end the invocation and it stands in a
/// continuing region, or when several returns of its callee would merge handles.
///
/// # Errors
/// When a function calls itself, directly or not, or the module outgrows its memory limit.
pub fn inline(module: &mut Module, options: &InlineOptions) -> Result<bool, Error> {
    if module.functions().nth(1).is_none() {
        return Ok(false);
    }
    run(module, options)
}

#[inline(never)]
fn run(module: &mut Module, options: &InlineOptions) -> Result<bool, Error> {
    let mut inliner = Inliner {
        options: options.clone(),
        callees: SecondaryMap::new(),
        cloner: Cloner::new(),
        substitution: Substitution::new(),
        has_non_uniform: false,
        progress: false,
    };
    let order = inliner.survey(module)?;
    let unreached =
        module.functions().filter(|&(function, _)| !inliner.callees.contains_key(function));
    for function in unreached.map(|(function, _)| function).collect::<Vec<_>>() {
        module.remove_function(function);
        inliner.progress = true;
    }
    // A callee's access is flagged if any call needs that, so some of its copies may not. A flag
    // that has no reason even now is its author's, who may know more.
    let trims_flags = inliner.has_non_uniform && module.needlessly_non_uniform().is_empty();
    for function in order.into_iter().rev() {
        let remains = inliner.callees.get(function).is_some_and(|callee| callee.makes_calls);
        if let Some(body) = remains.then(|| module.function(function).body()).flatten() {
            inliner.inline_into(module, body)?;
        }
    }
    if trims_flags {
        for inst in module.needlessly_non_uniform() {
            module.set_flags(inst, module.inst(inst).flags() - Flags::NON_UNIFORM);
        }
    }
    Ok(inliner.progress)
}

/// A function, as it is before anything is inlined into it.
#[derive(Clone, Copy, Default)]
struct Callee {
    size: usize,
    /// Its calls, and one more when it is an entry point or an export.
    uses: usize,
    returns: usize,
    makes_calls: bool,
    terminates: bool,
}

struct Inliner {
    options: InlineOptions,
    callees: SecondaryMap<Function, Callee>,
    cloner: Cloner,
    substitution: Substitution,
    has_non_uniform: bool,
    progress: bool,
}

impl Inliner {
    /// Measures the functions that can run, and lists each after those that it calls.
    fn survey(&mut self, module: &Module) -> Result<Vec<Function>, Error> {
        let (mut waiting, mut calls): (Vec<Function>, _) = (roots(module).collect(), Vec::new());
        while let Some(function) = waiting.pop() {
            if let Some(callee) = self.callees.get_mut(function) {
                callee.uses += 1;
                continue;
            }
            let mut facts = Callee { uses: 1, ..Callee::default() };
            let measure = |inst: InstRef<'_>| {
                facts.size += 1;
                self.has_non_uniform |= inst.is_non_uniform();
                match inst.op() {
                    Op::Return => facts.returns += 1,
                    Op::Call | Op::CmatReduce => {
                        facts.makes_calls = true;
                        calls.extend(inst.callee().map(|callee| (function, callee)));
                        waiting.extend(inst.callee());
                    }
                    op if inst.next().is_none() => facts.terminates |= op.is(Properties::WRITES),
                    _ => {}
                }
            };
            if let Some(body) = module.function(function).body() {
                for_each_inst(module, body, measure);
            }
            self.callees.insert(function, facts);
        }
        CallGraph::from_calls(calls).callees_first(roots(module)).map_err(|function| {
            Error::Unsupported {
                pass: "inline",
                reason: format!(
                    "the function {:?} calls itself",
                    module.text(module.function(function).name)
                ),
            }
        })
    }

    fn inline_into(&mut self, module: &mut Module, body: Region) -> Result<(), Error> {
        let (mut walk, mut locals) = (Walk::new(body), Cursor::Start(body));
        let mut continuing_depth = 0;
        while let Some(event) = walk.step(module) {
            match event {
                Event::Enter(region) if module.region(region).is_continuing() => {
                    continuing_depth += 1
                }
                Event::Leave(region) if module.region(region).is_continuing() => {
                    continuing_depth -= 1
                }
                Event::Inst(inst) => {
                    self.substitution.apply(module, inst);
                    let Some(function) = callee_of(module.inst(inst)) else { continue };
                    let code = module.function(function).body();
                    if let Some(code) =
                        code.filter(|_| self.admits(module, function, continuing_depth > 0))
                    {
                        let first = self.expand(module, inst, (function, code), &mut locals)?;
                        module.check_room(0)?;
                        walk.resume(Event::Inst(first));
                        self.progress = true;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn admits(&self, module: &Module, function: Function, is_continuing: bool) -> bool {
        let (def, callee) = (module.function(function), self.callees[function]);
        let merges_well = || def.split().results().iter().all(|&ty| can_merge(module, ty));
        (callee.uses == 1 || callee.size <= self.options.budget)
            && !(self.options.honors_dont_inline && def.flags.contains(FunctionFlags::DONT_INLINE))
            && !(callee.terminates && is_continuing)
            && (callee.returns <= 1 || merges_well())
    }

    /// Puts a callee's code in place of a call, and returns the instruction that now stands there.
    fn expand(
        &mut self,
        module: &mut Module,
        call: Inst,
        (function, code): (Function, Region),
        locals: &mut Cursor,
    ) -> Result<Inst, Error> {
        let arguments = arguments(module, call, function, locals)?;
        let params = Values::from_slice(module.region(code).params());
        let callee = self.callees[function];
        module.rewrite(call, Op::Scope, &[], &[]);
        module.set_flags(call, Flags::empty());
        let inlined = module.add_regions(call, 1)[0];
        if callee.uses == 1 {
            self.substitution.replace_all(&params, &arguments);
            move_content(module, code, Cursor::End(inlined));
            module.remove_function(function);
            self.callees.remove(function);
        } else {
            params
                .into_iter()
                .zip(arguments)
                .for_each(|(old, new)| self.cloner.map_value(old, new));
            self.cloner.clone_region(module, code, inlined);
            self.options.budget -= callee.size;
            self.callees[function].uses -= 1;
        }
        self.adopt(module, call, callee.uses > 1, locals);
        Ok(if callee.returns == 1 { self.unwrap(module, call) } else { call })
    }

    /// Makes a callee's code part of its caller: returns become exits, and locals move out.
    fn adopt(&mut self, module: &mut Module, scope: Inst, is_copy: bool, locals: &mut Cursor) {
        let mut walk = Walk::new(module.inst(scope).regions()[0]);
        while let Some(event) = walk.step(module) {
            let Event::Inst(inst) = event else { continue };
            match module.inst(inst).op() {
                Op::Return => make_exit(module, inst, scope),
                Op::Local => {
                    module.move_inst(inst, *locals);
                    *locals = Cursor::After(inst);
                }
                Op::Call | Op::CmatReduce if is_copy => {
                    module
                        .inst(inst)
                        .callee()
                        .into_iter()
                        .for_each(|it| self.callees[it].uses += 1);
                }
                _ => {}
            }
        }
    }

    /// Dissolves a scope that has one exit, if that comes last, and returns what then stands first.
    fn unwrap(&mut self, module: &mut Module, scope: Inst) -> Inst {
        let view = module.inst(scope);
        let region = module.region(view.regions()[0]);
        let (Some(first), Some(exit), Some(next)) = (region.first(), region.last(), view.next())
        else {
            return scope;
        };
        if module.inst(exit).op() != Op::Exit {
            return scope;
        }
        self.substitution.replace_all(view.results(), module.inst(exit).operands());
        module.move_run(first, exit, Cursor::Before(scope));
        module.remove(exit);
        module.remove(scope);
        if first == exit { next } else { first }
    }
}

fn callee_of(inst: InstRef<'_>) -> Option<Function> {
    if inst.op() == Op::Call { inst.callee() } else { None }
}

/// The arguments of a call, with a copy of its own for each that the callee takes by value.
fn arguments(
    module: &mut Module,
    call: Inst,
    callee: Function,
    locals: &mut Cursor,
) -> Result<Values, Error> {
    let mut arguments = Values::from_slice(module.inst(call).operands());
    let mut position = 0;
    for number in 0..module.function(callee).params.len() {
        let param = &module.function(callee).params[number];
        let count = module.types.split_count(param.ty).unwrap_or(1) as usize;
        if param.qualifiers.flags.contains(QualifierFlags::BY_VALUE) && param.ty.is_pointer() {
            let align = param.qualifiers.align.map(Attr::Align);
            arguments[position] = own_copy(module, call, arguments[position], align, locals)?;
        }
        position += count;
    }
    Ok(arguments)
}

fn own_copy(
    module: &mut Module,
    call: Inst,
    original: Value,
    align: Option<Attr>,
    locals: &mut Cursor,
) -> Result<Value, Error> {
    let ty = module.type_of(original);
    let is_local = matches!(ty.space(), Some(Space::Function | Space::Generic));
    let Some(content) = pointee(module, original).filter(|_| is_local) else { return Ok(original) };
    let pointer = module.types.pointer(Space::Function, content)?;
    let local = Builder::new(module, *locals)
        .inst(NewInst::new(Op::Local, &[], &[pointer]).attrs(align.as_slice()));
    *locals = Cursor::After(local);
    let local = module.inst(local).result();
    let mut builder = Builder::new(module, Cursor::Before(call));
    builder.copy(local, original);
    Ok(if ty == pointer { local } else { builder.cast(local, ty) })
}
