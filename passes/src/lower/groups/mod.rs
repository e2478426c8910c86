//! Subgroup and workgroup ops to the few that every GPU has.

mod ids;
mod mask;
mod subgroup;
mod workgroup;

use spv2ir_ir::{
    Builder, BuiltIn, Class, InstBuf, InstRef, Module, Op, Roles, Type, Value, Values,
};

use super::Scalars;
use super::derivatives::{arrange_squares, has_squares};
use crate::Error;
use crate::rewrite::query::require_specialized;
use crate::rewrite::{Formula, Rewriter, Term, formula};
use crate::set::Set;

/// Builds the ops that work across a subgroup or a workgroup from `subgroup_ballot`, `barrier` and
/// a `subgroup_shuffle` of an `i32`, for subgroups that take invocations in the order of their
/// local index. Asynchronous copies and zeroed workgroup variables become loops. Where it computes
/// the subgroup's id and quads are squares, it gives new ids as [`Derivatives`](super::Derivatives)
/// does.
///
/// Run it after [`SystemValues`](super::SystemValues). Of the compute built-ins it leaves
/// `local_invocation_id`, `workgroup_id`, `workgroup_size` and `num_workgroups` as `i32x3`, and
/// `subgroup_local_invocation_id` and a kernel's `work_dim` as `i32`. A kernel's global offset is
/// zero, unless [`Self::global_offset`] asks for it. [`Self::keep`], [`Self::keep_built_ins`] and
/// [`Self::zero_memory`] leave parts of this to the target.
#[derive(Clone, Debug)]
pub struct Groups {
    subgroup_size: u32,
    max_invocations: u32,
    global_offset: bool,
    kept: Set<Op>,
    kept_built_ins: Set<BuiltIn>,
    zero_memory: bool,
    fold_workgroup_size: bool,
}

impl Groups {
    /// The built-ins that it can compute from others.
    pub const BUILT_INS: [BuiltIn; 17] = {
        use BuiltIn::*;
        [
            EnqueuedWorkgroupSize,
            GlobalInvocationId,
            GlobalSize,
            GlobalLinearId,
            LocalInvocationIndex,
            GlobalOffset,
            DeviceIndex,
            SubgroupSize,
            SubgroupMaxSize,
            NumSubgroups,
            NumEnqueuedSubgroups,
            SubgroupId,
            SubgroupEqMask,
            SubgroupGeMask,
            SubgroupGtMask,
            SubgroupLeMask,
            SubgroupLtMask,
        ]
    };

    /// For subgroups of this size, which is a power of two up to 128.
    pub fn new(subgroup_size: u32) -> Self {
        Self {
            subgroup_size,
            max_invocations: 1024,
            global_offset: false,
            kept: Set::new(),
            kept_built_ins: Set::new(),
            zero_memory: true,
            fold_workgroup_size: false,
        }
    }

    /// For the subgroup size that a module's entry points require, or else for `usual`.
    ///
    /// # Errors
    /// When the entry points would differ in it.
    pub fn for_module(module: &Module, usual: u32) -> Result<Self, Error> {
        required_size(module, usual, "lower-groups").map(Self::new)
    }

    /// The ops that it can build from others.
    pub fn ops() -> impl Iterator<Item = Op> {
        Op::ALL.iter().copied().filter(|&op| Self::can_lower(op))
    }

    /// Whether an op is one of [`Self::ops`].
    pub fn can_lower(op: Op) -> bool {
        op.info().class == Class::Group && op != Op::SubgroupBallot
            || matches!(op, Op::AsyncCopy | Op::WaitEvents)
    }

    /// Leaves these ops, which a target has. With `subgroup_shuffle` it has that for every type, and
    /// with `subgroup_partition` it has reductions over a partition.
    pub fn keep(self, ops: impl IntoIterator<Item = Op>) -> Self {
        Self { kept: ops.into_iter().collect(), ..self }
    }

    /// Leaves these of [`Self::BUILT_INS`], which a target supplies.
    pub fn keep_built_ins(self, builtins: impl IntoIterator<Item = BuiltIn>) -> Self {
        Self { kept_built_ins: builtins.into_iter().collect(), ..self }
    }

    /// Whether each entry point starts by zeroing the workgroup variables that ask for it. By
    /// default, yes.
    pub fn zero_memory(self, zero_memory: bool) -> Self {
        Self { zero_memory, ..self }
    }

    /// Whether the workgroup size becomes a constant when a shader's entry points all have the same
    /// one. By default, no.
    pub fn fold_workgroup_size(self, fold_workgroup_size: bool) -> Self {
        Self { fold_workgroup_size, ..self }
    }

    /// The size of the largest workgroup, which sets the memory that a reduction takes. By
    /// default, 1024.
    pub fn max_invocations(self, max_invocations: u32) -> Self {
        Self { max_invocations, ..self }
    }

