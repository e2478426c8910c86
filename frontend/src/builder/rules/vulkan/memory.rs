//! Where Vulkan allows runtime arrays, layout decorations and pointer arithmetic.

use crate::builder::rules::logical_pointers::{CHAINS, variable_pointer_capability};
use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    if s.each(&[Spv::TypeRuntimeArray]).next().is_some() {
        check_runtime_array_types(s);
        check_runtime_array_variables(s);
        check_array_lengths(s);
    }
    check_layout_decorations(s);
    check_steps(s);
    for ty in s.each(&[Spv::TypeUntypedPointerKHR]) {
        require!(
            s,
            ty,
            ty.class() != Some(StorageClass::Workgroup)
                || s.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
            "an untyped Workgroup pointer needs the capability WorkgroupMemoryExplicitLayoutKHR"
        );
    }
}

const RUNTIME_ARRAY: &str = "OpTypeRuntimeArray-04680";

fn is_runtime_array(s: &Survey<'_>, ty: Id) -> bool {
    s.def(ty).op == Spv::TypeRuntimeArray
}

fn check_runtime_array_types(s: &Survey<'_>) {
    for ty in s.each(&[Spv::TypeArray, Spv::TypeRuntimeArray]) {
        let is_sized = !is_runtime_array(s, ty.arg(0));
        require!(s, ty, is_sized, [RUNTIME_ARRAY], "an element cannot be a runtime array");
    }
    for ty in s.each(&[Spv::TypeStruct]) {
        let Some(place) = ty.args.iter().position(|&it| is_runtime_array(s, it)) else { continue };
        require!(
            s,
            ty,
            place + 1 == ty.args.len() && s.is_block(ty.id),
            [RUNTIME_ARRAY],
            "a member can be a runtime array only as the last of a block"
        );
    }
}

fn check_runtime_array_variables(s: &Survey<'_>) {
    use StorageClass::*;
    for variable in s.variables() {
        let (ty, class) = (s.data_type(variable), variable.class());
        if is_runtime_array(s, ty) {
            require!(
                s,
                variable,
                matches!(class, Some(StorageBuffer | Uniform | UniformConstant))
                    && s.has(Capability::RuntimeDescriptorArray),
                [RUNTIME_ARRAY],
                "only an array of descriptors can be a runtime array, with the capability RuntimeDescriptorArray"
            );
        }
        let inner = s.without_arrays(ty);
        if inner.op == Spv::TypeStruct
            && inner.args.last().is_some_and(|&it| is_runtime_array(s, it))
        {
            let is_block = s.decoration(inner.id, Decoration::Block).is_some();
            require!(
                s,
                variable,
                class == Some(Uniform) || class == Some(StorageBuffer) && is_block,
                [RUNTIME_ARRAY],
                "only a uniform buffer or a storage buffer's Block can end in a runtime array"
            );
        }
    }
}

fn check_array_lengths(s: &Survey<'_>) {
    for (op, place) in [(Spv::ArrayLength, 0), (Spv::UntypedArrayLengthKHR, 1)] {
        for inst in s.each(&[op]) {
            let pointer = s.type_of(inst.arg(place));
            let block = pointer.pointee().unwrap_or(inst.arg(0));
            require!(
                s,
                inst,
                pointer.class() != Some(StorageClass::Uniform)
                    || s.decoration(block, Decoration::Block).is_none(),
                ["OpArrayLength-11805"],
                "a runtime array in a uniform buffer has no length to ask for"
            );
        }
    }
}

/// Whether a variable's memory is laid out by the driver, so that its type may say nothing of it.
fn forbids_layout(s: &Survey<'_>, variable: &Inst<'_>) -> bool {
    match variable.class() {
        Some(StorageClass::Function | StorageClass::Private) => s.version > Version::new(1, 4),
        Some(StorageClass::UniformConstant) => {
            s.decoration(variable.id, Decoration::BuiltIn).is_none()
        }
        Some(StorageClass::Workgroup) => {
            s.decoration(s.data_type(variable), Decoration::Block).is_none()
        }
        _ => false,
    }
}

fn check_layout_decorations(s: &Survey<'_>) {
    use Decoration::*;
    let is_aggregate = |ty: &Inst<'_>| ty.is_array() || ty.op == Spv::TypeStruct;
    let is_layout = |it: &Decorated<'_>| {
        matches!(it.decoration, Block | BufferBlock | Offset | ArrayStride | MatrixStride)
    };
    let mut laid_out = None;
    for variable in s.variables() {
        let ty = s.def(s.data_type(variable));
        if is_aggregate(ty) && forbids_layout(s, variable) {
            let laid_out = laid_out.get_or_insert_with(|| {
                s.types_holding(|ty| is_aggregate(ty) && s.decorations(ty.id).iter().any(is_layout))
            });
            require!(
                s,
                variable,
                !laid_out.contains(&ty.id),
                ["None-10684"],
                "its type %{} has an explicit layout, which this storage class does not take",
                ty.id
            );
        }
    }
}

fn check_steps(s: &Survey<'_>) {
    for (op, base, _) in CHAINS.into_iter().filter(|&(_, base, first)| first > base + 1) {
        for inst in s.each(&[op]) {
            let Some(class) = s.type_of(inst.arg(base)).class() else { continue };
            match variable_pointer_capability(class) {
                Some(needed) => require!(
                    s,
                    inst,
                    s.has(needed),
                    [if class == StorageClass::Workgroup { "Base-07651" } else { "Base-07652" }],
                    "a {class:?} base needs the capability {needed:?}"
                ),
                None => require!(
                    s,
                    inst,
                    class == StorageClass::PhysicalStorageBuffer,
                    ["Base-07650"],
                    "the base must be in Workgroup, StorageBuffer or PhysicalStorageBuffer memory"
                ),
            }
        }
    }
}
