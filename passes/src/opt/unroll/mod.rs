//! Unrolls loops that make a small, known number of trips.
//!
//! A loop becomes a scope that holds a copy of its code for each trip, with every test still in
//! place. Simplification then decides the tests.

mod trips;

use spv2ir_ir::{
    Builder, Cloner, Cursor, Event, Hints, Inst, InstRef, Module, Op, Region, Values, Walk,
};

use super::simplify::keep_only;
use crate::rewrite::edit::{add_scope, make_exit, move_content};
use crate::rewrite::query::bodies;
use crate::rewrite::{SideTable, Temporaries};
use crate::{Error, Runner, simplify};

/// Each round unrolls one level of a nest.
const MAX_ROUNDS: usize = 8;
/// How many times the limits are multiplied for a loop that asks to be unrolled.
const HINT_FACTOR: usize = 8;

/// Which loops [`unroll_loops`] unrolls.
#[derive(Clone, Debug)]
pub struct UnrollOptions {
    max_trips: usize,
    max_size: usize,
    budget: usize,
}

impl Default for UnrollOptions {
    fn default() -> Self {
        Self { max_trips: 32, max_size: 2048, budget: 200_000 }
    }
}

impl UnrollOptions {
    /// The most times that a loop may repeat. The default is 32.
    pub fn max_trips(self, max_trips: usize) -> Self {
        Self { max_trips, ..self }
    }

    /// The most instructions that a loop may be unrolled to. The default is 2,048.
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// The most instructions that all loops of a module may be unrolled to. The default is 200,000.
    pub fn budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }
}

/// Unrolls each loop whose trips are bounded by constants, and simplifies the result. Counters must
/// be values, so promote variables first.
///
/// A loop with the hint `unroll` gets eight times the limits, and one with `dont_unroll` stays.
pub fn unroll_loops(module: &mut Module, options: &UnrollOptions) -> Result<bool, Error> {
    Runner::new().unroll(module, options.clone(), |_, module, temporaries| {
        temporaries.promote(module);
        simplify(module);
        Ok(())
    })
}

impl Runner<'_> {
    /// Unrolls nests level by level. After each level, `settle` must promote the temporaries and
    /// simplify.
    pub(crate) fn unroll(
        &mut self,
        module: &mut Module,
        mut options: UnrollOptions,
        mut settle: impl FnMut(&mut Self, &mut Module, Temporaries) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        for round in 0..MAX_ROUNDS {
            let temporaries = Temporaries::new(module);
            let one_level = |it: &mut Module| unroll_one_level(it, &mut options, &temporaries);
            if !module.has_op(Op::Loop) || !self.run_with(module, "unroll-loops", one_level)? {
                return Ok(round > 0);
            }
            settle(self, module, temporaries)?;
        }
        Ok(true)
    }
}

/// Unrolls one loop of each nest, takes that from the budget, and leaves the result unsimplified.
/// The values that leave those loops are then held in new locals.
fn unroll_one_level(
    module: &mut Module,
    options: &mut UnrollOptions,
    temporaries: &Temporaries,
) -> Result<bool, Error> {
    let (mut cloner, mut progress) = (Cloner::new(), false);
    for body in bodies(module) {
        let chosen = choose(module, body, options);
        if !chosen.is_empty() {
            let loop_of = regions_in(module, &chosen);
            // A copy of a trip keeps the dominance within it.
            temporaries.hold_chosen_escapes(module, body, |module, escape| {
                let from = module.home(escape.operands()[0]).and_then(|home| loop_of[home]);
                from.is_some() && from != loop_of[escape.parent()]
            })?;
            for (head, trips) in chosen {
                unroll(module, head, trips, &mut cloner)?;
            }
            progress = true;
        }
    }
    Ok(progress)
}

/// Marks the regions of these loops, and all regions inside them, each with its loop.
fn regions_in(module: &Module, loops: &[(Inst, usize)]) -> SideTable<Region, Option<Inst>> {
    let mut marks = SideTable::default();
    for &(head, _) in loops {
        for &root in module.inst(head).regions() {
            let mut walk = Walk::new(root);
            while let Some(event) = walk.step_to(module, |_| false) {
                if let Event::Enter(region) = event {
                    marks[region] = Some(head);
                }
            }
        }
    }
    marks
}

