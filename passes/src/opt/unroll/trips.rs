//! Counts the trips of a loop by running it on the values that are known at compile time.
//!
//! A branch on an unknown value goes both ways, so the count is the most trips that any run makes.

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use spv2ir_ir::{
    Class, Destination, Event, Inst, InstRef, Module, Op, Region, Value, Values, Walk,
};

use crate::rewrite::SideTable;
use crate::rewrite::query::taken_case;
use crate::rewrite::walk::is_branch;

/// For each value of a destination, the constant that it has on every edge there.
type Constants = SmallVec<[Option<Value>; 4]>;

/// How often the body of a loop starts at most, if that is `limit` times or fewer.
/// `knowable` is shared by the calls for one function, and notes the results that may fold.
pub(super) fn count(
    module: &mut Module,
    head: Inst,
    limit: usize,
    knowable: &mut SideTable<Value, bool>,
) -> Option<usize> {
    let regions = [0, 1].map(|position| module.inst(head).regions()[position]);
    let programs = programs(module, regions, knowable);
    let mut run = Run::default();
    run.follow_edges(module, head);
    let mut previous = None;
    for trips in 0..=limit {
        let Some(carried) = run.incoming.get(&Destination::Start(regions[0])).cloned() else {
            return Some(trips);
        };
        // Where constants have decided no branch in two trips, they are not going to.
        if previous.replace(carried.clone()) == Some(carried) || trips > 1 && !run.has_decided {
            break;
        }
        for (region, program) in regions.into_iter().zip(&programs) {
            run.region(module, region, program);
        }
    }
    None
}

/// The steps of a loop's two regions that can decide a branch or give a jump a constant.
fn programs(
    module: &Module,
    regions: [Region; 2],
    knowable: &mut SideTable<Value, bool>,
) -> [Vec<Event>; 2] {
    let mut programs = regions.map(|region| {
        let mut matters = |inst: InstRef<'_>| {
            let is_known = |&operand: &Value| match module.producer(operand) {
                Some(producer) if !producer.has_regions() => knowable[operand],
                _ => true,
            };
            let folds = is_computed(inst) && inst.operands().iter().all(is_known)
                || is_logical(module, inst) && inst.operands().iter().any(is_known);
            if folds {
                knowable[inst.result()] = true;
            }
            folds || is_branch(inst.op())
        };
        let (mut walk, mut program) = (Walk::new(region), Vec::new());
        while let Some(event) = walk.step_to(module, &mut matters) {
            program.push(event);
        }
        program
    });
    let mut slice = Slice::default();
    for program in programs.iter_mut().rev() {
        *program = slice.of(module, program);
    }
    programs
}

/// A walk back over a program, which keeps the steps that bear on how its regions end.
#[derive(Default)]
struct Slice {
    needed: HashSet<Value>,
    kept: Vec<Event>,
    /// For each construct that the walk is in: where its steps start, and whether they matter.
    open: SmallVec<[(Inst, usize, bool); 8]>,
}

impl Slice {
    fn of(&mut self, module: &Module, program: &[Event]) -> Vec<Event> {
        for &event in program.iter().rev() {
            match event {
                Event::Inst(inst) => self.inst(module, module.inst(inst)),
                Event::End(construct) => {
                    let view = module.inst(construct);
                    let matters = view.results().iter().any(|it| self.needed.contains(it));
                    self.open.push((construct, self.kept.len(), matters));
                    self.kept.push(event);
                }
                Event::Enter(_) => self.kept.push(event),
                Event::Leave(_) => {}
            }
        }
        self.kept.drain(..).rev().collect()
    }

    fn inst(&mut self, module: &Module, inst: InstRef<'_>) {
        let own = self.open.last().map(|it| it.0);
        let matters = match inst.op() {
            _ if own == Some(inst.id()) => {
                let Some((_, start, matters)) = self.open.pop() else { return };
                if !matters {
                    return self.kept.truncate(start);
                }
                true
            }
            Op::Exit if inst.target() == own && own.is_some() => {
                self.kept.push(Event::Inst(inst.id()));
                let results = own.map_or(&[][..], |it| module.inst(it).results());
                for (result, &source) in results.iter().zip(inst.operands()) {
                    if self.needed.contains(result) {
                        self.needed.insert(source);
                    }
                }
                return;
            }
            op => is_branch(op) || self.needed.contains(&inst.result()),
        };
        if matters {
            self.open.last_mut().into_iter().for_each(|it| it.2 = true);
            inst.operands().iter().for_each(|&it| _ = self.needed.insert(it));
            self.kept.push(Event::Inst(inst.id()));
        }
    }
}

