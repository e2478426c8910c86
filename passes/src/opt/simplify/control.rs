//! Control flow: what happens at constructs, jumps and the places where they lead.
//!
//! Unreachable code is removed before the walk gets to it. So every edge that the walk notes can be
//! taken, and no `escape` outlives the value that it names.

use spv2ir_ir::{
    Builder, Cursor, Destination, Event, Hints, Inst, InstRef, Module, Op, Region, RegionRef,
    Value, Values,
};

use super::Simplifier;
use crate::analysis::Known;
use crate::rewrite::edit::{add_scope, make_exit, move_content};
use crate::rewrite::query::{is_undef, selection_exits, taken_case};
use crate::rewrite::walk::Arrival;

impl Simplifier {
    pub(super) fn enter(&mut self, module: &mut Module, region: Region) -> Option<Event> {
        self.visibility.open(region);
        self.open.push(region);
        let view = module.region(region);
        self.learn_on_entry(module, view);
        // All edges to a case and to a continuing region are known by now. Others need no look.
        if view.construct()?.op() != Op::Switch && !view.is_continuing() {
            return None;
        }
        let first = view.first()?;
        if self.arrive(module, Destination::Start(region)) {
            return None;
        }
        let end = self.cut_off(module, first);
        self.outcome.unsettled |= end.is_some();
        end
    }

    pub(super) fn leave(&mut self, module: &Module, region: Region) -> Option<Event> {
        let scope = module.region(region).construct().filter(|it| it.op() == Op::Scope);
        if let Some(scope) = scope.filter(|_| self.parts.control_flow) {
            let mut exits = self.arrivals.at(module, Destination::End(scope.id()));
            if exits.all(|exit| self.visibility.is_open(module.inst(exit.from).parent())) {
                return None;
            }
        }
        while let Some(open) = self.open.pop() {
            self.visibility.close(open);
            if open == region {
                break;
            }
        }
        self.conditions.close(self.open.len());
        None
    }

    pub(super) fn end(&mut self, module: &mut Module, construct: Inst) -> Option<Event> {
        let view = module.inst(construct);
        if self.visibility.is_open(view.regions()[0]) {
            return self.dissolve(module, construct);
        }
        let next = view.next()?;
        if self.parts.control_flow && view.op() == Op::If {
            if selection_exits(module, view).is_some()
                || self.hoist_arms(module, construct).is_some()
            {
                return self.select(module, construct);
            }
            if let Some(resumption) = self.merge_nested(module, construct) {
                return Some(resumption);
            }
            self.merge_with_earlier(module, construct);
        }
        self.learn_after(module, module.inst(construct));
        if self.arrive(module, Destination::End(construct)) {
            None
        } else {
            self.cut_off(module, next)
        }
    }

    fn learn_on_entry(&mut self, module: &Module, region: RegionRef<'_>) {
        if let Some(branch) = region.construct().filter(|it| it.op() == Op::If) {
            let (condition, depth) = (branch.operands()[0], self.open.len());
            self.conditions.assume(module, condition, region.position() == 0, depth);
        }
    }

    /// After an `if` that only one arm gets to the end of, that arm's condition holds.
    fn learn_after(&mut self, module: &Module, branch: InstRef<'_>) -> Option<()> {
        (branch.op() == Op::If).then_some(())?;
        let arm = {
            let mut arrivals = self.arrivals.at(module, Destination::End(branch.id()));
            module.inst(arrivals.next().filter(|_| arrivals.next().is_none())?.from).parent()
        };
        let position = branch.regions().iter().position(|&it| it == arm)?;
        let condition = branch.operands()[0];
        self.conditions.assume(module, condition, position == 0, self.open.len());
        let tested = module.producer(condition)?.operands().iter().take(2);
        tested.for_each(|&value| _ = self.bound_counter(module, branch.parent(), value));
        Some(())
    }

    /// A loop's counter never falls below its first value, if every iteration passes a test that
    /// keeps the next step from wrapping.
    fn bound_counter(&mut self, module: &Module, body: Region, counter: Value) -> Option<()> {
        let head = module.region(body).construct().filter(|it| it.op() == Op::Loop)?;
        let (_, first, next) = carried(module, head).find(|it| it.0 == counter)?;
        let is_first_test = self.arrivals.at(module, Destination::Start(head.regions()[1])).next();
        (head.regions()[0] == body && is_first_test.is_none()).then_some(())?;
        let step = module.producer(self.substitution.resolve(next))?;
        let (Op::IAdd, &[from, by]) = (step.op(), step.operands()) else { return None };
        let scalar = module.type_of(counter).element()?;
        let by = scalar.sign_extend(module.as_scalar(self.substitution.resolve(by))?);
        let (any, [least, _]) = (Known::any(scalar), Known::of(module, first).signed());
        let most = self.conditions.known(module, counter);
        let highest = any.signed()[1];
        (self.substitution.resolve(from) == counter && by > 0 && most.signed()[1] <= highest - by)
            .then_some(())?;
        let bounded = any.within_signed([least.into(), highest.into()]).tightened();
        self.conditions.add(counter, bounded, self.open.len());
        Some(())
    }

