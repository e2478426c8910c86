//! The widths, sizes and storage classes that the functions of GLSL and OpenCL are defined for.

use spirv::{AddressingModel, GlslStd450Op as Glsl, OpenclStd100Op as Cl};

use crate::builder::rules::survey::prelude::*;
use crate::grammar::sets;

pub fn check(s: &Survey<'_>) {
    for inst in s.each(&[Spv::ExtInst]) {
        if s.is_from_set(inst, sets::GLSL) {
            glsl(s, inst);
        } else if s.is_from_set(inst, "OpenCL.std") {
            opencl(s, inst);
        } else if s.is_from_set(inst, sets::DEBUG_PRINTF) {
            returns_nothing(s, inst);
        }
    }
}

fn returns_nothing(s: &Survey<'_>, inst: &Inst<'_>) {
    require!(s, inst, s.def(inst.ty).op == Spv::TypeVoid, "the result type must be void");
}

fn glsl(s: &Survey<'_>, inst: &Inst<'_>) {
    use Glsl::*;
    let Some(function) = Glsl::from_u32(inst.arg(1)) else { return };
    let is_matrix = s.def(inst.ty).op == Spv::TypeCooperativeMatrixKHR;
    require!(s, inst, !is_matrix, "{function:?} cannot work on a cooperative matrix");
    let bits = s.scalar_of(inst.ty).arg(0);
    match function {
        _ if (Radians..=Log2).contains(&function) => {
            require!(s, inst, bits != 64, "{function:?} cannot work on 64-bit floats")
        }
        FindUMsb | FindSMsb => require!(s, inst, bits == 32, "{function:?} works only on 32 bits"),
        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
            let is_amd_half = bits == 16 && s.has_extension("SPV_AMD_gpu_shader_half_float");
            require!(s, inst, bits == 32 || is_amd_half, "{function:?} works only on 32 bits");
            if let Some(stage) = s.stages(inst).outside(&[Stage::Fragment]) {
                require!(s, inst, false, "{function:?} cannot be used in the {stage} stage");
            }
        }
        Frexp | FrexpStruct => {
            let holder = if function == Frexp { s.type_of(inst.arg(3)) } else { s.def(inst.ty) };
            let exponent = s.scalar_of(holder.arg(1));
            let is_amd_short = exponent.is_int(16) && s.has_extension("SPV_AMD_gpu_shader_int16");
            let is_suited = exponent.op != Spv::TypeInt || exponent.is_int(32) || is_amd_short;
            require!(s, inst, is_suited, "the exponent must have 32 bits");
        }
        _ => {}
    }
}

fn opencl(s: &Survey<'_>, inst: &Inst<'_>) {
    use Cl::*;
    let Some(function) = Cl::from_u32(inst.arg(1)) else { return };
    let (result, operand) = (s.def(inst.ty), |place: usize| s.type_of(inst.arg(2 + place)));
    let bits = |ty: &Inst<'_>| s.scalar_of(ty.id).arg(0);
    let count = |ty: &Inst<'_>| if ty.op == Spv::TypeVector { ty.arg(1) } else { 1 };
    let stores_words =
        |pointer: &Inst<'_>| pointer.pointee().is_none_or(|ty| bits(s.def(ty)) == 32);
    let (holds, rule) = match function {
        ilogb | s_mul24 | u_mul24 | s_mad24 | u_mad24 => (bits(result) == 32, "a 32-bit result"),
        ldexp | pown | rootn => (bits(operand(1)) == 32, "a 32-bit exponent"),
        frexp | lgamma_r => (stores_words(operand(1)), "a pointer to 32-bit integers"),
        remquo => (stores_words(operand(2)), "a pointer to 32-bit integers"),
        nan | popcount => (bits(operand(0)) == bits(result), "an operand as wide as its result"),
        select => (bits(operand(2)) == bits(result), "a condition as wide as its result"),
        _ if (distance..=fast_normalize).contains(&function) => {
            (count(operand(0)) <= 4, "at most 4 components")
        }
        shuffle | shuffle2 => {
            let mask = operand(if function == shuffle { 1 } else { 2 });
            (
                count(result) != 3 && bits(mask) == bits(result),
                "2, 4, 8 or 16 components, and a mask as wide as they",
            )
        }
        vloadn | vload_half | vload_halfn | vloada_halfn => return vector_access(s, inst, 2),
        _ if (vstoren..=vstorea_halfn_r).contains(&function) => {
            returns_nothing(s, inst);
            vector_access(s, inst, 3);
            (function == vstoren || bits(operand(0)) != 16, "32- or 64-bit floats")
        }
        prefetch => {
            require_size_type(s, inst, inst.arg(3));
            (
                operand(0).class() == Some(StorageClass::CrossWorkgroup),
                "a pointer into CrossWorkgroup",
            )
        }
        printf => {
            let is_constant = operand(0).class() == Some(StorageClass::UniformConstant)
                || s.has_extension("SPV_EXT_relaxed_printf_string_address_space");
            let is_text = operand(0).pointee().is_none_or(|ty| s.without_arrays(ty).is_int(8));
            (is_constant && is_text, "a format of bytes in UniformConstant")
        }
        _ => return,
    };
    require!(s, inst, holds, "{function:?} needs {rule}");
}

/// The pointer follows the offset.
fn vector_access(s: &Survey<'_>, inst: &Inst<'_>, offset: usize) {
    use StorageClass::*;
    require_size_type(s, inst, inst.arg(offset));
    let class = s.type_of(inst.arg(offset + 1)).class();
    let is_memory =
        matches!(class, Some(UniformConstant | Generic | CrossWorkgroup | Workgroup | Function));
    require!(s, inst, is_memory, "the pointer must be into one of OpenCL's address spaces");
}

fn require_size_type(s: &Survey<'_>, inst: &Inst<'_>, id: Id) {
    let bits = if s.addressing_model() == Some(AddressingModel::Physical32) { 32 } else { 64 };
    require!(s, inst, s.type_of(id).is_int(bits), "%{id} must be an integer as wide as a pointer");
}
