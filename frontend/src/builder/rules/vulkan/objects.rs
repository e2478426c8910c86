//! The types that Vulkan takes, what may initialize or overwrite an object, and integers' widths.

use spirv::BuiltIn;

use crate::builder::rules::survey::prelude::*;

const HANDLES: &[Spv] =
    &[Spv::TypeImage, Spv::TypeSampler, Spv::TypeSampledImage, Spv::TypeAccelerationStructureKHR];

pub fn check(s: &Survey<'_>) {
    s.each(&[Spv::TypePointer, Spv::TypeUntypedPointerKHR, Spv::TypeForwardPointer])
        .for_each(|ty| pointer_type(s, ty));
    vectors(s);
    opaque_members(s);
    s.variables().for_each(|variable| initializer(s, variable));
    s.each(&[Spv::UntypedVariableKHR]).for_each(|variable| data_type(s, variable));
    for inst in s.each(&[Spv::Undef]) {
        let is_handle = HANDLES.contains(&s.def(inst.ty).op);
        require!(s, inst, !is_handle, ["OpUndef-12464"], "a handle cannot be undefined");
    }
    writes(s);
    if s.has(Capability::DescriptorHeapEXT) {
        s.each(&[Spv::Load]).for_each(|load| descriptor_source(s, load));
    }
    for inst in s.each(&[Spv::CooperativeMatrixLoadKHR, Spv::CooperativeMatrixStoreKHR]) {
        use StorageClass::{PhysicalStorageBuffer, StorageBuffer, Workgroup};
        require!(
            s,
            inst,
            matches!(
                s.type_of(inst.arg(0)).class(),
                Some(Workgroup | StorageBuffer | PhysicalStorageBuffer)
            ),
            ["Pointer-08973"],
            "the pointer must be into Workgroup, StorageBuffer or PhysicalStorageBuffer"
        );
    }
    widths(s);
}

fn pointer_type(s: &Survey<'_>, ty: &Inst<'_>) {
    use StorageClass::*;
    if ty.op == Spv::TypeForwardPointer {
        let is_physical = ty.arg(1) == PhysicalStorageBuffer as u32;
        return require!(
            s,
            ty,
            is_physical,
            ["OpTypeForwardPointer-04711"],
            "the storage class must be PhysicalStorageBuffer"
        );
    }
    let Some(class) = ty.class() else { return };
    // The specification's list leaves out the classes of several of Vulkan's own extensions.
    let is_foreign = matches!(
        class,
        CrossWorkgroup
            | Generic
            | AtomicCounter
            | CodeSectionINTEL
            | DeviceOnlyALTERA
            | HostOnlyALTERA
    );
    require!(
        s,
        ty,
        !is_foreign,
        ["None-04643"],
        "Vulkan does not have the storage class {class:?}"
    );
    require!(
        s,
        ty,
        ty.op == Spv::TypePointer
            || matches!(
                class,
                Image
                    | UniformConstant
                    | Workgroup
                    | StorageBuffer
                    | Uniform
                    | PushConstant
                    | PhysicalStorageBuffer
            ),
        ["OpTypeUntypedPointerKHR-11417"],
        "an untyped pointer cannot be into {class:?}"
    );
}

fn vectors(s: &Survey<'_>) {
    use StorageClass::*;
    if !s.has(Capability::LongVectorEXT) {
        for ty in s.each(&[Spv::TypeVector]) {
            require!(
                s,
                ty,
                (2..=4).contains(&ty.arg(1)),
                ["None-12295"],
                "a vector must have 2, 3 or 4 components"
            );
        }
        return;
    }
    let long = s.types_holding(|ty| match ty.op {
        Spv::TypeVector => ty.arg(1) > 4,
        Spv::TypeVectorIdEXT => s.constant(ty.arg(1)) > Some(4),
        _ => false,
    });
    for ty in s.each(&[Spv::TypePointer]).filter(|ty| long.contains(&ty.arg(1))) {
        let Some(class) = ty.class() else { continue };
        require!(
            s,
            ty,
            matches!(
                class,
                Function
                    | Private
                    | Uniform
                    | Workgroup
                    | StorageBuffer
                    | PhysicalStorageBuffer
                    | PushConstant
                    | ShaderRecordBufferKHR
            ),
            ["Type-12297"],
            "{class:?} cannot hold a vector of more than 4 components"
        );
    }
}

