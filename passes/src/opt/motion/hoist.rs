//! The forward walk, which reuses equal values, and hoists out of loops and out of both arms.
//!
//! A region's depth is the number of constructs around it. A free instruction moves only along
//! with a user that is worth moving, so the walk notes how far out each value *could* be had.

use spv2ir_ir::{
    Cursor, Destination, Event, Flags, Inst, InstRef, Module, Op, Properties, Region, Scalar,
    Substitution, Value, Walk,
};

use super::dominance::{Dominance, Run};
use super::numbering::Numbering;
use super::{is_free, is_movable, is_speculatable};
use crate::rewrite::SideTable;
use crate::rewrite::edit::speculate;

/// About how many more scalars may be kept in registers across one construct.
const REGISTERS: u32 = 24;

/// The longest chain of free instructions that moves along with a user.
const MAX_CHAIN: u8 = 3;

/// What is known of a value that the walk has passed.
#[derive(Clone, Copy, Default)]
struct Fact {
    /// The depth of its region.
    depth: u32,
    /// The least depth at which it can be had, by moving only free instructions.
    reach: u32,
    run: Run,
    /// The length of the chain of free instructions that this would move.
    chain: u8,
    /// It is computed whenever its region starts.
    is_sure: bool,
    is_hoisted: bool,
}

/// A construct that the walk is in.
struct Frame {
    construct: Inst,
    /// The one of its regions that the walk is in.
    region: Region,
    /// The run that ends at its head.
    head: Run,
    registers: u32,
}

#[derive(Default)]
struct Hoister {
    wide_escapes: bool,
    dominance: Dominance,
    numbering: Numbering,
    facts: SideTable<Value, Fact>,
    /// The one at position `n` stands in a region of depth `n`.
    frames: Vec<Frame>,
    /// The positions of the frames that are loops.
    loops: Vec<u32>,
    /// For each region, the position and the head of the innermost loop that holds it.
    loop_around: SideTable<Region, Option<(u32, Inst)>>,
    /// Nothing since the start of the current region may have left it.
    is_sure: bool,
    progress: bool,
}

/// Walks each function from its first construct on, since all that precedes that is visible. It
/// leaves in `new` some replacements for uses that it has already passed.
pub(super) fn run(
    module: &mut Module,
    starts: &[Inst],
    wide_escapes: bool,
    new: &mut Substitution,
) -> bool {
    let (numbering, facts) = (Numbering::new(module), SideTable::with_len(module.value_count()));
    let mut hoister = Hoister { wide_escapes, numbering, facts, ..Hoister::default() };
    starts.iter().for_each(|&first| hoister.function(module, first, new));
    hoister.progress
}

impl Hoister {
    fn function(&mut self, module: &mut Module, first: Inst, new: &mut Substitution) {
        self.dominance.start_function();
        let mut walk = Walk::new(module.inst(first).parent());
        walk.resume(Event::Inst(first));
        while let Some(event) = walk.step(module) {
            match event {
                Event::Inst(inst) => {
                    if new.changes(module.inst(inst)) {
                        new.apply(module, inst);
                    }
                    self.inst(module, inst, new);
                }
                Event::Enter(region) => self.enter(module, region),
                Event::End(construct) => self.end(module, construct),
                Event::Leave(_) => {}
            }
        }
    }

    fn depth(&self) -> u32 {
        self.frames.len() as u32
    }

    /// What holds for a value that is defined here and stays.
    fn here(&self) -> Fact {
        let (depth, run) = (self.depth(), self.dominance.current);
        Fact { depth, reach: depth, run, is_sure: self.is_sure, ..Fact::default() }
    }

    fn define(&mut self, values: &[Value]) {
        for &value in values {
            self.facts[value] = self.here();
        }
    }

    fn enter(&mut self, module: &Module, region: Region) {
        if let Some(frame) = self.frames.last_mut() {
            frame.region = region;
        }
        self.loop_around[region] =
            self.loops.last().map(|&at| (at, self.frames[at as usize].construct));
        self.dominance.arrive(module, Destination::Start(region));
        self.is_sure = true;
        self.define(module.region(region).params());
    }

