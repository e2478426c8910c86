//! The locations and built-ins that code reads and writes.

use std::ops::Range;

use hashbrown::HashSet;
use spv2ir_ir::{
    BuiltIn, Class, EntryPoint, Function, InstRef, Module, Op, Space, Stage, TypeKind, Value,
    Variable,
};

use super::Uses;
use crate::analysis::slots::{Counts, Slot, Step, is_arrayed, path};

/// A set of locations and built-ins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slots {
    locations: Vec<Range<u32>>,
    builtins: Vec<BuiltIn>,
}

impl Slots {
    /// The locations, as sorted runs that do not touch.
    pub fn locations(&self) -> &[Range<u32>] {
        &self.locations
    }

    /// The built-ins, sorted.
    pub fn builtins(&self) -> &[BuiltIn] {
        &self.builtins
    }

    fn add(&mut self, builtin: Option<BuiltIn>, location: Option<u32>, count: u32) {
        match (builtin, location) {
            (Some(builtin), _) => self.builtins.push(builtin),
            (_, Some(first)) if count > 0 => {
                self.locations.push(first..first.saturating_add(count))
            }
            _ => {}
        }
    }

    fn normalize(&mut self) {
        self.builtins.sort_unstable();
        self.builtins.dedup();
        self.locations.sort_unstable_by_key(|run| run.start);
        self.locations.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            if touches {
                run.end = run.end.max(next.end);
            }
            touches
        });
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Interface {
    pub inputs_read: Slots,
    pub outputs_written: Slots,
    pub outputs_read: Slots,
}

struct Collector<'m> {
    module: &'m Module,
    stage: Stage,
    counts: Counts,
    found: Interface,
    /// The variables that some pointer which is not followed here may point into.
    lost: HashSet<Variable>,
}

impl Interface {
    pub fn of(
        module: &Module,
        entry: &EntryPoint,
        functions: &[Function],
        variables: &[(Variable, Uses)],
    ) -> Self {
        let (counts, found, lost) = Default::default();
        let mut collector = Collector { module, stage: entry.stage, counts, found, lost };
        let bodies = functions.iter().filter_map(|&function| module.function(function).body());
        bodies.flat_map(|body| module.insts_in(body)).for_each(|inst| collector.inst(inst));
        for &(variable, uses) in variables {
            if collector.lost.contains(&variable) {
                collector.add_part(variable, &[], uses);
            }
        }
        for &variable in variables.iter().map(|it| &it.0).chain(&entry.interface) {
            if module.variable(variable).initializer.is_some() {
                collector.add_part(variable, &[], Uses::WRITE);
            }
        }
        let mut found = collector.found;
        let Self { inputs_read, outputs_written, outputs_read } = &mut found;
        [inputs_read, outputs_written, outputs_read].into_iter().for_each(Slots::normalize);
        found
    }

    fn add(&mut self, space: Space, uses: Uses, add: impl Fn(&mut Slots)) {
        match space {
            Space::Input if uses.contains(Uses::READ) => add(&mut self.inputs_read),
            Space::Output if uses.contains(Uses::READ) => add(&mut self.outputs_read),
            _ => {}
        }
        if space == Space::Output && uses.contains(Uses::WRITE) {
            add(&mut self.outputs_written);
        }
    }
}

impl Collector<'_> {
    fn inst(&mut self, inst: InstRef<'_>) {
        let (space, uses) = match inst.op() {
            Op::LoadInput
            | Op::InterpolateInput
            | Op::BarycentricInput
            | Op::SystemValue
            | Op::SystemValueNow => (Space::Input, Uses::READ),
            Op::LoadOutput => (Space::Output, Uses::READ),
            Op::StoreOutput => (Space::Output, Uses::WRITE),
            Op::Member | Op::Index => return,
            _ => {
                let operands = inst.operands().iter().enumerate();
                return operands.for_each(|(position, &it)| self.operand(inst, position, it));
            }
        };
        let count = inst.locations().unwrap_or(1);
        self.found.add(space, uses, |slots| slots.add(inst.builtin(), inst.location(), count));
    }

    fn operand(&mut self, inst: InstRef<'_>, position: usize, pointer: Value) {
        let Some(Space::Input | Space::Output) = self.module.type_of(pointer).space() else {
            return;
        };
        let Some((variable, steps)) = path(self.module, pointer) else { return };
        match (inst.op(), position) {
            (Op::Store | Op::Copy, 0) => self.add_part(variable, &steps, Uses::WRITE),
            (Op::Load | Op::Copy, _) => self.add_part(variable, &steps, Uses::READ),
            _ if inst.info().class == Class::Stage => self.add_part(variable, &steps, Uses::READ),
            _ => drop(self.lost.insert(variable)),
        }
    }

    /// Adds the part that the steps lead to, or all of the first array that they index dynamically.
    fn add_part(&mut self, variable: Variable, steps: &[Step], uses: Uses) {
        let (types, variable) = (&self.module.types, self.module.variable(variable));
        let Some(mut slot) = Slot::of(types, variable, self.stage) else { return };
        for &step in steps.iter().skip(usize::from(is_arrayed(types, variable, self.stage))) {
            let part = match step {
                Step::Member(index) => slot.members(types, &mut self.counts).nth(index as usize),
                Step::Index(index) => (self.module.as_scalar(index))
                    .filter(|&index| index < types.child_count(slot.ty).unwrap_or(0).into())
                    .and_then(|index| slot.element(types, index as u32, &mut self.counts)),
            };
            let Some(part) = part else { break };
            slot = part;
        }
        self.add_slot(variable.space(), slot, uses);
    }

    fn add_slot(&mut self, space: Space, slot: Slot, uses: Uses) {
        let types = &self.module.types;
        // Only the members of the outermost struct can have places of their own.
        let parts: Vec<Slot> = match types.kind(slot.ty) {
            TypeKind::Struct(_) => slot.members(types, &mut self.counts).collect(),
            _ => vec![slot],
        };
        for part in parts {
            let (qualifiers, count) = (part.qualifiers, part.locations(types, &mut self.counts));
            self.found
                .add(space, uses, |it| it.add(qualifiers.builtin, qualifiers.location, count));
        }
    }
}
