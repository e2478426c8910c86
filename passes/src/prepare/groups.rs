//! The steps for subgroups, workgroups and helper invocations.

use spv2ir_ir::{BuiltIn, InstRef, Module, Op, Roles, Space, Type, VariableDef};

use super::Job;
use super::profile::Groups;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_groups(&mut self) -> Result<(), Error> {
        let has = &self.profile.groups;
        if !has.derivatives {
            self.step("lower-derivatives", |it| lower::Derivatives::default().run(it))?;
        }
        self.lower_group_ops()?;
        if !has.structured_loops {
            self.step("lower-reconvergence", |it| lower::Reconvergence::default().run(it))?;
        }
        self.lower_helpers()
    }

    pub(super) fn lower_group_ops(&mut self) -> Result<(), Error> {
        let has = &self.profile.groups;
        let is_lowered = |inst: InstRef<'_>| has.lacks_form(self.module, inst).is_some();
        let is_zeroed = |(_, def): (_, &VariableDef)| {
            def.space() == Space::Workgroup && def.initializer.is_some()
        };
        let reads_built_ins =
            || self.module.has_op(Op::SystemValue) || self.module.has_op(Op::SystemValueNow);
        let has_forms = !has.computed_built_ins.is_empty() && reads_built_ins()
            || self.module.has_any_op(is_of_groups);
        if self.module.has_any_op(|op| is_of_groups(op) && has.lacks(op))
            || has_forms && self.module.insts().any(is_lowered)
            || has.zero_workgroup_memory && self.module.variables().any(is_zeroed)
        {
            let is_kept = |it: &BuiltIn| !has.computed_built_ins.contains(*it);
            let groups = lower::Groups::for_module(self.module, has.subgroup_size)?
                .max_invocations(has.max_invocations)
                .global_offset(has.global_offset)
                .zero_memory(has.zero_workgroup_memory)
                .keep(has.ops.iter())
                .keep_built_ins(lower::Groups::BUILT_INS.into_iter().filter(is_kept))
                .fold_workgroup_size(true);
            self.step("lower-groups", |it| groups.run(it))?;
        }
        Ok(())
    }

    pub(super) fn lower_helpers(&mut self) -> Result<(), Error> {
        let has = &self.profile.groups;
        let helpers = match (has.demote, has.terminate) {
            (true, true) => lower::Helpers::default(),
            (true, false) => lower::Helpers::only_demote(),
            (false, true) => lower::Helpers::only_terminate(),
            (false, false) => {
                let reason = "a profile must have `demote` or `terminate`".into();
                return Err(Error::Unsupported { pass: "prepare", reason });
            }
        };
        let helpers = if has.is_helper { helpers } else { helpers.without_is_helper() };
        // A loop in place of an atomic asks whether it is in a helper, which is then tracked too.
        if has.demote && !has.is_helper {
            self.lower_atomics(true)?;
        }
        if self.module.has_any_op(|op| !is_of_groups(op) && has.lacks(op)) {
            let variables = self.module.variables().count();
            self.step("lower-helpers", |it| helpers.run(it))?;
            if self.module.variables().count() > variables {
                self.optimize()?;
            }
        }
        Ok(())
    }
}

fn is_of_groups(op: Op) -> bool {
    lower::Groups::can_lower(op)
}

impl Groups {
    /// Whether it lacks every form of an op.
    pub(super) fn lacks(&self, op: Op) -> bool {
        match op {
            Op::Discard => true,
            Op::Demote => !self.demote,
            Op::Terminate => !self.terminate,
            Op::IsHelper => !(self.is_helper && self.demote),
            Op::SubgroupShuffle => false,
            _ if lower::Derivatives::OPS.contains(&op) => !self.derivatives,
            _ => is_of_groups(op) && !self.ops.contains(op),
        }
    }

    /// What it lacks of an instruction whose op it has.
    pub(super) fn lacks_form(&self, module: &Module, inst: InstRef<'_>) -> Option<&'static str> {
        let (is_lacking, what) = match inst.op() {
            Op::SubgroupShuffle => (
                !self.ops.contains(Op::SubgroupShuffle)
                    && inst.operands().iter().any(|&it| module.type_of(it) != Type::I32),
                "on anything but `i32`",
            ),
            Op::SubgroupReduce => (
                inst.operand(Roles::PARTITION).is_some() && self.lacks(Op::SubgroupPartition),
                "over a partition",
            ),
            Op::SystemValue | Op::SystemValueNow => (
                inst.builtin().is_some_and(|it| {
                    self.computed_built_ins.contains(it)
                        && !(it == BuiltIn::GlobalOffset && self.global_offset)
                }),
                "of this built-in",
            ),
            _ => return None,
        };
        is_lacking.then_some(what)
    }
}
