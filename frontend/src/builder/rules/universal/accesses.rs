//! The memory operands of loads, stores and copies, and the sizes of copies.

use spirv::MemoryAccess as Mask;

use super::narrow_types::can_store;
use crate::builder::rules::survey::prelude::*;

/// An opcode, how many pointers its operands start with, and where its memory operands are.
const ACCESSES: &[(Spv, usize, usize)] = &[
    (Spv::Load, 1, 1),
    (Spv::Store, 1, 2),
    (Spv::CopyMemory, 2, 2),
    (Spv::CopyMemorySized, 2, 3),
    (Spv::CooperativeMatrixLoadKHR, 1, 3),
    (Spv::CooperativeMatrixStoreKHR, 1, 4),
];

const SCOPED: Mask = Mask::MAKE_POINTER_AVAILABLE.union(Mask::MAKE_POINTER_VISIBLE);

pub fn check(s: &Survey<'_>) {
    for &(op, pointers, place) in ACCESSES {
        for inst in s.each(&[op]).filter(|inst| inst.args.len() > place) {
            let first = Mask::from_bits_retain(inst.arg(place));
            memory_operands(s, inst, first, &inst.args[..pointers]);
            let parameters = (first & (SCOPED | Mask::ALIGNED)).bits().count_ones() as usize;
            if let Some(&second) = inst.args.get(place + 1 + parameters).filter(|_| pointers == 2) {
                let second = Mask::from_bits_retain(second);
                memory_operands(s, inst, second, &inst.args[..pointers]);
                two_sets(s, inst, first, second);
            }
        }
    }
    s.each(&[Spv::CopyMemorySized]).for_each(|copy| copied_size(s, copy));
}

#[inline(always)]
fn memory_operands(s: &Survey<'_>, inst: &Inst<'_>, mask: Mask, pointers: &[Id]) {
    use StorageClass::*;
    if !mask.contains(Mask::NON_PRIVATE_POINTER) {
        return require!(
            s,
            inst,
            !mask.intersects(SCOPED),
            "making a pointer available or visible needs NonPrivatePointer"
        );
    }
    for class in pointers.iter().filter_map(|&pointer| s.type_of(pointer).class()) {
        let is_shared = matches!(
            class,
            Uniform
                | Workgroup
                | CrossWorkgroup
                | Generic
                | Image
                | StorageBuffer
                | PhysicalStorageBuffer
        );
        require!(s, inst, is_shared, "NonPrivatePointer cannot be used with {class:?}");
    }
}

fn two_sets(s: &Survey<'_>, copy: &Inst<'_>, target: Mask, source: Mask) {
    let is_known = s.version >= Version::new(1, 4);
    require!(s, copy, is_known, "a second set of memory operands needs SPIR-V 1.4");
    require!(
        s,
        copy,
        !target.contains(Mask::MAKE_POINTER_VISIBLE)
            && !source.contains(Mask::MAKE_POINTER_AVAILABLE),
        "only the target can be made available, and only the source visible"
    );
}

fn copied_size(s: &Survey<'_>, copy: &Inst<'_>) {
    let (Some(size), ty) = (s.constant(copy.arg(2)), s.type_of(copy.arg(2))) else { return };
    let is_negative = s.is_signed(ty.id) && size >> (ty.arg(0).clamp(32, 64) - 1) != 0;
    require!(s, copy, size != 0 && !is_negative, "the size must be above 0");
    if !s.has(Capability::Shader) {
        return;
    }
    for class in [0, 1].into_iter().filter_map(|place| s.type_of(copy.arg(place)).class()) {
        let unit = match () {
            _ if s.has(Capability::Int8) || can_store(s, 8, class) => 1,
            _ if s.has(Capability::Int16) || can_store(s, 16, class) => 2,
            _ => 4,
        };
        require!(s, copy, size % unit == 0, "in {class:?} the size must be a multiple of {unit}");
    }
}
