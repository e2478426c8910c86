//! What SPIR-V itself asks of blocks, strides, and accesses through a device address.

use spirv::MemoryAccess;

use super::survey::prelude::*;

pub fn check(s: &Survey<'_>) {
    for ty in s.each(&[Spv::TypeArray, Spv::TypeRuntimeArray]).filter(|it| s.is_block(it.arg(0))) {
        let strides = [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT];
        let has_stride = strides.into_iter().any(|stride| s.decoration(ty.id, stride).is_some());
        require!(s, ty, !has_stride, "an array of blocks cannot have an ArrayStride");
    }
    check_workgroup_blocks(s);
    if s.has(Capability::PhysicalStorageBufferAddresses) {
        check_physical_accesses(s);
    }
}

/// Whether memory of this class is always laid out by its decorations.
pub fn is_laid_out(class: StorageClass) -> bool {
    use StorageClass::*;
    matches!(
        class,
        Uniform | StorageBuffer | PhysicalStorageBuffer | PushConstant | ShaderRecordBufferKHR
    )
}

fn is_workgroup_block(s: &Survey<'_>, variable: &Inst<'_>) -> bool {
    variable.class() == Some(StorageClass::Workgroup)
        && s.decoration(s.data_type(variable), Decoration::Block).is_some()
}

fn check_workgroup_blocks(s: &Survey<'_>) {
    let is_shared =
        |it: &&Inst<'_>| it.is_variable() && it.class() == Some(StorageClass::Workgroup);
    if !s.variables().any(|it| is_workgroup_block(s, it)) {
        return;
    }
    for entry in &s.entry_points {
        let shared = entry.interface.iter().map(|&id| s.def(id)).filter(is_shared);
        let (blocks, others): (Vec<&Inst<'_>>, Vec<_>) =
            shared.filter(|it| s.data_type(it) != 0).partition(|it| is_workgroup_block(s, it));
        let Some(first) = blocks.first() else { continue };
        require!(
            s,
            first,
            s.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
            "a Workgroup block needs the capability WorkgroupMemoryExplicitLayoutKHR"
        );
        require!(
            s,
            entry,
            others.is_empty(),
            "either all of its Workgroup variables are blocks, or none is"
        );
        let is_aliased = |it: &&Inst<'_>| s.decoration(it.id, Decoration::Aliased).is_some();
        require!(
            s,
            entry,
            blocks.len() == 1 || blocks.iter().all(is_aliased),
            "it has several Workgroup blocks, so each must be Aliased"
        );
    }
}

fn check_physical_accesses(s: &Survey<'_>) {
    let is_physical = |ty: &Inst<'_>| ty.class() == Some(StorageClass::PhysicalStorageBuffer);
    for inst in s.each(&[Spv::ConstantNull]) {
        require!(
            s,
            inst,
            !is_physical(s.def(inst.ty)),
            "a PhysicalStorageBuffer pointer has no null"
        );
    }
    let holding = [8, 4, 2].map(|bytes| {
        let is_wide = |ty: &Inst<'_>| {
            ty.is_int(8 * bytes) || ty.is_float(8 * bytes) || bytes == 8 && is_physical(ty)
        };
        (bytes, s.types_holding(is_wide))
    });
    let check = |inst: &Inst<'_>, pointer: Id, operands: &[u32], accessed: Id| {
        let pointer = s.type_of(pointer);
        if !is_physical(pointer) {
            return;
        }
        let ty = pointer.pointee().unwrap_or(accessed);
        let widest = holding.iter().find(|it| it.1.contains(&ty)).map_or(1, |it| it.0);
        match *operands {
            [mask, align, ..] if mask & MemoryAccess::ALIGNED.bits() != 0 => require!(
                s,
                inst,
                align >= widest || inst.op == Spv::CopyMemorySized,
                ["PhysicalStorageBuffer64-06314"],
                "the alignment {align} is less than the widest scalar, of {widest} bytes"
            ),
            _ => require!(
                s,
                inst,
                false,
                ["PhysicalStorageBuffer64-04708"],
                "an access to PhysicalStorageBuffer memory must be Aligned"
            ),
        }
    };
    s.each(&[Spv::Load]).for_each(|it| check(it, it.arg(0), it.args_from(1), it.ty));
    s.each(&[Spv::Store]).for_each(|it| check(it, it.arg(0), it.args_from(2), s.def(it.arg(1)).ty));
    for (op, place) in [(Spv::CopyMemory, 2), (Spv::CopyMemorySized, 3)] {
        for inst in s.each(&[op]) {
            let with_operand = MemoryAccess::ALIGNED
                | MemoryAccess::MAKE_POINTER_AVAILABLE
                | MemoryAccess::MAKE_POINTER_VISIBLE;
            let first = inst.args_from(place);
            let length = 1 + (inst.arg(place) & with_operand.bits()).count_ones() as usize;
            let second = Some(inst.args_from(place + length)).filter(|it| !it.is_empty());
            check(inst, inst.arg(0), first, 0);
            check(inst, inst.arg(1), second.unwrap_or(first), 0);
        }
    }
}
