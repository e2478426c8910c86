//! The backward walk, which sinks a value into the only arm that uses it.
//!
//! It meets every use of a value before its definition, so a whole formula follows its last step.

use spv2ir_ir::tree::Tree;
use spv2ir_ir::{Cursor, Inst, InstRef, Module, Op, Properties, Region, Substitution, Value};

use super::is_movable;
use crate::rewrite::SideTable;

/// A node of [`Sinker::tree`]: a region, with the scopes in it.
type Arm = u32;

/// What keeps a value where it is.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Pin {
    #[default]
    None,
    Escapes,
    /// It leads to a convergent op. Shaders take derivatives in branches, and count on finding the
    /// operands in the invocations that took the other arm.
    Convergent,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// The innermost arm that holds them all, unless there are none.
    arm: Option<Arm>,
    pin: Pin,
}

#[derive(Default)]
struct Sinker {
    substitution: Substitution,
    tree: Tree,
    /// For each arm, its region and the number of loops around that.
    arms: Vec<(Region, u32)>,
    arm_of: SideTable<Region, Arm>,
    /// The arms in which the loops around the walk stand.
    loops: Vec<Arm>,
    uses: SideTable<Value, Uses>,
    progress: bool,
}

/// Walks the functions that hold `starts`. On the way it applies `substitution`, and removes the
/// movable code that has no use.
pub(super) fn run(module: &mut Module, starts: &[Inst], substitution: Substitution) -> bool {
    let uses = SideTable::with_len(module.value_count());
    let mut sinker = Sinker { substitution, uses, ..Sinker::default() };
    starts.iter().for_each(|&it| sinker.function(module, module.inst(it).parent()));
    sinker.progress
}

impl Sinker {
    fn function(&mut self, module: &mut Module, body: Region) {
        self.add_arm(body, None);
        let (mut region, mut next) = (body, module.region(body).last());
        let mut home = self.arm_of[body];
        loop {
            let Some(inst) = next else {
                let view = module.region(region);
                let Some(construct) = view.construct() else { return };
                if let Some(position) = view.position().checked_sub(1) {
                    region = construct.regions()[position];
                    next = self.enter(module, region);
                } else {
                    self.loops.pop_if(|_| construct.op() == Op::Loop);
                    (region, next) = (construct.parent(), construct.prev());
                    self.note_uses(module, construct.id(), self.arm_of[region], Pin::None);
                }
                home = self.arm_of[region];
                continue;
            };
            let view = module.inst(inst);
            if view.has_regions() {
                let last = view.regions()[view.regions().len() - 1];
                self.loops.extend((view.op() == Op::Loop).then_some(self.arm_of[region]));
                (region, next) = (last, self.enter(module, last));
                home = self.arm_of[region];
            } else {
                next = view.prev();
                self.inst(module, inst, home);
            }
        }
    }

    fn add_arm(&mut self, region: Region, parent: Option<Arm>) {
        self.arm_of[region] = self.tree.add(parent);
        self.arms.push((region, self.loops.len() as u32));
    }

    /// Gives the last instruction of a construct's region.
    fn enter(&mut self, module: &Module, region: Region) -> Option<Inst> {
        let construct = module.region(region).construct()?;
        let outer = self.arm_of[construct.parent()];
        match construct.op() {
            Op::Scope => self.arm_of[region] = outer,
            _ => self.add_arm(region, Some(outer)),
        }
        module.region(region).last()
    }

    #[inline(always)]
    fn inst(&mut self, module: &mut Module, inst: Inst, home: Arm) {
        let view = module.inst(inst);
        if !is_movable(module, view) {
            let pin = match view.op() {
                Op::Escape => Pin::Escapes,
                _ if view.properties().contains(Properties::CONVERGENT) => Pin::Convergent,
                _ => Pin::None,
            };
            return self.note_uses(module, inst, home, pin);
        }
        let Uses { arm, pin } = self.uses[view.result()];
        let Some(arm) = arm.map(|arm| if pin == Pin::None { arm } else { home }) else {
            self.progress = true;
            return module.remove(inst);
        };
        if arm != home {
            module.move_inst(inst, Cursor::Start(self.arms[arm as usize].0));
            self.progress = true;
        }
        self.note_uses(module, inst, arm, if pin == Pin::Convergent { pin } else { Pin::None });
    }

    #[inline(always)]
    fn note_uses(&mut self, module: &mut Module, user: Inst, arm: Arm, pin: Pin) {
        if self.substitution.changes(module.inst(user)) {
            self.substitution.apply(module, user);
        }
        for &operand in module.inst(user).operands() {
            if self.uses[operand].arm == Some(arm) && pin == Pin::None {
                continue;
            }
            let Some(home) = module.producer(operand).map(InstRef::parent) else { continue };
            let mut arm = arm;
            if !self.loops.is_empty() {
                // A use in a loop counts as one at its head.
                let around = self.arms[self.arm_of[home] as usize].1;
                arm = self.loops.get(around as usize).copied().unwrap_or(arm);
            }
            let uses = &mut self.uses[operand];
            uses.pin = uses.pin.max(pin);
            uses.arm = Some(match uses.arm {
                Some(other) if other != arm => self.tree.meet(other, arm),
                _ => arm,
            });
        }
    }
}