    /// Replaces the values that all edges to a destination agree on, and returns whether it has any.
    fn arrive(&mut self, module: &Module, at: Destination) -> bool {
        let arrivals = self.arrivals.at(module, at);
        for (position, &received) in
            module.received(at).iter().enumerate().filter(|_| self.parts.copies)
        {
            let mut sources = arrivals.clone().map(|arrival| arrival.source(module, position));
            let Some(first) = sources.next() else { break };
            let agreed = sources.try_fold(first, |agreed, source| either(module, agreed, source));
            if let Some(agreed) = agreed.filter(|&agreed| self.visibility.sees(module, agreed)) {
                self.substitution.replace(received, agreed);
            }
        }
        arrivals.clone().next().is_some()
    }

    /// Puts `unreachable` in place of the rest of a region.
    fn cut_off(&mut self, module: &mut Module, first: Inst) -> Option<Event> {
        if !self.parts.control_flow || module.inst(first).op() == Op::Unreachable {
            return None;
        }
        let end = Builder::new(module, Cursor::Before(first)).effect(Op::Unreachable, &[], &[]);
        module.remove_after(end);
        Some(Event::Inst(end))
    }

    /// Lets a scope's code run on into the code after it. The instructions move later, outermost
    /// scope first, so that each moves once however deep the scopes nest.
    fn dissolve(&mut self, module: &mut Module, scope: Inst) -> Option<Event> {
        self.dissolved.push(scope);
        self.outcome.progress = true;
        let Some(Arrival { from, .. }) = self.arrivals.at(module, Destination::End(scope)).next()
        else {
            module.remove_after(scope);
            return Some(Event::Leave(module.inst(scope).parent()));
        };
        self.replace_all(module, module.inst(scope).results(), module.inst(from).operands());
        module.remove(from);
        None
    }

    pub(super) fn splice_dissolved(&mut self, module: &mut Module) {
        while let Some(scope) = self.dissolved.pop() {
            move_content(module, module.inst(scope).regions()[0], Cursor::Before(scope));
            module.remove(scope);
        }
    }

    fn select(&mut self, module: &mut Module, branch: Inst) -> Option<Event> {
        let view = module.inst(branch);
        let [then, otherwise] =
            selection_exits(module, view)?.map(|exit| Values::from_slice(exit.operands()));
        let (condition, results, next) =
            (view.operands()[0], Values::from_slice(view.results()), view.next()?);
        let mut first = None;
        for ((result, a), b) in results.into_iter().zip(then).zip(otherwise) {
            let value = either(module, a, b).unwrap_or_else(|| {
                let mut builder = Builder::new(module, Cursor::Before(branch));
                let value = builder.alu(Op::Select, &[condition, a, b]);
                first = first.or(module.inst(branch).prev());
                module.set_value_name(value, module.value_name(result));
                value
            });
            self.substitution.replace(result, value);
        }
        module.remove(branch);
        Some(Event::Inst(first.unwrap_or(next)))
    }

    /// The head of a construct, or a terminator.
    pub(super) fn branch(&mut self, module: &mut Module, inst: Inst) -> Option<Event> {
        if self.parts.control_flow && self.decide(module, inst).is_some() {
            return Some(Event::Inst(inst));
        }
        let view = module.inst(inst);
        if view.op() == Op::Loop && self.parts.copies {
            self.replace_invariants(module, view);
        }
        if !matches!(view.op(), Op::If | Op::Scope | Op::Return) {
            self.arrivals.add(module, view, ());
        }
        None
    }

    /// Replaces the parameters of a loop's body that never change.
    fn replace_invariants(&mut self, module: &Module, head: InstRef<'_>) {
        for (param, initial, next) in carried(module, head) {
            let next = self.substitution.resolve(next);
            let agreed = if next == param { Some(initial) } else { either(module, initial, next) };
            if let Some(agreed) = agreed.filter(|&agreed| self.visibility.sees(module, agreed)) {
                self.substitution.replace(param, agreed);
            }
        }
    }

    /// Rewrites a construct or a jump whose way is known. There is a result when it did.
    fn decide(&mut self, module: &mut Module, inst: Inst) -> Option<()> {
        let view = module.inst(inst);
        let condition = || {
            let tested = view.operands()[0];
            module.as_scalar(tested).or_else(|| self.conditions.constant(tested))
        };
        match view.op() {
            Op::If => keep_only(module, inst, view.regions()[usize::from(condition()? == 0)]),
            Op::Switch => {
                let selector = condition().or((view.regions().len() == 1).then_some(0))?;
                self.take_case(module, inst, taken_case(module, view, selector)?);
            }
            Op::Loop if !view.hints().unwrap_or_default().contains(Hints::DONT_UNROLL) => {
                self.run_once(module, inst)?
            }
            Op::RepeatIf if condition()? == 1 => {
                let carried = module.edges(inst).next()?.operands;
                module.retain_operands(inst, |position, _| carried.contains(&position));
                module.set_op(inst, Op::Repeat);
            }
            Op::RepeatIf => {
                // The next walk will find, at the loop's head, that it runs once.
                self.outcome.unsettled = true;
                return None;
            }
            Op::Continue => {
                let former_loop =
                    Some(module.inst(view.target()?)).filter(|it| it.op() == Op::Scope)?;
                make_exit(module, inst, module.region(former_loop.regions()[0]).first()?);
            }
            _ => return None,
        }
        Some(())
    }