    fn end(&mut self, module: &Module, construct: Inst) {
        self.frames.pop();
        let depth = self.depth();
        self.loops.pop_if(|it| *it == depth);
        self.dominance.arrive(module, Destination::End(construct));
        self.is_sure = false;
        self.define(module.inst(construct).results());
    }

    #[inline(always)]
    fn inst(&mut self, module: &mut Module, inst: Inst, new: &mut Substitution) {
        let view = module.inst(inst);
        if !is_movable(module, view) {
            return self.fixed(module, inst, new);
        }
        let (result, here) = (view.result(), self.here());
        let entry = self.numbering.find_or_add(module, view);
        let earlier = entry.as_ref().map(|entry| module.inst(**entry).result());
        if let (Some(entry), Some(value)) = (entry, earlier) {
            if self.dominance.dominates_current(self.facts[value].run) {
                if self.reuse(module, inst, value, new) {
                    self.progress = true;
                    return;
                }
                return self.try_to_hoist(module, inst, None, new);
            }
            *entry = inst;
        }
        // Nothing lies further out than the body.
        if here.depth == 0 || earlier.is_none() && self.loops.is_empty() && !is_free(view.op()) {
            self.facts[result] = here;
        } else {
            self.try_to_hoist(module, inst, earlier, new);
        }
    }

    #[inline(never)]
    fn fixed(&mut self, module: &mut Module, inst: Inst, new: &mut Substitution) {
        let view = module.inst(inst);
        if let Some(&region) = view.regions().first() {
            self.loops.extend((view.op() == Op::Loop).then_some(self.frames.len() as u32));
            let head = self.dominance.current;
            self.frames.push(Frame { construct: inst, region, head, registers: REGISTERS });
            return self.dominance.leave(module, view);
        }
        match (view.op(), view.operands()) {
            (op, _) if op.is(Properties::TERMINATOR) => self.dominance.leave(module, view),
            (Op::Escape, &[value]) if self.facts[value].is_hoisted && self.sees(module, value) => {
                new.replace(view.result(), value);
                module.remove(inst);
            }
            (Op::Escape, &[value]) => {
                self.numbering.equate(view.result(), value);
                self.define(view.results());
            }
            _ => {
                // A call or another effect may end the invocation.
                self.is_sure &= !view.properties().contains(Properties::WRITES);
                self.define(view.results());
            }
        }
    }

    /// Whether a result in this function is visible here.
    fn sees(&self, module: &Module, value: Value) -> bool {
        let Some(position) = self.facts[value].depth.checked_sub(1) else { return true };
        self.frames.get(position as usize).map(|it| it.region) == module.home(value)
    }

    /// `earlier` is an equal value that does not dominate it.
    #[inline(never)]
    fn try_to_hoist(
        &mut self,
        module: &mut Module,
        inst: Inst,
        earlier: Option<Value>,
        new: &mut Substitution,
    ) {
        let view = module.inst(inst);
        let (result, mut fact) = (view.result(), self.here());
        let twin = earlier.filter(|&it| self.is_in_other_arm(module, it));
        let (mut reach, mut chain) = (self.safe_depth(module, view, twin), 0);
        for operand in view.operands().iter().map(|&it| self.facts[it]) {
            (reach, chain) = (reach.max(operand.reach), chain.max(operand.chain));
        }
        if is_free(view.op()) && chain < MAX_CHAIN && reach < fact.depth {
            (fact.reach, fact.chain) = (reach, chain + 1);
        }
        self.facts[result] = fact;
        if reach < fact.depth && !is_free(view.op()) {
            let outermost_loop = self.loops.get(self.loops.partition_point(|&at| at < reach));
            let target = outermost_loop.copied().or(twin.map(|_| fact.depth - 1));
            if let Some(target) = target.filter(|&it| self.take_registers(module, view, it)) {
                self.hoist(module, inst, target);
                // The backward walk redirects the twin's uses, and removes it.
                twin.into_iter().for_each(|twin| new.replace(twin, result));
                self.progress = true;
            }
        }
    }

