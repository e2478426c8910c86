//! What a constant may be made of.

use spirv::Capability;
use spirv::Op::*;

use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    for composite in s.each(&[ConstantComposite, ConstantCompositeReplicateEXT]) {
        for &id in composite.args {
            let is_open = matches!(
                s.def(id).op,
                SpecConstant
                    | SpecConstantTrue
                    | SpecConstantFalse
                    | SpecConstantOp
                    | SpecConstantComposite
                    | SpecConstantCompositeReplicateEXT
            );
            require!(
                s,
                composite,
                !is_open,
                "%{id} can be specialized, so the composite must be too"
            );
        }
    }
    let mut without_null = None;
    for null in s.each(&[ConstantNull]) {
        let ty = s.def(null.ty);
        let is_lacking = match ty.op {
            TypeStruct | TypeArray => {
                without_null.get_or_insert_with(|| s.types_holding(lacks_null)).contains(&ty.id)
            }
            _ => lacks_null(ty),
        };
        require!(s, null, !is_lacking, "its type has no null value");
    }
    for size in s.each(&[ConstantSizeOfEXT]) {
        let is_wide = s.def(size.ty).is_int(32) || s.def(size.ty).is_int(64);
        require!(s, size, is_wide, "a size must have 32 or 64 bits");
    }
    let converts_unsigned = s.version >= Version::new(1, 4)
        || s.has(Capability::Kernel)
        || s.has_extension("SPV_AMD_gpu_shader_int16");
    for inst in s.each(&[SpecConstantOp]).filter(|inst| inst.arg(0) == UConvert as u32) {
        require!(s, inst, converts_unsigned, "in a shader UConvert needs SPIR-V 1.4");
    }
}

fn lacks_null(ty: &Inst<'_>) -> bool {
    match ty.op {
        TypeImage
        | TypeSampler
        | TypeSampledImage
        | TypeRuntimeArray
        | TypeRayQueryKHR
        | TypeAccelerationStructureKHR
        | TypeHitObjectNV
        | TypeHitObjectEXT => true,
        _ => ty.class() == Some(StorageClass::PhysicalStorageBuffer),
    }
}
