//! What a barrier orders beyond what it says.

use spv2ir_ir::{InstRef, MemoryModel, Module, Op, Semantics};

/// GLSL's `barrier()` covers shared variables whether or not its compiler says so.
pub(crate) fn semantics(module: &Module, inst: InstRef<'_>) -> Semantics {
    let implied = match (inst.op(), module.memory_model) {
        (Op::WaitEvents, _) => Semantics::WORKGROUP | Semantics::GLOBAL,
        (Op::Barrier, MemoryModel::Glsl) => Semantics::WORKGROUP,
        _ => Semantics::empty(),
    };
    inst.semantics().unwrap_or_default() | implied
}
