//! What a GPU has of subgroups, workgroups and helper invocations.

use spv2ir_ir::{BuiltIn, Op};

use super::Set;
use crate::lower;

subject! {
    /// What a GPU has of subgroups, workgroups and helper invocations.
    Groups {
        /// The size of a subgroup, a power of two up to 128, unless an entry point requires another.
        subgroup_size: u32 = 32,
        /// The size of the largest workgroup.
        max_invocations: u32 = 1024,
        /// The ops that it has, among those that [`lower::Groups`] can build from others.
        ops: Set<Op> = core_ops(),
        /// The built-ins that it lacks, and that are computed from the others.
        computed_built_ins: Set<BuiltIn> = Set::new(),
        /// Whether a kernel's launch can have a global offset, for when global ids are computed.
        global_offset: bool = true,
        /// Whether the code itself zeroes the workgroup variables that ask for it.
        zero_workgroup_memory: bool = true,
        /// Whether it has `demote`.
        demote: bool = true,
        /// Whether it has `terminate`.
        terminate: bool = true,
        /// Whether it has `is_helper`. Without `demote`, it is not used.
        is_helper: bool = true,
        /// Whether it has derivatives, and can put a compute shader's squares in its quads.
        derivatives: bool = true,
        /// Whether its compiler takes code that only leads out of a loop as part of that loop.
        structured_loops: bool = true,
    }
}

/// Those of Vulkan without vendors' extensions.
fn core_ops() -> Set<Op> {
    use Op::*;
    let others = [SubgroupPartition, QuadSwizzle, MaskedSwizzle, WriteInvocation];
    let in_workgroups = [WorkgroupAll, WorkgroupAny, WorkgroupBroadcast, WorkgroupReduce];
    let copies = [AsyncCopy, WaitEvents];
    let is_core = |op: &Op| !others.iter().chain(&in_workgroups).chain(&copies).any(|it| it == op);
    lower::Groups::ops().filter(is_core).collect()
}

impl Groups {
    pub(super) fn minimal() -> Self {
        // Only the driver knows which device of a group runs the code.
        let computed =
            lower::Groups::BUILT_INS.into_iter().filter(|&it| it != BuiltIn::DeviceIndex);
        Self {
            ops: Set::new(),
            computed_built_ins: computed.collect(),
            demote: false,
            is_helper: false,
            ..Self::default()
        }
    }

    pub(super) fn vector() -> Self {
        Self { terminate: false, is_helper: false, ..Self::default() }
    }
}
