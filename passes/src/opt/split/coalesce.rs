//! Makes one local of two when a copy is the last use of its source and the first of its target.
//!
//! A large aggregate value that is built part by part is a chain of such copies, each as long as the
//! whole. Expanding them would cost the square of that length.

use hashbrown::HashMap;
use spv2ir_ir::{
    Cursor, Event, Inst, InstRef, Module, Op, Region, Substitution, Type, Types, Value,
};

use crate::rewrite::edit::inherit_name;
use crate::rewrite::query::{is_observable, pointee};

pub(super) fn is_large(module: &Module, ty: Type) -> bool {
    module.types.weight(ty) > Types::MAX_SPLIT_LEAVES
}

/// An instruction that reads or writes a local, and the innermost loop around it.
#[derive(Clone, Copy)]
struct Use {
    inst: Inst,
    around: Option<Inst>,
}

#[derive(Default)]
struct Life {
    first: Option<Use>,
    last: Option<Inst>,
    /// The first use writes all of it and dominates the others, so no loop carries its content.
    starts_afresh: bool,
    /// It has a use that we cannot follow.
    is_pinned: bool,
}

#[derive(Default)]
struct Lives {
    of_local: HashMap<Value, Life>,
    /// The large local that each pointer leads into.
    roots: HashMap<Value, Value>,
    loops: Vec<Inst>,
    /// The locals whose first use is in each open region.
    begun: Vec<Vec<Value>>,
    ended: hashbrown::HashSet<Value>,
    copies: Vec<Inst>,
}

/// Coalesces the large locals of a function, and returns whether there were any to.
#[cold]
pub(super) fn coalesce(module: &mut Module, body: Region, substitution: &mut Substitution) -> bool {
    let mut lives = Lives::of(module, body);
    let mut copies = std::mem::take(&mut lives.copies);
    copies.retain(|&copy| lives.hands_over(module, module.inst(copy)));
    for &copy in &copies {
        let [to, from] = [0, 1].map(|side| module.inst(copy).operands()[side]);
        let [kept, dropped] = [to, from].map(|local| module.producer(local).map(InstRef::id));
        let (Some(kept), Some(dropped)) = (kept, dropped) else { continue };
        module.move_inst(kept, Cursor::Start(body));
        inherit_name(module, from, to);
        substitution.replace(from, to);
        module.remove(copy);
        module.remove(dropped);
    }
    substitution.apply_in(module, body);
    !copies.is_empty()
}

impl Lives {
    fn of(module: &Module, body: Region) -> Self {
        let mut lives = Self::default();
        for event in module.events(body) {
            match event {
                Event::Enter(_) => lives.begun.push(Vec::new()),
                Event::Leave(_) => lives.ended.extend(lives.begun.pop().into_iter().flatten()),
                Event::Inst(inst) => lives.note(module, module.inst(inst)),
                Event::End(inst) => drop(lives.loops.pop_if(|open| *open == inst)),
            }
        }
        lives
    }

    fn note(&mut self, module: &Module, inst: InstRef<'_>) {
        for (position, operand) in inst.operands().iter().enumerate() {
            if let Some(&local) = self.roots.get(operand) {
                self.note_use(inst, position, local);
            }
        }
        match inst.op() {
            Op::Local if pointee(module, inst.result()).is_some_and(|ty| is_large(module, ty)) => {
                self.roots.insert(inst.result(), inst.result());
            }
            Op::Copy => self.copies.push(inst.id()),
            Op::Loop => self.loops.push(inst.id()),
            _ => {}
        }
    }

    fn note_use(&mut self, user: InstRef<'_>, position: usize, local: Value) {
        let life = self.of_local.entry(local).or_default();
        match (user.op(), position) {
            (Op::Member | Op::Index, 0) => drop(self.roots.insert(user.result(), local)),
            (Op::Load | Op::Store, 0) | (Op::Copy, _) if !is_observable(user) => {
                if life.first.is_none() {
                    life.first = Some(Use { inst: user.id(), around: self.loops.last().copied() });
                    life.starts_afresh =
                        user.op() == Op::Copy && position == 0 && user.operands()[0] == local;
                    self.begun.last_mut().into_iter().for_each(|begun| begun.push(local));
                }
                life.starts_afresh &= !self.ended.contains(&local);
                life.last = Some(user.id());
            }
            _ => life.is_pinned = true,
        }
    }

    /// Whether a copy's source is dead after it, and its target before it.
    fn hands_over(&self, module: &Module, copy: InstRef<'_>) -> bool {
        let [to, from] = [0, 1].map(|side| copy.operands()[side]);
        let life = |local: Value| self.of_local.get(&local).filter(|life| !life.is_pinned);
        let (Some(target), Some(source)) = (life(to), life(from)) else { return false };
        let (Some(start), Some(source_start)) = (target.first, source.first) else { return false };
        let align = |local: Value| module.producer(local).and_then(InstRef::align);
        let is_within_a_trip =
            source.starts_afresh && target.starts_afresh && source_start.around == start.around;
        to != from
            && module.type_of(to) == module.type_of(from)
            && align(from) <= align(to)
            && (start.inst, source.last) == (copy.id(), Some(copy.id()))
            && (start.around.is_none() || is_within_a_trip)
    }
}
