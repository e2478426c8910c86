//! Scopes and memory semantics, in barriers, atomics, group operations and memory operands.

use spirv::{GroupOperation, MemoryModel, MemorySemantics as Mask, Scope};

use crate::builder::rules::survey::prelude::*;
use crate::grammar::{self, OperandKind};

const ORDERS: Mask = Mask::ACQUIRE
    .union(Mask::RELEASE)
    .union(Mask::ACQUIRE_RELEASE)
    .union(Mask::SEQUENTIALLY_CONSISTENT);
pub const ACQUIRES: Mask = Mask::ACQUIRE.union(Mask::ACQUIRE_RELEASE);
pub const RELEASES: Mask = Mask::RELEASE.union(Mask::ACQUIRE_RELEASE);
/// The kinds of memory that Vulkan has.
const MEMORIES: Mask = Mask::UNIFORM_MEMORY
    .union(Mask::WORKGROUP_MEMORY)
    .union(Mask::IMAGE_MEMORY)
    .union(Mask::OUTPUT_MEMORY);

const WITH_WORKGROUPS: &[Stage] = &[Stage::Task, Stage::Mesh, Stage::TessControl, Stage::Compute];
const RAY_TRACING: &[Stage] = {
    use Stage::*;
    &[RayGeneration, Intersection, ClosestHit, AnyHit, Miss, Callable]
};

pub fn check(s: &Survey<'_>) {
    for inst in s.scoped_instructions() {
        let name = grammar::opcode(inst.opcode).map_or("", |info| info.name);
        let has_execution_scope = name.starts_with("ControlBarrier") || name.starts_with("Group");
        let (mut memory, mut equal) = (None, None);
        s.for_each_operand(inst, |kind, place| {
            let value = || s.constant(inst.arg(place)).map(|value| value as u32);
            if kind == OperandKind::IdScope
                && let Some(scope) = value().and_then(Scope::from_u32)
            {
                match inst.op {
                    Spv::ReadClockKHR => clock_scope(s, inst, scope),
                    Spv::TypeCooperativeMatrixKHR => matrix_scope(s, inst, scope),
                    _ if has_execution_scope && place == 0 => execution_scope(s, inst, name, scope),
                    _ => memory_scope(s, inst, *memory.insert(scope)),
                }
            } else if kind == OperandKind::IdMemorySemantics
                && let Some(bits) = value()
            {
                let mask = Mask::from_bits_retain(bits);
                semantics(s, inst, mask, memory);
                if let Some(equal) = equal.replace(mask) {
                    unequal_semantics(s, inst, mask, equal);
                }
            }
        });
        if name.starts_with("Atomic") {
            atomic_class(s, inst);
        }
    }
    for inst in s.each(&[Spv::GroupNonUniformBallotBitCount]) {
        require!(
            s,
            inst,
            inst.arg(1) <= GroupOperation::ExclusiveScan as u32,
            ["OpGroupNonUniformBallotBitCount-04685"],
            "the operation must be Reduce, InclusiveScan or ExclusiveScan"
        );
    }
}

fn clock_scope(s: &Survey<'_>, inst: &Inst<'_>, scope: Scope) {
    let has_clock = matches!(scope, Scope::Subgroup | Scope::Device);
    require!(s, inst, has_clock, ["OpReadClockKHR-04652"], "the scope must be Subgroup or Device");
}

fn matrix_scope(s: &Survey<'_>, inst: &Inst<'_>, scope: Scope) {
    let is_group = matches!(scope, Scope::Workgroup | Scope::Subgroup);
    require!(s, inst, is_group, ["Scope-12243"], "the scope must be Workgroup or Subgroup");
}

fn execution_scope(s: &Survey<'_>, inst: &Inst<'_>, name: &str, scope: Scope) {
    let is_split = matches!(inst.op, Spv::ControlBarrierArriveINTEL | Spv::ControlBarrierWaitINTEL);
    if is_split && let Some(stage) = s.stages(inst).outside(&[Stage::Compute]) {
        require!(
            s,
            inst,
            false,
            ["SplitBarrierEXT-13552"],
            "it cannot be used in the {stage} stage"
        );
    }
    match scope {
        Scope::Subgroup => {}
        _ if name.starts_with("GroupNonUniform") => {
            require!(s, inst, false, ["None-04642"], "the execution scope must be Subgroup")
        }
        Scope::Workgroup => {
            let vuid = if inst.op == Spv::ControlBarrier {
                "OpControlBarrier-04682"
            } else {
                "None-04637"
            };
            only_in(s, inst, WITH_WORKGROUPS, vuid, "the execution scope Workgroup");
        }
        _ => {
            let vuid = if is_split { "OpControlBarrierArriveEXT-13553" } else { "None-04636" };
            require!(s, inst, false, [vuid], "the execution scope must be Workgroup or Subgroup");
        }
    }
}

fn only_in(s: &Survey<'_>, inst: &Inst<'_>, stages: &[Stage], vuid: &str, what: &str) {
    if let Some(stage) = s.stages(inst).outside(stages) {
        require!(s, inst, false, [vuid], "{what} cannot be used in the {stage} stage");
    }
}

