//! Loops that keep their invocations together in a compiler that knows only blocks and branches.
//!
//! To such a compiler, a loop is the blocks that can reach its back edge. Code that only leads out
//! of a loop therefore lies after it, where the invocations of different iterations have met, and
//! jump threading turns more code into such code. So each way through a loop is made to pass a
//! subgroup barrier after its convergent ops, and to leave only then. No compiler copies a barrier,
//! so that one stays in the loop, and with it all that comes before.

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Cursor, Event, Inst, InstRef, Modes, Module, Op, Properties, Region, Scope,
    Type, Values,
};

use crate::rewrite::Temporaries;
use crate::rewrite::edit::{add_scope, make_exit, move_content};
use crate::rewrite::query::{bodies, require_specialized};
use crate::{Error, lower_exits};

/// Keeps each convergent op in its loop's iteration, in a way that LLVM's optimizer cannot undo. It
/// changes only a module that asks for maximal reconvergence.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reconvergence {}

impl Reconvergence {
    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-reconvergence")?;
        let mut modes = module.entry_points.iter().map(|entry| entry.info.modes);
        if !modes.any(|modes| modes.contains(Modes::MAXIMAL_RECONVERGENCE))
            || bodies(module).into_iter().all(|body| loose_loops(module, body).is_empty())
        {
            return Ok(false);
        }
        // Now only a loop's own jumps leave its body.
        lower_exits(module)?;
        let temporaries = Temporaries::new(module);
        for body in bodies(module) {
            let loops = loose_loops(module, body);
            if loops.iter().any(|it| it.leaves_early) {
                temporaries.hold_escapes(module, body)?;
            }
            for found in loops {
                if found.leaves_early {
                    join_jumps(module, &found)?;
                }
                if let Some(repeat) = found.loose_repeat {
                    wait(&mut Builder::new(module, Cursor::Before(repeat)));
                }
            }
        }
        temporaries.promote(module);
        Ok(true)
    }
}

/// What a walk has seen of a loop. A convergent op is *loose* if an iteration can go on without it,
/// until the next barrier that no iteration can go on without.
struct Loop {
    head: Inst,
    /// The [`rank`] of its `exit`.
    rank: usize,
    /// The least rank of a jump inside it.
    reach: usize,
    /// Its own `exit`s and `continue`s.
    jumps: Vec<Inst>,
    has_continued: bool,
    has_convergent_op: bool,
    has_loose_op: bool,
    /// Whether a jump out of it follows a loose op.
    leaves_early: bool,
    /// Its back edge, if that follows a loose op.
    loose_repeat: Option<Inst>,
}

/// A number that is less for a jump that leads further out. That of `return` is 0.
fn rank(depth: usize, jump: Op) -> usize {
    2 * depth + usize::from(jump == Op::Continue)
}

impl Loop {
    fn new(head: Inst, depth: usize) -> Self {
        Self {
            head,
            rank: rank(depth, Op::Exit),
            reach: usize::MAX,
            jumps: Vec::new(),
            has_continued: false,
            has_convergent_op: false,
            has_loose_op: false,
            leaves_early: false,
            loose_repeat: None,
        }
    }

    fn note_op(&mut self, module: &Module, inst: InstRef<'_>) {
        let regions = module.inst(self.head).regions();
        let is_always_run =
            inst.parent() == regions[1] || inst.parent() == regions[0] && !self.has_continued;
        self.has_convergent_op = true;
        self.has_loose_op = !is_always_run || self.has_loose_op && inst.op() != Op::Barrier;
    }

    fn note_jump(&mut self, rank: usize) {
        self.reach = self.reach.min(rank);
        self.has_continued |= rank == self.rank + 1;
        self.leaves_early |= rank <= self.rank && self.has_loose_op;
    }

    fn note_inner(&mut self, inner: &Self) {
        self.has_convergent_op |= inner.has_convergent_op;
        self.has_loose_op |= inner.has_convergent_op;
        self.has_continued |= inner.reach <= self.rank;
        self.note_jump(inner.reach);
    }
}

/// The loops of a function that can repeat, and that a loose op could drop out of.
fn loose_loops(module: &Module, body: Region) -> Vec<Loop> {
    let (mut open, mut found) = (Vec::<Loop>::new(), Vec::new());
    let (mut depths, mut depth) = (HashMap::new(), 0);
    for event in module.events(body) {
        if let (Event::Leave(region), Some(inner)) = (event, open.last_mut()) {
            // Its body will end in a barrier.
            inner.has_loose_op &=
                !(inner.leaves_early && region == module.inst(inner.head).regions()[0]);
        }
        let (Event::Inst(id) | Event::End(id)) = event else { continue };
        let inst = module.inst(id);
        match (event, inst.op(), open.last_mut()) {
            (Event::End(_), op, _) => {
                depth -= 1;
                let Some(inner) = open.pop_if(|_| op == Op::Loop) else { continue };
                open.last_mut().into_iter().for_each(|outer| outer.note_inner(&inner));
                if inner.has_continued && (inner.leaves_early || inner.loose_repeat.is_some()) {
                    found.push(inner);
                }
            }
            (_, op, _) if op.is(Properties::CONSTRUCT) => {
                depth += 1;
                depths.insert(id, depth);
                open.extend((op == Op::Loop).then(|| Loop::new(id, depth)));
            }
            (_, Op::Repeat | Op::RepeatIf, Some(inner)) => {
                inner.loose_repeat = inner.has_loose_op.then_some(id);
            }
            (_, op @ (Op::Exit | Op::Continue | Op::Fallthrough | Op::Return), Some(inner)) => {
                inner.note_jump(inst.target().map_or(0, |target| rank(depths[&target], op)));
                inner.jumps.extend((inst.target() == Some(inner.head)).then_some(id));
            }
            (_, op, Some(inner)) if op == Op::Call || op.is(Properties::CONVERGENT) => {
                inner.note_op(module, inst);
            }
            _ => {}
        }
    }
    found
}

/// Puts a loop's body in a scope, whose results tell whether to leave the loop and with what.
fn join_jumps(module: &mut Module, found: &Loop) -> Result<(), Error> {
    let head = module.inst(found.head);
    let (body, origin) = (head.regions()[0], head.origin());
    let results = module.types_of(head.results());
    let carried = module.types_of(module.region(head.regions()[1]).params());
    let types = [&[Type::BOOL], &results[..], &carried[..]].concat();
    let (scope, inside) = add_scope(module, Cursor::Before(found.head), &types, origin);
    move_content(module, body, Cursor::End(inside));
    module.move_inst(scope, Cursor::End(body));
    for &jump in &found.jumps {
        let leaves = module.inst(jump).op() == Op::Exit;
        let mut values: Values = types.iter().map(|&ty| module.undef(ty)).collect();
        values[0] = module.splat(Type::BOOL, leaves.into());
        let (own, start) = (module.inst(jump).operands(), if leaves { 0 } else { results.len() });
        values[1 + start..][..own.len()].copy_from_slice(own);
        module.set_operands(jump, &values);
        make_exit(module, jump, scope);
        module.check_room(0)?;
    }
    let joined = Values::from_slice(module.inst(scope).results());
    let (results, carried) = joined[1..].split_at(results.len());
    let b = &mut Builder::new(module, Cursor::End(body));
    wait(b);
    b.exit_if(joined[0], found.head, results);
    b.effect(Op::Continue, carried, &[Attr::Target(found.head)]);
    Ok(())
}

fn wait(b: &mut Builder<'_>) {
    b.effect(Op::Barrier, &[], &[Attr::Scope(Scope::Subgroup)]);
}
