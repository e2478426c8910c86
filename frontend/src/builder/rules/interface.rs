//! The variables that an entry point lists, and the names of entry points.

use hashbrown::HashSet;
use smallvec::SmallVec;
use spirv::Capability;
use spv2ir_ir::interface::Fault;
use spv2ir_ir::{Def, Function, Variable, VariableDef};

use super::repeats::may_repeat;
use crate::builder::prelude::*;
use crate::decode::{HEADER_WORDS, Instruction, Version, instructions};
use crate::limits;

#[derive(Default)]
pub struct Interfaces {
    /// How many variables an interface could list.
    variables: usize,
    /// One of them lists others.
    lists_too_much: bool,
}

impl Builder<'_> {
    /// From SPIR-V 1.4 on, an interface has more than inputs and outputs.
    fn belongs_in_interface(&self, space: Space) -> bool {
        matches!(space, Space::Input | Space::Output) || self.version >= Version::new(1, 4)
    }

    pub fn check_listed_variables(&mut self, listed: &[Variable]) -> Result {
        if listed.iter().all(|&it| self.belongs_in_interface(self.module.variable(it).space())) {
            return Ok(());
        }
        self.interfaces.lists_too_much = true;
        self.tolerate(error!(
            Invalid,
            "before SPIR-V 1.4 an interface lists only Input and Output variables"
        ))
    }

    /// An interface, which lists these ids, may have a variable twice before SPIR-V 1.4.
    pub fn remove_repeats(&mut self, interface: &mut Vec<Variable>, ids: &[Id]) -> Result {
        if ids.is_sorted_by(|a, b| a < b) || !may_repeat(ids.iter().map(|&id| id.into())) {
            return Ok(());
        }
        let mut seen = HashSet::new();
        interface.retain(|&variable| seen.insert(variable));
        let is_allowed = interface.len() == ids.len() || self.version < Version::new(1, 4);
        should!(self, is_allowed, "the interface lists a variable twice")
    }

    pub fn check_entry_point_names(&mut self) -> Result {
        if self.entry_points.len() > 1 {
            let mut seen = HashSet::new();
            for entry in &self.entry_points {
                self.origin.word = entry.at;
                ensure!(
                    seen.insert((entry.stage, entry.name.read(str::to_owned))),
                    "the {} stage already has an entry point {}",
                    entry.stage,
                    entry.name
                );
            }
        }
        Ok(())
    }

    /// Refuses a built-in, a component or a location that no backend could place.
    #[inline]
    pub fn check_interface_ranges(&mut self) -> Result {
        if self.module.check_interfaces().is_ok() {
            return Ok(());
        }
        if self.options.target_env.is_none() && !self.is_kernel() {
            let converted = self.module.convert_built_ins()?;
            for (old, ty) in converted.into_iter().take(crate::limits::WARNINGS) {
                self.point_at_variable(old);
                self.warn(error!(
                    Invalid,
                    "the built-in should be {ty}, and is converted from that"
                ));
            }
        }
        let Err((variable, fault)) = self.module.check_interfaces() else { return Ok(()) };
        self.point_at_variable(variable);
        let message = fault.describe(&self.module);
        Err(match fault {
            Fault::Location => error!(Limit, "{message}"),
            _ if self.options.target_env.is_some() => error!(Invalid, "{message}"),
            // SPIR-V itself leaves these rules to each environment.
            _ => error!(Unsupported, "Unhandled input or output: {message}"),
        })
    }

    /// Makes a variable's declaration the instruction that errors point to.
    #[cold]
    pub fn point_at_variable(&mut self, variable: Variable) {
        let declares = |(_, it): &(u32, Instruction<'_>)| {
            (it.is(Spv::Variable) || it.is(Spv::UntypedVariableKHR))
                && matches!(*{ it.operands }.rest(), [_, id, ..]
                    if self.module_variable_of(id).is_ok_and(|found| found == variable))
        };
        let found = instructions(self.words, HEADER_WORDS as u32).find(declares);
        self.origin = spv2ir_ir::Origin::default();
        self.origin.word = found.map_or(0, |(at, _)| at);
    }

    /// Adds to each interface the variables that its code uses and that it leaves out. The first
    /// `declared` values were made before any function, so they hold the module's own variables.
    ///
    /// Entry points can share code, so the search stops when it has done work in proportion to the
    /// module's size.
    pub fn complete_interfaces(&mut self, declared: usize) -> Result {
        let mut steps = limits::FREE_WORK + self.words.len();
        for place in 0..self.module.entry_points.len() {
            if steps == 0 {
                break;
            }
            if self.lists_all(place) {
                continue;
            }
            let unlisted = self.unlisted_variables(place, declared, &mut steps);
            if unlisted.is_empty() {
                continue;
            }
            let function = self.module.entry_points[place].function;
            for (variable, origin) in self.first_uses(function, &unlisted, &mut steps) {
                self.module.entry_points[place].interface.push(variable);
                self.origin = origin;
                let space = self.module.variable(variable).space();
                self.tolerate(error!(
                    Invalid,
                    "it uses a variable in the {space} space that its OpEntryPoint does not list"
                ))?;
            }
        }
        Ok(())
    }

    /// An interface has no repeats, so it is whole when it is as long as it could be.
    fn lists_all(&self, entry: usize) -> bool {
        !self.interfaces.lists_too_much
            && self.module.entry_points[entry].interface.len() == self.interfaces.variables
    }

    /// Counts a variable of the module, if an interface should list it.
    #[inline]
    pub fn note_variable(&mut self, space: Space) {
        self.interfaces.variables += usize::from(self.belongs_in_interface(space));
    }

    /// Sorted.
    fn unlisted_variables(
        &self,
        entry: usize,
        declared: usize,
        steps: &mut usize,
    ) -> SmallVec<[Variable; 16]> {
        let mut listed: SmallVec<[Variable; 16]> =
            SmallVec::from_slice(&self.module.entry_points[entry].interface);
        listed.sort_unstable();
        // NV's instructions name these by location, which does not count as a use.
        let by_location = |def: &VariableDef| {
            def.qualifiers.location.is_some() && self.declared.has(Capability::RayTracingNV)
        };
        let variables = self.module.variables().inspect(|_| *steps = steps.saturating_sub(1));
        variables
            .filter(|(_, def)| {
                self.belongs_in_interface(def.space()) && def.pointer().index() < declared
            })
            .filter(|(variable, def)| listed.binary_search(variable).is_err() && !by_location(def))
            .map(|(variable, _)| variable)
            .collect()
    }

    /// Where a function, or one that it calls, first uses each of these sorted variables.
    fn first_uses(
        &self,
        root: Function,
        variables: &[Variable],
        steps: &mut usize,
    ) -> Vec<(Variable, spv2ir_ir::Origin)> {
        let (mut uses, mut used, mut called) = (Vec::new(), HashSet::new(), HashSet::new());
        let mut pending: SmallVec<[Function; 8]> = SmallVec::from_slice(&[root]);
        while let Some(function) = pending.pop() {
            let body = self.module.function(function).body();
            for inst in body.into_iter().flat_map(|body| self.module.insts_in(body)) {
                *steps = steps.saturating_sub(1 + inst.operands().len() / 4);
                if matches!(inst.op(), Op::Call | Op::CmatReduce) {
                    pending.extend(inst.callee().filter(|&callee| called.insert(callee)));
                }
                for &operand in inst.operands() {
                    if let Def::Variable(variable) = self.module.def(operand)
                        && variables.binary_search(&variable).is_ok()
                        && used.insert(variable)
                    {
                        uses.push((variable, inst.origin()));
                    }
                }
            }
        }
        uses
    }
}