fn opaque_members(s: &Survey<'_>) {
    let has_heaps = s.has(Capability::DescriptorHeapEXT);
    let (vuid, opaque): (_, &[Spv]) = match has_heaps {
        true => ("DescriptorHeapEXT-11482", &[Spv::TypeSampledImage]),
        false => ("None-04667", &[Spv::TypeImage, Spv::TypeSampler, Spv::TypeSampledImage]),
    };
    for ty in s.each(&[Spv::TypeStruct]) {
        let member = ty.args.iter().position(|&it| opaque.contains(&s.without_arrays(it).op));
        if let Some(member) = member {
            require!(s, ty, false, [vuid], "its member {member} must not be opaque");
        }
    }
}

fn initializer(s: &Survey<'_>, variable: &Inst<'_>) {
    let Some((initializer, class)) = variable.initializer().zip(variable.class()) else { return };
    match class {
        StorageClass::Output | StorageClass::Private | StorageClass::Function => {}
        StorageClass::Workgroup => require!(
            s,
            variable,
            s.def(initializer).op == Spv::ConstantNull,
            ["OpVariable-04734"],
            "only OpConstantNull can initialize a Workgroup variable"
        ),
        _ => require!(
            s,
            variable,
            false,
            ["OpVariable-04651"],
            "a variable in {class:?} cannot have an initializer"
        ),
    }
}

fn data_type(s: &Survey<'_>, variable: &Inst<'_>) {
    let heaps = [BuiltIn::SamplerHeapEXT, BuiltIn::ResourceHeapEXT];
    let (vuid, is_heap) = match variable.class() {
        Some(StorageClass::UniformConstant) => (
            "OpUntypedVariableKHR-11347",
            s.built_in(variable.id).is_some_and(|it| heaps.contains(&it)),
        ),
        _ => ("OpUntypedVariableKHR-11167", false),
    };
    require!(
        s,
        variable,
        is_heap || s.data_type(variable) != 0,
        [vuid],
        "only a descriptor heap may lack a data type"
    );
}

fn writes(s: &Survey<'_>) {
    let has_handles = s.each(HANDLES).next().is_some();
    let writes = |name: &str| {
        matches!(name, "Store" | "CopyMemory" | "CopyMemorySized")
            || name.starts_with("Atomic") && name != "AtomicLoad"
    };
    for inst in s.each_where(|info| writes(info.name)) {
        let pointer = s.type_of(inst.arg(0));
        if has_handles && let Some(pointee) = pointer.pointee() {
            let is_handle = HANDLES.contains(&s.without_arrays(pointee).op);
            require!(
                s,
                inst,
                !is_handle,
                ["OpTypeImage-06924"],
                "a handle cannot be written to memory"
            );
        }
        if pointer.class() == Some(StorageClass::Uniform)
            && let Some(variable) = s.variable_behind(inst.arg(0))
        {
            let is_block = s
                .decoration(s.without_arrays(s.data_type(variable)).id, Decoration::Block)
                .is_some();
            require!(s, inst, !is_block, ["Uniform-06925"], "a uniform block is read-only");
        }
    }
}

fn descriptor_source(s: &Survey<'_>, load: &Inst<'_>) {
    let (heap, vuid) = match s.def(load.ty).op {
        Spv::TypeSampler => (BuiltIn::SamplerHeapEXT, "Result-11336"),
        Spv::TypeImage => (BuiltIn::ResourceHeapEXT, "Result-11337"),
        Spv::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, "Result-11339"),
        _ => return,
    };
    let variable = s.variable_behind(load.arg(0));
    if let Some(variable) = variable.filter(|it| it.class() == Some(StorageClass::UniformConstant))
    {
        let has = |decoration| s.decoration(variable.id, decoration).is_some();
        require!(
            s,
            load,
            has(Decoration::Binding) && has(Decoration::DescriptorSet)
                || s.built_in(variable.id) == Some(heap),
            [vuid],
            "the descriptor must come from a binding, or from {heap:?}"
        );
    }
}

fn widths(s: &Survey<'_>) {
    use Spv::*;
    for inst in s.each(&[ConvertUToPtr, ConvertPtrToU]) {
        let address = if inst.op == ConvertPtrToU { inst.ty } else { s.def(inst.arg(0)).ty };
        require!(
            s,
            inst,
            s.scalar_of(address).is_int(64),
            ["PhysicalStorageBuffer64-04710"],
            "an address must have 64 bits"
        );
    }
    if !s.options.features.allow_vulkan_32_bit_bitwise {
        for inst in
            s.each(&[BitCount, BitReverse, BitFieldInsert, BitFieldSExtract, BitFieldUExtract])
        {
            require!(
                s,
                inst,
                s.scalar_of(s.def(inst.arg(0)).ty).is_int(32),
                ["VUID-RuntimeSpirv-None-10824"],
                "the base must be of 32-bit integers, without --allow-vulkan-32-bit-bitwise"
            );
        }
    }
}
