//! Subgroup and workgroup ops to the few that every GPU has.

mod ids;
mod subgroup;
mod workgroup;

use spv2ir_ir::{
    Builder, BuiltIn, Class, InstBuf, InstRef, Module, Op, Scalar, Type, Value, Values,
};

use super::Scalars;
use crate::Error;
use crate::rewrite::{Formula, Rewriter, Term, formula};

/// Builds the ops that work across a subgroup or a workgroup from `subgroup_ballot`, `barrier` and
/// a `subgroup_shuffle` of an `i32`, for subgroups that take invocations in the order of their
/// local index. Asynchronous copies and zeroed workgroup variables become loops.
///
/// Run it after [`SystemValues`](super::SystemValues). Of the compute built-ins it leaves
/// `local_invocation_id`, `workgroup_id`, `workgroup_size` and `num_workgroups` as `i32x3`, and
/// `subgroup_local_invocation_id` and a kernel's `work_dim` as `i32`. A kernel's global offset is
/// zero, unless [`Self::global_offset`] asks for it.
#[derive(Clone, Debug)]
pub struct Groups {
    subgroup_size: u32,
    max_invocations: u32,
    global_offset: bool,
}

impl Groups {
    /// For subgroups of this size, which is a power of two up to 64.
    pub fn new(subgroup_size: u32) -> Self {
        Self { subgroup_size, max_invocations: 1024, global_offset: false }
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
        crate::rewrite::query::require_specialized(module, "lower-groups")?;
        let size = self.subgroup_size;
        if !size.is_power_of_two() || size > 64 {
            let reason = format!("the subgroup size {size} is not a power of two up to 64");
            return Err(Error::Unsupported { pass: "lower-groups", reason });
        }
        let zeroed = workgroup::zero_variables(module, size);
        let mut lowering = Lowering { options: self.clone(), scratch: None };
        Ok(Rewriter::only(&is_lowered).run(module, |b, inst| lowering.inst(b, inst))? || zeroed)
    }
}

fn is_lowered(_: &Module, inst: InstRef<'_>) -> bool {
    inst.info().class == Class::Group
        || matches!(
            inst.op(),
            Op::SystemValue | Op::SystemValueNow | Op::AsyncCopy | Op::WaitEvents
        )
}

struct Lowering {
    options: Groups,
    /// Workgroup memory with a slot for each subgroup.
    scratch: Option<Value>,
}

impl Lowering {
    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        use Op::*;
        let (op, size) = (inst.op(), self.options.subgroup_size);
        if let Some(parts) = Scalars::split(b, inst) {
            return Ok(Some(parts.into()));
        }
        let needs_scratch = matches!(op, WorkgroupReduce | WorkgroupBroadcast);
        let scratch = if needs_scratch { Some(self.scratch(b.module)?) } else { None };
        Ok(formula(b, |f| {
            let group = Group { f, size };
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

    /// The mask, an integer with a bit for each lane, that has the low `count` bits set.
    fn first_lanes(self, count: u32) -> Term<'f> {
        let ty = if self.size > 32 { Type::I64 } else { Type::I32 };
        self.f.constant(ty, (u64::MAX >> (64 - count.clamp(1, self.size))) as i64)
    }

    fn all_lanes(self) -> Term<'f> {
        self.first_lanes(self.size)
    }

    fn own_bit(self) -> Term<'f> {
        self.first_lanes(1) << self.lane()
    }

    fn mask_of(self, ballot: Term<'f>) -> Term<'f> {
        let words = (0..self.size.div_ceil(32)).map(|word| ballot.get(word));
        self.f.vector(words).bitcast(self.all_lanes().ty()) & self.all_lanes()
    }

    fn ballot_of(self, mask: Term<'f>) -> Term<'f> {
        let words = mask.bitcast(Type::vector(Scalar::I32, self.size.div_ceil(32)));
        self.f.vector(words.components().chain([self.number(0); 3]).take(4))
    }
}