    /// Turns a switch into a scope that runs one case, and those that it falls through to.
    fn take_case(&mut self, module: &mut Module, switch: Inst, mut case: Region) {
        if let Some(edge) = module.edges(switch).find(|edge| edge.to == Destination::Start(case)) {
            self.replace_all(
                module,
                module.region(case).params(),
                &module.inst(switch).operands()[edge.operands],
            );
        }
        let fallthroughs = |module: &Module, case: Region| -> Vec<Inst> {
            let leads_on =
                |inst: &InstRef<'_>| inst.op() == Op::Fallthrough && inst.target() == Some(switch);
            module.insts_in(case).filter(leads_on).map(InstRef::id).collect()
        };
        let next_of = |module: &Module, case: Region| module.region(case).next_sibling();
        let mut jumps =
            next_of(module, case).map(|_| fallthroughs(module, case)).unwrap_or_default();
        while let Some(next) = next_of(module, case).filter(|_| !jumps.is_empty()) {
            let later_jumps = fallthroughs(module, next);
            let scope = self.prepend(module, case, next, switch);
            jumps.into_iter().for_each(|jump| make_exit(module, jump, scope));
            (case, jumps) = (next, later_jumps);
        }
        keep_only(module, switch, case);
    }

    /// Turns a loop that never repeats into a scope. Its body becomes a scope that stands first in
    /// that one, where each `continue` finds it.
    fn run_once(&mut self, module: &mut Module, head: Inst) -> Option<()> {
        let view = module.inst(head);
        let (body, continuing) = (view.regions()[0], view.regions()[1]);
        let end = module.region(continuing).last()?;
        match module.inst(end).op() {
            Op::Unreachable => {}
            Op::RepeatIf
                if module.as_scalar(self.substitution.resolve(module.inst(end).operands()[0]))
                    == Some(0) =>
            {
                let results = module.edges(end).last()?.operands;
                module.retain_operands(end, |position, _| results.contains(&position));
                make_exit(module, end, head);
            }
            _ => return None,
        }
        self.replace_all(module, module.region(body).params(), module.inst(head).operands());
        self.prepend(module, body, continuing, head);
        keep_only(module, head, continuing);
        Some(())
    }

    /// Moves the code of one region into a scope at the start of the next. The scope's results
    /// take the place of that region's parameters.
    fn prepend(
        &mut self,
        module: &mut Module,
        earlier: Region,
        later: Region,
        construct: Inst,
    ) -> Inst {
        let (types, origin) =
            (module.types_of(module.region(later).params()), module.inst(construct).origin());
        let (scope, region) = add_scope(module, Cursor::Start(later), &types, origin);
        move_content(module, earlier, Cursor::End(region));
        self.replace_all(module, module.region(later).params(), module.inst(scope).results());
        scope
    }
}

/// The one value that serves for both of two.
fn either(module: &Module, a: Value, b: Value) -> Option<Value> {
    if a == b || is_undef(module, b) { Some(a) } else { is_undef(module, a).then_some(b) }
}

/// Each parameter of a loop's body, with its first value and its next.
fn carried<'m>(
    module: &'m Module,
    head: InstRef<'m>,
) -> impl Iterator<Item = (Value, Value, Value)> {
    let end = module.region(head.regions()[1]).last().map(|end| module.inst(end));
    let next = end.map_or(&[][..], |end| &end.operands()[usize::from(end.op() == Op::RepeatIf)..]);
    let params = module.region(head.regions()[0]).params();
    params
        .iter()
        .zip(head.operands())
        .zip(next)
        .map(|((&param, &initial), &next)| (param, initial, next))
}

/// Whether a construct is a loop that carries a value unchanged, which a walk sees only if it
/// already did so when the walk reached its head.
pub(in crate::opt) fn has_invariant_param(module: &Module, construct: InstRef<'_>) -> bool {
    construct.op() == Op::Loop
        && carried(module, construct).any(|(param, initial, next)| next == param || next == initial)
}

/// Turns a construct into a scope with one of its regions, whose parameters have been replaced.
pub(in crate::opt) fn keep_only(module: &mut Module, construct: Inst, kept: Region) {
    module.retain_regions(construct, |_, region| region == kept);
    module.retain_params(kept, |_, _| false);
    module.set_cases(kept, &[], false);
    module.rewrite(construct, Op::Scope, &[], &[]);
}
