//! Access chains, and the comparisons and casts of pointers.

use crate::builder::rules::logical_pointers::CHAINS;
use crate::builder::rules::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    let specializes = s.each(&[Spv::SpecConstant, Spv::SpecConstantOp]).next().is_some();
    for (op, base, first) in CHAINS {
        let has_element = first > base + 1;
        // Translation has checked all else about the commonest of these.
        for chain in s.each(&[op]).take_while(|_| specializes || has_element || base != 0) {
            let start = match base {
                0 => s.def(s.type_of(chain.arg(0)).pointee().unwrap_or(0)),
                _ => s.def(chain.arg(0)),
            };
            let names_pointer = base != 0 && start.is_pointer_type();
            require!(s, chain, !names_pointer, "the base type cannot be a pointer");
            if has_element {
                element(s, chain, base, start);
            }
            member_indices(s, chain, start, chain.args_from(first));
        }
    }
    s.each(&[Spv::RawAccessChainNV]).for_each(|chain| raw_chain(s, chain));
    s.each(&[Spv::PtrEqual, Spv::PtrNotEqual, Spv::PtrDiff]).for_each(|inst| comparison(s, inst));
    for length in s.each(&[Spv::ArrayLength, Spv::UntypedArrayLengthKHR]) {
        let is_wide = s.def(length.ty).is_int(32) || s.def(length.ty).is_int(64);
        require!(s, length, is_wide, "the result must have 32 or 64 bits");
        let is_typed =
            length.op != Spv::ArrayLength && s.type_of(length.arg(1)).pointee().is_some();
        require!(s, length, !is_typed, "the pointer must be untyped");
    }
    for cast in s.each(&[Spv::Bitcast]) {
        let types = [s.def(cast.ty), s.type_of(cast.arg(0))];
        if types.iter().any(|ty| ty.is_pointer_type())
            && let Some(vector) = types.iter().find(|ty| ty.op == Spv::TypeVector)
        {
            let is_words = s.scalar_of(vector.id).is_int(32);
            require!(
                s,
                cast,
                is_words,
                "a vector that is a pointer's bits must be of 32-bit integers"
            );
            let is_known = s.version >= Version::new(1, 5)
                || s.has(Capability::PhysicalStorageBufferAddresses);
            require!(s, cast, is_known, "a cast between a pointer and a vector needs SPIR-V 1.5");
        }
    }
    for pointer in s.each(&[Spv::BufferPointerEXT]) {
        let Some(heap) = s.variable_behind(pointer.arg(0)) else { continue };
        let is_heap = s.built_in(heap.id) == Some(spirv::BuiltIn::ResourceHeapEXT);
        require!(s, pointer, is_heap, "the descriptor must be in the ResourceHeapEXT");
    }
    for forward in s.each(&[Spv::TypeForwardPointer]) {
        let pointee = s.def(forward.arg(0)).pointee();
        let is_struct = pointee.is_none_or(|ty| s.def(ty).op == Spv::TypeStruct);
        require!(s, forward, is_struct, "the pointer must point to a struct");
    }
}

fn member_indices(s: &Survey<'_>, chain: &Inst<'_>, start: &Inst<'_>, indices: &[Id]) {
    let mut ty = start.id;
    for &index in indices {
        let member = if s.def(ty).op == Spv::TypeStruct { s.constant(index) } else { Some(0) };
        require!(
            s,
            chain,
            member.is_some(),
            "%{index} selects a member, so it must be an OpConstant"
        );
        ty = member.and_then(|member| s.parts_of(ty).get(member as usize)).copied().unwrap_or(0);
    }
}

fn element(s: &Survey<'_>, chain: &Inst<'_>, base: usize, start: &Inst<'_>) {
    use StorageClass::*;
    let has = |id, decoration| s.decoration(id, decoration).is_some();
    if has(start.id, Decoration::Block) || has(start.id, Decoration::BufferBlock) {
        let stays = s.constant(chain.arg(base + 1)).is_none_or(|element| element == 0);
        require!(s, chain, stays, "Element must be 0 for a block");
    }
    let pointer = s.type_of(chain.arg(base));
    let is_laid_out = match pointer.class() {
        Some(Uniform | StorageBuffer | PhysicalStorageBuffer | PushConstant) => true,
        Some(Workgroup) => s.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        _ => false,
    };
    if is_laid_out && s.has(Capability::Shader) {
        let has_stride = has(pointer.id, Decoration::ArrayStride)
            || has(pointer.id, Decoration::ArrayStrideIdEXT);
        require!(s, chain, has_stride, "the base's type needs an ArrayStride");
    }
}

fn raw_chain(s: &Survey<'_>, chain: &Inst<'_>) {
    use StorageClass::*;
    let result = s.def(chain.ty);
    let is_buffer = matches!(result.class(), Some(StorageBuffer | PhysicalStorageBuffer | Uniform));
    require!(s, chain, is_buffer, "it must point into a buffer");
    let pointee = s.def(result.pointee().unwrap_or(0));
    let is_aggregate = matches!(pointee.op, Spv::TypeArray | Spv::TypeMatrix | Spv::TypeStruct);
    require!(s, chain, !is_aggregate, "it cannot point to an array, a matrix or a struct");
    require!(s, chain, s.def(chain.arg(1)).op == Spv::Constant, "Stride must be an OpConstant");
}

fn comparison(s: &Survey<'_>, inst: &Inst<'_>) {
    let (a, b) = (s.type_of(inst.arg(0)), s.type_of(inst.arg(1)));
    let is_untyped = inst.op != Spv::PtrDiff && (a.pointee().is_none() || b.pointee().is_none());
    require!(s, inst, a.id == b.id || is_untyped, "both pointers must have one type");
    let Some(class) = a.class() else { return };
    require!(
        s,
        inst,
        if s.is_logical(class) {
            s.can_vary(class)
        } else {
            class != StorageClass::PhysicalStorageBuffer
        },
        "no declared capability lets it compare pointers into {class:?}"
    );
}
