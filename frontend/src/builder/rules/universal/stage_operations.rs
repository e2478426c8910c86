//! The operands of mesh shading's and ray tracing's instructions.

use StorageClass::*;
use spirv::ExecutionModel::{MeshEXT, MeshNV, TaskEXT, TaskNV};

use crate::builder::rules::survey::prelude::*;

const RAY_PAYLOADS: &[StorageClass] = &[RayPayloadKHR, IncomingRayPayloadKHR];

/// An opcode, the place of an operand that is a variable, and that variable's storage classes.
const PAYLOADS: &[(Spv, usize, &[StorageClass])] = &[
    (Spv::EmitMeshTasksEXT, 3, &[TaskPayloadWorkgroupEXT]),
    (Spv::ExecuteCallableKHR, 1, &[CallableDataKHR, IncomingCallableDataKHR]),
    (Spv::TraceRayKHR, 10, RAY_PAYLOADS),
    (Spv::HitObjectTraceRayNV, 11, RAY_PAYLOADS),
    (Spv::HitObjectTraceRayEXT, 11, RAY_PAYLOADS),
    (Spv::HitObjectTraceRayMotionNV, 12, RAY_PAYLOADS),
    (Spv::HitObjectTraceRayMotionEXT, 12, RAY_PAYLOADS),
    (Spv::HitObjectExecuteShaderNV, 1, RAY_PAYLOADS),
    (Spv::HitObjectExecuteShaderEXT, 1, RAY_PAYLOADS),
    (Spv::HitObjectReorderExecuteShaderEXT, 1, RAY_PAYLOADS),
    (Spv::HitObjectTraceReorderExecuteEXT, 11, RAY_PAYLOADS),
    (Spv::HitObjectTraceMotionReorderExecuteEXT, 12, RAY_PAYLOADS),
    (Spv::HitObjectGetAttributesNV, 1, &[HitObjectAttributeNV]),
    (Spv::HitObjectRecordFromQueryEXT, 3, &[HitObjectAttributeEXT]),
    (Spv::HitObjectGetAttributesEXT, 1, &[HitObjectAttributeEXT]),
];

pub fn check(s: &Survey<'_>) {
    for &(op, place, classes) in PAYLOADS {
        for inst in s.each(&[op]).filter(|inst| place < inst.args.len()) {
            let payload = s.def(inst.arg(place));
            let is_suited = payload.class().is_some_and(|class| classes.contains(&class));
            require!(s, inst, is_suited, "%{} must be a variable in {:?}", payload.id, classes[0]);
        }
    }
    for entry in s.entry_points.iter().filter(|_| s.has(Capability::MeshShadingEXT)) {
        let is_payload = |&&id: &&Id| s.def(id).class() == Some(TaskPayloadWorkgroupEXT);
        let payloads = entry.interface.iter().filter(is_payload).count();
        require!(s, entry, payloads <= 1, "it can have only one task payload");
    }
    if let Some(entry) = s.entry_points.iter().find(|it| matches!(it.model, MeshNV | TaskNV)) {
        let is_mixed = s.entry_points.iter().any(|it| matches!(it.model, MeshEXT | TaskEXT));
        require!(s, entry, !is_mixed, "a module cannot have both NV's and EXT's mesh shading");
        for inst in s.each(&[Spv::EmitMeshTasksEXT, Spv::SetMeshOutputsEXT]) {
            require!(
                s,
                inst,
                s.entry_points_running(inst).next().is_none() || is_mixed,
                "it cannot be used with {:?}",
                entry.model
            );
        }
    }
    s.each(&[Spv::SetMeshOutputsEXT]).for_each(|inst| mesh_outputs(s, inst));
    for inst in s.each_where(|info| info.name.starts_with("RayQuery")) {
        let query = s.def(inst.arg(0));
        let is_named =
            query.is_variable() || matches!(query.op, Spv::FunctionParameter | Spv::AccessChain);
        require!(
            s,
            inst,
            is_named,
            "the query must be a variable, a parameter or an OpAccessChain"
        );
    }
    for inst in s.each_where(|info| info.name.starts_with("RayQueryGetIntersection")) {
        let is_word = inst.args.len() < 2
            || s.type_of(inst.arg(1)).is_int(32) && s.def(inst.arg(1)).is_constant();
        require!(s, inst, is_word, "the intersection must be a 32-bit integer constant");
    }
}

fn mesh_outputs(s: &Survey<'_>, inst: &Inst<'_>) {
    let modes = [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT];
    for (&count, mode) in inst.args.iter().zip(modes) {
        let Some(count) = s.constant(count) else { continue };
        for limit in s.entry_points_running(inst).filter_map(|entry| s.mode(entry, mode)) {
            let limit = limit.arg(2);
            require!(s, inst, count <= limit.into(), "{count} is over the {limit} of {mode:?}");
        }
    }
}