/// The loops to unroll now, with their trips. None of them holds another.
fn choose(module: &mut Module, body: Region, options: &mut UnrollOptions) -> Vec<(Inst, usize)> {
    let (mut insts, mut open, mut loops) = (0, Vec::new(), Vec::new());
    let mut walk = Walk::new(body);
    while let Some(event) = walk.step_to(module, |inst| {
        insts += 1;
        inst.op() == Op::Loop
    }) {
        match event {
            Event::Inst(_) => open.push(insts),
            Event::End(inst) if module.inst(inst).op() == Op::Loop => {
                loops.extend(open.pop().map(|start| (inst, start..insts)));
            }
            _ => {}
        }
    }
    let (mut chosen, mut last_chosen, mut knowable) = (Vec::new(), 0, SideTable::default());
    for (head, span) in loops {
        let hints = module.inst(head).hints().unwrap_or_default();
        if hints.contains(Hints::DONT_UNROLL) || last_chosen > span.start {
            continue;
        }
        let factor = if hints.contains(Hints::UNROLL) { HINT_FACTOR } else { 1 };
        let room = options.max_size.saturating_mul(factor).min(options.budget) / span.len();
        // The body starts once more than it repeats.
        let limit = room.min(options.max_trips.saturating_mul(factor).saturating_add(1));
        if let Some(trips) =
            (limit > 0).then(|| trips::count(module, head, limit, &mut knowable)).flatten()
        {
            options.budget -= trips * span.len();
            chosen.push((head, trips));
            last_chosen = span.start;
        }
    }
    chosen
}

fn unroll(module: &mut Module, head: Inst, trips: usize, cloner: &mut Cloner) -> Result<(), Error> {
    let view = module.inst(head);
    let (body, continuing, origin) = (view.regions()[0], view.regions()[1], view.origin());
    let mut carried = Values::from_slice(view.operands());
    let continued = module.types_of(module.region(continuing).params());
    let (copies, code) = add_scope(module, Cursor::Before(head), &[], origin);
    // Each `continue` becomes an exit from its trip's scope, which this one stands for.
    let (next_trip, _) = add_scope(module, Cursor::Before(head), &[], origin);
    let goes_on = |inst: &InstRef<'_>| inst.op() == Op::Continue && inst.target() == Some(head);
    for jump in module.insts_in(body).filter(goes_on).map(InstRef::id).collect::<Vec<_>>() {
        make_exit(module, jump, next_trip);
    }
    for _ in 0..trips {
        module
            .region(body)
            .params()
            .iter()
            .zip(&carried)
            .for_each(|(&old, &new)| cloner.map_value(old, new));
        let (trip, copy) = add_scope(module, Cursor::End(code), &continued, origin);
        cloner.map_construct(next_trip, trip);
        cloner.clone_region(module, body, copy);
        let params = module.region(continuing).params();
        params
            .iter()
            .zip(module.inst(trip).results())
            .for_each(|(&old, &new)| cloner.map_value(old, new));
        cloner.clone_region(module, continuing, code);
        carried = run_on(module, code, head, carried.len());
        module.check_room(0)?;
    }
    Builder::new(module, Cursor::End(code)).effect(Op::Unreachable, &[], &[]);
    // The loop itself becomes the scope, so its results and the exits to it stay as they are.
    keep_only(module, head, body);
    while let Some(original) = module.region(body).first() {
        module.remove(original);
    }
    move_content(module, code, Cursor::End(body));
    module.remove(copies);
    module.remove(next_trip);
    Ok(())
}

/// Takes away the terminator of a copied continuing region, and gives the next trip's values.
fn run_on(module: &mut Module, code: Region, whole: Inst, carried: usize) -> Values {
    let Some(end) = module.region(code).last() else { return Values::new() };
    let mut operands = Values::from_slice(module.inst(end).operands());
    if module.inst(end).op() == Op::RepeatIf {
        let condition = operands.remove(0);
        let mut builder = Builder::new(module, Cursor::Before(end));
        let test = builder.begin_if(condition);
        builder.begin_else(test, &[]);
        builder.exit(whole, &operands[carried..]);
        operands.truncate(carried);
    }
    module.remove(end);
    operands
}