fn memory_scope(s: &Survey<'_>, inst: &Inst<'_>, scope: Scope) {
    use Capability::{GroupNonUniform, SubgroupBallotKHR, SubgroupVoteKHR};
    match scope {
        Scope::CrossDevice => {
            require!(s, inst, false, ["None-04638"], "the memory scope must not be CrossDevice")
        }
        Scope::Workgroup => {
            only_in(s, inst, WITH_WORKGROUPS, "None-07321", "the memory scope Workgroup");
            let model = s.memory_model();
            require!(
                s,
                inst,
                !s.stages(inst).contains(Stage::TessControl) || model != Some(MemoryModel::GLSL450),
                ["ExecutionModel-07320"],
                "in tessellation control, the memory scope Workgroup needs Vulkan's memory model"
            );
        }
        Scope::ShaderCallKHR => {
            only_in(s, inst, RAY_TRACING, "None-04640", "the memory scope ShaderCallKHR")
        }
        // From Vulkan 1.1 on every device has subgroups.
        Scope::Subgroup if !s.targets(TargetEnv::Vulkan1_1) => require!(
            s,
            inst,
            [SubgroupVoteKHR, GroupNonUniform, SubgroupBallotKHR].into_iter().any(|it| s.has(it)),
            ["SubgroupVoteKHR-07951"],
            "the memory scope Subgroup needs the capability SubgroupVoteKHR or SubgroupBallotKHR"
        ),
        _ => {}
    }
}

/// Reports the first of these rules that is broken, since the later ones would only restate it.
fn first_broken(s: &Survey<'_>, inst: &Inst<'_>, subject: &str, rules: &[(bool, &str, &str)]) {
    if let Some((_, vuid, rule)) = rules.iter().find(|(is_broken, ..)| *is_broken) {
        require!(s, inst, false, [vuid], "{subject} {rule}");
    }
}

pub fn semantics(s: &Survey<'_>, inst: &Inst<'_>, mask: Mask, scope: Option<Scope>) {
    let (has, is) = (|bits| mask.intersects(bits), |op| inst.op == op);
    let (arrives, waits) = (is(Spv::ControlBarrierArriveINTEL), is(Spv::ControlBarrierWaitINTEL));
    let is_barrier = is(Spv::ControlBarrier) || is(Spv::MemoryBarrier) || arrives || waits;
    #[rustfmt::skip]
    first_broken(s, inst, "the memory semantics", &[
        ((mask & ORDERS).bits().count_ones() > 1, "MemorySemantics-10865", "name more than one order"),
        (has(Mask::SEQUENTIALLY_CONSISTENT), "MemorySemantics-10866", "cannot be SequentiallyConsistent"),
        (is(Spv::AtomicStore) && has(ACQUIRES), "MemorySemantics-10867", "of a store cannot acquire"),
        (is(Spv::AtomicLoad) && has(RELEASES), "MemorySemantics-10868", "of a load cannot release"),
        (arrives && has(ACQUIRES), "MemorySemantics-13556", "of an arrival cannot acquire"),
        (waits && has(RELEASES), "MemorySemantics-13557", "of a wait cannot release"),
        (is(Spv::MemoryBarrier) && !has(ORDERS), "MemorySemantics-10869", "need an order"),
        (has(ORDERS) && !has(MEMORIES), "MemorySemantics-10870", "name an order, but no memory that Vulkan has"),
        (has(MEMORIES) && !has(ORDERS), "MemorySemantics-10871", "name a kind of memory, but no order"),
        (has(Mask::MAKE_AVAILABLE) && !has(RELEASES), "MemorySemantics-10872", "must release, to have MakeAvailable"),
        (has(Mask::MAKE_VISIBLE) && !has(ACQUIRES), "MemorySemantics-10873", "must acquire, to have MakeVisible"),
        (is_barrier && has(Mask::VOLATILE), "MemorySemantics-13551", "of a barrier cannot be Volatile"),
        (scope == Some(Scope::Invocation) && has(ORDERS), "None-04641", "cannot name an order for the scope Invocation"),
    ]);
}

pub fn unequal_semantics(s: &Survey<'_>, inst: &Inst<'_>, unequal: Mask, equal: Mask) {
    let (has, adds) = (|bits| unequal.intersects(bits), |bits| (unequal - equal).intersects(bits));
    #[rustfmt::skip]
    first_broken(s, inst, "the Unequal semantics", &[
        (has(RELEASES), "UnequalMemorySemantics-10875", "cannot release"),
        (has(ORDERS) && !equal.intersects(ORDERS), "UnequalMemorySemantics-10876", "have a stronger order than the Equal ones"),
        (adds(MEMORIES), "UnequalMemorySemantics-10877", "name memory that the Equal ones do not"),
        (adds(Mask::MAKE_VISIBLE), "UnequalMemorySemantics-10878", "have MakeVisible, which the Equal ones lack"),
        ((unequal ^ equal).contains(Mask::VOLATILE), "UnequalMemorySemantics-10879", "and the Equal ones must agree on Volatile"),
    ]);
}

fn atomic_class(s: &Survey<'_>, inst: &Inst<'_>) {
    use StorageClass::*;
    let Some(class) = s.type_of(inst.arg(0)).class() else { return };
    require!(
        s,
        inst,
        matches!(
            class,
            Uniform
                | Workgroup
                | Image
                | StorageBuffer
                | PhysicalStorageBuffer
                | TaskPayloadWorkgroupEXT
        ),
        ["None-04686"],
        "an atomic cannot work on the storage class {class:?}"
    );
}
