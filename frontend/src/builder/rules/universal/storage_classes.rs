//! Which stages may use each storage class.

use spirv::StorageClass::*;
use spv2ir_ir::Stage::*;

use crate::builder::rules::survey::prelude::*;
use crate::builder::rules::vulkan::built_in_table::RAYS;

/// Whose rule a row is, with its VUID.
#[derive(Clone, Copy)]
enum Rule {
    Universal(Option<&'static str>),
    Vulkan(&'static str),
}

use Rule::*;

const TRACING: &[Stage] = &[RayGeneration, ClosestHit, Miss];

#[rustfmt::skip]
const STAGES: &[(StorageClass, &[Stage], Rule)] = &[
    (Output, &[Vertex, TessControl, TessEval, Geometry, Fragment, Task, Mesh], Vulkan("None-04644")),
    (Workgroup, &[Compute, Task, Mesh], Vulkan("None-04645")),
    (TileImageEXT, &[Fragment], Vulkan("None-08720")),
    (TaskPayloadWorkgroupEXT, &[Task, Mesh], Universal(None)),
    (RayPayloadKHR, TRACING, Universal(Some("RayPayloadKHR-04698"))),
    (IncomingRayPayloadKHR, &[AnyHit, ClosestHit, Miss], Universal(Some("IncomingRayPayloadKHR-04699"))),
    (HitAttributeKHR, &[Intersection, AnyHit, ClosestHit], Universal(Some("HitAttributeKHR-04701"))),
    (CallableDataKHR, &[RayGeneration, ClosestHit, Miss, Callable], Universal(Some("CallableDataKHR-04704"))),
    (IncomingCallableDataKHR, &[Callable], Universal(Some("IncomingCallableDataKHR-04705"))),
    (ShaderRecordBufferKHR, RAYS, Universal(Some("ShaderRecordBufferKHR-07119"))),
    (HitObjectAttributeNV, TRACING, Universal(None)),
    (HitObjectAttributeEXT, TRACING, Universal(None)),
];

pub fn check(s: &Survey<'_>) {
    for &(class, stages, rule) in STAGES {
        let vuid = match rule {
            Universal(vuid) => vuid,
            Vulkan(vuid) if s.options.target_env.is_some() => Some(vuid),
            Vulkan(_) => continue,
        };
        check_class(s, class, stages, vuid);
    }
    if s.variables().any(|it| it.class() == Some(HitAttributeKHR)) {
        let writes = s.each(&[Spv::Store, Spv::CopyMemory]);
        for write in writes.filter(|it| s.type_of(it.arg(0)).class() == Some(HitAttributeKHR)) {
            require!(
                s,
                write,
                s.stages(write).outside(&[Intersection]).is_none(),
                ["HitAttributeKHR-04703"],
                "only the intersection stage can write to HitAttributeKHR"
            );
        }
    }
}

fn check_class(s: &Survey<'_>, class: StorageClass, stages: &[Stage], vuid: Option<&str>) {
    let has_class = |inst: &Inst<'_>| inst.class() == Some(class);
    let mut outsiders =
        s.entry_points.iter().filter(|entry| !stages.contains(&entry.stage)).peekable();
    if outsiders.peek().is_none()
        || !s.each(&[Spv::TypePointer, Spv::TypeUntypedPointerKHR]).any(has_class)
    {
        return;
    }
    let variables = outsiders.flat_map(|entry| {
        let used = s.variables_used(entry).iter().map(|&id| s.def(id));
        used.filter(|it| has_class(it)).map(|variable| (variable, entry.stage))
    });
    let mut uses: Vec<_> = variables.collect();
    if uses.is_empty() {
        // A pointer that comes from no variable counts too.
        let pointers = s.insts.iter().filter(|inst| has_class(s.def(inst.ty)));
        uses.extend(
            pointers.filter_map(|inst| Some((inst, s.stages(inst).outside(stages)?))).take(1),
        );
    }
    for (inst, stage) in uses {
        s.report(
            inst.at,
            vuid.as_ref().map(|it| it as _),
            format_args!("the {stage} stage cannot use the storage class {class:?}"),
        );
    }
}