fn is_computed(inst: InstRef<'_>) -> bool {
    inst.info().class == Class::Alu || inst.op() == Op::Escape
}

fn is_logical(module: &Module, inst: InstRef<'_>) -> bool {
    matches!(inst.op(), Op::And | Op::Or) && module.type_of(inst.result()).is_bool()
}

#[inline]
fn constant_in(
    known: &HashMap<Value, Option<Value>>,
    module: &Module,
    value: Value,
) -> Option<Value> {
    module.as_bits(value).map(|_| value).or_else(|| *known.get(&value)?)
}

#[derive(Default)]
struct Run {
    constants: HashMap<Value, Option<Value>>,
    /// The destinations ahead that control can reach.
    incoming: HashMap<Destination, Constants>,
    has_decided: bool,
}

impl Run {
    fn constant(&self, module: &Module, value: Value) -> Option<Value> {
        constant_in(&self.constants, module, value)
    }

    fn region(&mut self, module: &mut Module, root: Region, program: &[Event]) {
        let mut is_reachable = false;
        for &event in program {
            match event {
                Event::Enter(region) => {
                    is_reachable = self.arrive(module, Destination::Start(region));
                    let view = module.region(region);
                    let is_loop = view.construct().is_some_and(|it| it.op() == Op::Loop);
                    if is_loop && view.position() == 0 && region != root {
                        // An inner loop is run once, for all of its trips.
                        self.constants.extend(view.params().iter().map(|&param| (param, None)));
                    }
                }
                Event::Inst(inst) if is_reachable => self.inst(module, inst),
                Event::End(construct) => {
                    self.incoming.remove(&Destination::Start(module.inst(construct).regions()[0]));
                    is_reachable = self.arrive(module, Destination::End(construct));
                }
                Event::Inst(_) | Event::Leave(_) => {}
            }
        }
    }

    fn arrive(&mut self, module: &Module, at: Destination) -> bool {
        let Some(constants) = self.incoming.remove(&at) else { return false };
        self.constants.extend(module.received(at).iter().copied().zip(constants));
        true
    }

    fn inst(&mut self, module: &mut Module, inst: Inst) {
        let view = module.inst(inst);
        if !is_computed(view) {
            return self.follow_edges(module, inst);
        }
        let (result, is_escape) = (view.result(), view.op() == Op::Escape);
        let mut operands = Values::new();
        let known = view.operands().iter().map_while(|&it| self.constant(module, it));
        known.for_each(|it| operands.push(it));
        let constant = match operands.len() == view.operands().len() {
            true if is_escape => Some(operands[0]),
            true => module.fold_inst(inst, Some(&operands)),
            false => None,
        };
        let constant = constant.or_else(|| self.deciding_operand(module, inst));
        self.constants.insert(result, constant);
    }

    /// The false operand of an `and`, or the true one of an `or`, as in `i < 6 && x > 0`.
    fn deciding_operand(&mut self, module: &Module, inst: Inst) -> Option<Value> {
        let view = Some(module.inst(inst)).filter(|&it| is_logical(module, it))?;
        let known = view.operands().iter().find_map(|&it| self.constant(module, it))?;
        // It may decide the branch only in the last trip.
        self.has_decided = true;
        (module.as_scalar(known)? == u64::from(view.op() == Op::Or)).then_some(known)
    }

    fn follow_edges(&mut self, module: &Module, inst: Inst) {
        let view = module.inst(inst);
        let condition = || module.as_scalar(self.constant(module, view.operands()[0])?);
        let taken = match view.op() {
            Op::If | Op::RepeatIf => condition().map(|holds| usize::from(holds == 0)),
            Op::Switch => condition()
                .and_then(|selector| taken_case(module, view, selector))
                .map(|case| module.region(case).position()),
            _ => None,
        };
        self.has_decided |= taken.is_some();
        for (position, edge) in module.edges(inst).enumerate() {
            if taken.is_some_and(|taken| taken != position) {
                continue;
            }
            let carried = view.operands()[edge.operands]
                .iter()
                .map(|&it| constant_in(&self.constants, module, it));
            match self.incoming.entry(edge.to) {
                Entry::Vacant(entry) => {
                    let agreed = entry.insert(Constants::new());
                    carried.for_each(|it| agreed.push(it));
                }
                Entry::Occupied(mut entry) => {
                    for (agreed, constant) in entry.get_mut().iter_mut().zip(carried) {
                        *agreed = agreed.filter(|_| *agreed == constant);
                    }
                }
            }
        }
    }
}