    /// Replaces an instruction by an equal value that dominates it, and returns whether it did.
    fn reuse(
        &mut self,
        module: &mut Module,
        inst: Inst,
        earlier: Value,
        new: &mut Substitution,
    ) -> bool {
        let (result, op) = (module.inst(inst).result(), module.inst(inst).op());
        if self.sees(module, earlier) {
            new.replace(result, earlier);
            module.remove(inst);
            return true;
        }
        // What comes out of a loop is divergent, though its formula may be uniform.
        let around = module.home(earlier).and_then(|it| self.loop_around[it]);
        let is_open = |(at, head): (u32, Inst)| {
            self.frames.get(at as usize).is_some_and(|it| it.construct == head)
        };
        let ty = module.type_of(result);
        let fits = self.wide_escapes || !ty.is_vector() && ty.element() != Some(Scalar::I64);
        let escapes = fits && !is_free(op) && around.is_none_or(is_open);
        if escapes {
            module.rewrite(inst, Op::Escape, &[earlier], &[]);
            module.set_flags(inst, Flags::empty());
            self.define(&[result]);
        }
        escapes
    }

    /// Whether a value is defined in the first arm of the `if` whose second the walk is in.
    fn is_in_other_arm(&self, module: &Module, value: Value) -> bool {
        self.frames.last().is_some_and(|frame| {
            let construct = module.inst(frame.construct);
            let first = construct.regions()[0];
            construct.op() == Op::If && frame.region != first && module.home(value) == Some(first)
        })
    }

    /// The least depth at which it is safe to run the current instruction.
    fn safe_depth(&self, module: &Module, inst: InstRef<'_>, twin: Option<Value>) -> u32 {
        if is_speculatable(module, inst) {
            return 0;
        }
        let starts_loop = self.frames.last().is_some_and(|frame| {
            let construct = module.inst(frame.construct);
            construct.op() == Op::Loop && construct.regions()[0] == frame.region
        });
        let always_runs = starts_loop || twin.is_some_and(|it| self.facts[it].is_sure);
        self.depth() - u32::from(self.is_sure && always_runs)
    }

    /// Pays for keeping a result across a construct. It may take the place of a hoisted operand.
    fn take_registers(&mut self, module: &Module, inst: InstRef<'_>, target: u32) -> bool {
        let lanes = |value| module.type_of(value).count();
        let is_held = |&&it: &&Value| self.facts[it].is_hoisted && self.facts[it].depth == target;
        let freed = inst.operands().iter().filter(is_held).map(|&it| lanes(it)).max();
        let needed = lanes(inst.result()).saturating_sub(freed.unwrap_or(0));
        let registers = &mut self.frames[target as usize].registers;
        registers.checked_sub(needed).map(|rest| *registers = rest).is_some()
    }

    /// Moves an instruction in front of the open construct at a depth, after the free ones that it
    /// needs. [`MAX_CHAIN`] bounds the recursion.
    fn hoist(&mut self, module: &mut Module, inst: Inst, depth: u32) {
        for position in 0..module.inst(inst).operands().len() {
            let operand = module.inst(inst).operands()[position];
            if let Some(free) =
                module.producer(operand).filter(|_| self.facts[operand].depth > depth)
            {
                self.hoist(module, free.id(), depth);
            }
        }
        let Frame { construct, head, .. } = self.frames[depth as usize];
        speculate(module, inst);
        module.move_inst(inst, Cursor::Before(construct));
        let fact = &mut self.facts[module.inst(inst).result()];
        let reach = fact.reach.min(depth);
        *fact = Fact { depth, reach, run: head, is_sure: false, is_hoisted: true, ..*fact };
    }
}