    /// Whether a kernel's launch can have a global offset. If so, global ids start at the built-in
    /// `global_offset`, which is left as three integers as wide as an address. By default, no.
    pub fn global_offset(self, global_offset: bool) -> Self {
        Self { global_offset, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-groups")?;
        check_size(self.subgroup_size, "lower-groups")?;
        let arranged = module.entry_points.iter().any(has_squares)
            && module.insts().any(|inst| self.computes_subgroup_id(inst))
            && arrange_squares(module, "lower-groups")?;
        let mut sizes = module.entry_points.iter().map(|entry| entry.info.workgroup_size);
        let folds = self.fold_workgroup_size && !module.environment().is_kernel();
        let workgroup_size =
            sizes.next().flatten().filter(|&it| folds && sizes.all(|other| other == Some(it)));
        let mut lowering = Lowering { options: self, workgroup_size, scratch: None };
        let zeroed = self.zero_memory && workgroup::zero_variables(module, &lowering)?;
        let lowered = Rewriter::only(&|_, inst| self.is_lowered(inst))
            .run(module, |b, inst| lowering.inst(b, inst))?;
        Ok(arranged || lowered || zeroed)
    }

    /// Whether an instruction's replacement takes the subgroup's id from the local index.
    fn computes_subgroup_id(&self, inst: InstRef<'_>) -> bool {
        use Op::*;
        let needs_id = match inst.op() {
            SystemValue | SystemValueNow => inst.builtin() == Some(BuiltIn::SubgroupId),
            op => matches!(op, WorkgroupReduce | WorkgroupAll | WorkgroupAny),
        };
        needs_id && self.is_lowered(inst) && !self.kept_built_ins.contains(BuiltIn::SubgroupId)
    }

    fn is_lowered(&self, inst: InstRef<'_>) -> bool {
        match inst.op() {
            Op::SystemValue | Op::SystemValueNow => {
                inst.builtin().is_some_and(|it| !self.kept_built_ins.contains(it))
            }
            Op::SubgroupReduce if inst.operand(Roles::PARTITION).is_some() => {
                !self.kept.contains(Op::SubgroupReduce)
                    || !self.kept.contains(Op::SubgroupPartition)
            }
            op => Self::can_lower(op) && !self.kept.contains(op),
        }
    }
}

/// The subgroup size that a module's entry points require, or else `usual`.
pub(super) fn required_size(module: &Module, usual: u32, pass: &'static str) -> Result<u32, Error> {
    let mut sizes = module.entry_points.iter().map(|it| it.info.subgroup_size.unwrap_or(usual));
    let size = sizes.next().unwrap_or(usual);
    if sizes.any(|other| other != size) {
        let reason = "the entry points differ in subgroup size, so take each alone".into();
        return Err(Error::Unsupported { pass, reason });
    }
    Ok(size)
}

pub(super) fn check_size(size: u32, pass: &'static str) -> Result<(), Error> {
    if !size.is_power_of_two() || size > 128 {
        let reason = format!("the subgroup size {size} is not a power of two up to 128");
        return Err(Error::Unsupported { pass, reason });
    }
    Ok(())
}

struct Lowering<'o> {
    options: &'o Groups,
    /// The size of every workgroup, if it is to be a constant.
    workgroup_size: Option<[u32; 3]>,
    /// Workgroup memory with a slot for each subgroup.
    scratch: Option<Value>,
}

impl Lowering<'_> {
    fn group<'f>(&self, f: Formula<'f>) -> Group<'f> {
        let supplies = |builtin| self.options.kept_built_ins.contains(builtin);
        Group {
            f,
            size: self.options.subgroup_size,
            workgroup_size: self.workgroup_size,
            has_local_index: supplies(BuiltIn::LocalInvocationIndex),
            has_subgroup_id: supplies(BuiltIn::SubgroupId),
            has_subgroup_count: supplies(BuiltIn::NumSubgroups),
        }
    }

    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        use Op::*;
        let op = inst.op();
        if let Some(parts) = Scalars::split(b, inst) {
            return Ok(Some(parts.into()));
        }
        let needs_scratch = matches!(op, WorkgroupReduce | WorkgroupBroadcast);
        let scratch = if needs_scratch { Some(self.scratch(b.module)?) } else { None };
        Ok(formula(b, |f| {
            let group = self.group(f);
            let result = match (op, scratch) {
                (SystemValue | SystemValueNow, _) => {
                    group.system_value(inst, self.options.global_offset)?
                }
                (AsyncCopy, _) => group.async_copy(inst),
                (WaitEvents, _) => return Some(group.wait_events(inst)),
                (WorkgroupAll | WorkgroupAny, _) => group.workgroup_vote(inst),
                (_, Some(scratch)) => group.through_memory(inst, scratch),
                _ => group.subgroup_op(inst)?,
            };
            Some(result.value.into())
        }))
    }
}

/// Writes the code of one invocation among others.
#[derive(Clone, Copy)]
struct Group<'f> {
    f: Formula<'f>,
    /// The size of a subgroup.
    size: u32,
    workgroup_size: Option<[u32; 3]>,
    /// Which built-ins the target supplies, and so may not follow from the others.
    has_local_index: bool,
    has_subgroup_id: bool,
    has_subgroup_count: bool,
}

impl<'f> Group<'f> {
    fn number(self, number: u32) -> Term<'f> {
        self.f.constant(Type::I32, i64::from(number))
    }

    fn builtin(self, builtin: BuiltIn, ty: Type) -> Term<'f> {
        self.f.build(|b| b.system_value(0, builtin, ty))
    }

    fn lane(self) -> Term<'f> {
        self.builtin(BuiltIn::SubgroupLocalInvocationId, Type::I32)
    }
}
