//! What descriptors and push constants may be, and how they are bound.

use spirv::StorageClass::{PushConstant, StorageBuffer, Uniform, UniformConstant};

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    for variable in s.variables() {
        check_type(s, variable);
        check_binding(s, variable);
    }
    for entry in &s.entry_points {
        let used = s.variables_used(entry).iter().map(|&id| s.def(id));
        check_single(
            s,
            entry,
            used.filter(|it| it.class() == Some(PushConstant)),
            "OpEntryPoint-06674",
        );
        for &(class, vuid) in SINGLE {
            let has_class = |it: &&Inst<'_>| it.class() == Some(class);
            if entry.interface.iter().map(|&id| s.def(id)).filter(has_class).nth(1).is_some() {
                check_single(s, entry, s.listed(entry).filter(has_class), vuid);
            }
        }
    }
}

/// The classes of which an interface lists at most one variable.
const SINGLE: &[(StorageClass, &str)] = &[
    (PushConstant, "OpVariable-06673"),
    (StorageClass::IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"),
    (StorageClass::HitAttributeKHR, "HitAttributeKHR-04702"),
    (StorageClass::IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"),
];

fn check_single<'s, 'w: 's>(
    s: &Survey<'w>,
    entry: &EntryPoint<'w>,
    mut variables: impl Iterator<Item = &'s Inst<'w>>,
    vuid: &str,
) {
    if let Some(class) = variables.nth(1).and_then(Inst::class) {
        require!(
            s,
            entry,
            class == PushConstant && s.has(Capability::PushConstantBanksNV),
            [vuid],
            "it can have only one variable of the storage class {class:?}"
        );
    }
}

fn check_type(s: &Survey<'_>, variable: &Inst<'_>) {
    let whole = s.def(s.data_type(variable));
    let Some(class) = variable.class().filter(|_| whole.id != 0) else { return };
    // An array of descriptors has one dimension.
    let ty = if whole.is_array() && class != PushConstant { s.def(whole.arg(0)) } else { whole };
    let has = |decoration| s.is_decorated(ty.id, decoration);
    match class {
        UniformConstant => {
            use Spv::*;
            let is_handle = matches!(
                ty.op,
                TypeImage | TypeSampler | TypeSampledImage | TypeAccelerationStructureKHR
            );
            require!(
                s,
                variable,
                is_handle || s.is_decorated(variable.id, Decoration::BuiltIn),
                ["UniformConstant-04655"],
                "UniformConstant holds only an image, a sampler, an acceleration structure or an array of them"
            );
        }
        PushConstant if ty.op != Spv::TypeStruct => {
            require!(s, variable, false, ["PushConstant-06808"], "PushConstant holds only a struct")
        }
        Uniform | StorageBuffer if ty.op != Spv::TypeStruct => {
            require!(
                s,
                variable,
                false,
                ["Uniform-06807"],
                "{class:?} holds only a struct or an array of them"
            )
        }
        PushConstant | StorageBuffer => {
            require!(
                s,
                variable,
                has(Decoration::Block),
                ["PushConstant-06675"],
                "a struct in {class:?} must be decorated Block"
            )
        }
        Uniform => {
            require!(
                s,
                variable,
                has(Decoration::Block) || has(Decoration::BufferBlock),
                ["Uniform-06676"],
                "a struct in Uniform must be decorated Block or BufferBlock"
            )
        }
        _ => {}
    }
}

fn check_binding(s: &Survey<'_>, variable: &Inst<'_>) {
    if matches!(variable.class(), Some(UniformConstant | Uniform | StorageBuffer)) {
        let has = |decoration| s.is_decorated(variable.id, decoration);
        require!(
            s,
            variable,
            has(Decoration::DescriptorSet) && has(Decoration::Binding) || has(Decoration::BuiltIn),
            ["UniformConstant-06677"],
            "a resource needs a DescriptorSet and a Binding"
        );
    }
}
