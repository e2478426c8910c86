//! The 8- and 16-bit types that may be stored and converted, but not computed with.

use spirv::FPEncoding;

use crate::builder::rules::survey::prelude::*;

/// A width, and the capability that lets a storage class hold it.
const STORAGE: &[(u32, StorageClass, Capability)] = {
    use Capability::*;
    use StorageClass::*;
    &[
        (8, StorageBuffer, StorageBuffer8BitAccess),
        (8, Uniform, UniformAndStorageBuffer8BitAccess),
        (8, PushConstant, StoragePushConstant8),
        (8, Workgroup, WorkgroupMemoryExplicitLayout8BitAccessKHR),
        (16, StorageBuffer, StorageBuffer16BitAccess),
        (16, Uniform, UniformAndStorageBuffer16BitAccess),
        (16, PushConstant, StoragePushConstant16),
        (16, Workgroup, WorkgroupMemoryExplicitLayout16BitAccessKHR),
        (16, Input, StorageInputOutput16),
        (16, Output, StorageInputOutput16),
    ]
};

/// Whether a storage capability lets a storage class hold numbers of this width.
pub fn can_store(s: &Survey<'_>, bits: u32, class: StorageClass) -> bool {
    let is_buffer = class == StorageClass::PhysicalStorageBuffer;
    let class = if is_buffer { StorageClass::StorageBuffer } else { class };
    STORAGE.iter().any(|row| (row.0, row.1) == (bits, class) && s.has(row.2))
}

pub fn check(s: &Survey<'_>) {
    let scalars = || s.each(&[Spv::TypeInt, Spv::TypeFloat]);
    for bits in [8, 16] {
        if s.has(Capability::Shader) && scalars().any(|ty| is_only_stored(s, ty, bits)) {
            stored_types(s, bits);
        }
    }
    if scalars().any(|ty| encoding(ty).is_some()) {
        encoded_floats(s);
    }
    if scalars().any(is_sub_byte) {
        sub_byte_floats(s);
    }
}

fn is_only_stored(s: &Survey<'_>, ty: &Inst<'_>, bits: u32) -> bool {
    ty.is_int(bits) && !s.has(if bits == 8 { Capability::Int8 } else { Capability::Int16 })
        || ty.is_float(bits) && ty.args.len() == 1 && !s.has(Capability::Float16)
}

fn stored_types(s: &Survey<'_>, bits: u32) {
    use Spv::*;
    let types = s.types_holding(|ty| is_only_stored(s, ty, bits));
    let subject = format!("{bits}-bit data that only a storage capability declares");
    for variable in s.variables().filter(|it| types.contains(&s.data_type(it))) {
        let Some(class) = variable.class() else { continue };
        let block = s.without_arrays(s.data_type(variable)).id;
        let is_buffer = class == StorageClass::Uniform
            && s.decoration(block, Decoration::BufferBlock).is_some();
        let is_held =
            can_store(s, bits, if is_buffer { StorageClass::StorageBuffer } else { class });
        require!(
            s,
            variable,
            is_held,
            "no declared capability lets {class:?} hold {bits}-bit data"
        );
    }
    for copy in s.each(&[CopyMemory]) {
        let is_narrow = s.type_of(copy.arg(0)).pointee().is_some_and(|ty| types.contains(&ty));
        require!(s, copy, !is_narrow, "it cannot copy {subject}");
    }
    for value in s.insts.iter().filter(|inst| inst.op != Function && types.contains(&inst.ty)) {
        let ty = s.def(value.ty);
        let can_make = match value.op {
            Load => !ty.is_array() && ty.op != TypeStruct,
            Undef
            | Bitcast
            | ConvertFToU
            | ConvertFToS
            | ConvertUToF
            | ConvertSToF
            | CompositeConstruct
            | CompositeConstructReplicateEXT => false,
            _ => !value.is_constant(),
        };
        require!(s, value, can_make, "its result cannot be {subject}");
        for (user, _) in s.uses(value.id) {
            let can_use = matches!(
                user.op,
                Store | CopyObject | FConvert | UConvert | SConvert | Decorate | DecorateId
            );
            require!(s, user, can_use, "%{} can only be stored or resized, as {subject}", value.id);
        }
    }
}

fn encoding(ty: &Inst<'_>) -> Option<FPEncoding> {
    FPEncoding::from_u32(*ty.args.get(1).filter(|_| ty.op == Spv::TypeFloat)?)
}

fn is_sub_byte(ty: &Inst<'_>) -> bool {
    ty.is_float(4) || ty.is_float(6)
}

fn sub_byte_floats(s: &Survey<'_>) {
    let holders = s.types_holding(is_sub_byte);
    let is_own = |class| matches!(class, Some(StorageClass::Function | StorageClass::Private));
    let rule = "only Function and Private can hold a float of under 8 bits";
    for pointer in s.each(&[Spv::TypePointer]).filter(|it| !is_own(it.class())) {
        require!(s, pointer, !holders.contains(&pointer.pointee().unwrap_or(0)), "{rule}");
    }
    for access in s.each(&[Spv::Load, Spv::Store]) {
        let ty = if access.op == Spv::Load { access.ty } else { s.def(access.arg(1)).ty };
        let pointer = s.type_of(access.arg(0));
        let is_untyped = pointer.pointee().is_none() && !is_own(pointer.class());
        require!(s, access, !(is_untyped && holders.contains(&ty)), "{rule}");
    }
}

/// How the names of the opcodes that compute with floats start.
const COMPUTING: &[&str] = &[
    "FAdd",
    "FSub",
    "FMul",
    "FDiv",
    "FRem",
    "FMod",
    "FNegate",
    "Fma",
    "FOrd",
    "FUnord",
    "Is",
    "Ordered",
    "Unordered",
    "LessOrGreater",
    "SignBitSet",
    "VectorTimes",
    "MatrixTimes",
    "OuterProduct",
    "Atomic",
    "Group",
];

/// Bfloat16, E4M3 and E5M2. Translation itself refuses arithmetic on the microscaling formats.
fn encoded_floats(s: &Survey<'_>) {
    let encoding_of = |ty: Id| encoding(s.scalar_of(ty));
    let computing = s.each_where(|info| COMPUTING.iter().any(|start| info.name.starts_with(start)));
    let functions = s.each(&[Spv::ExtInst]).filter(|inst| s.is_from_set(inst, "GLSL."));
    for inst in computing.chain(functions) {
        let mut found = encoding_of(inst.ty);
        s.for_each_id(inst, |id, _| found = found.or(encoding_of(s.def(id).ty)));
        if let Some(encoding) = found {
            require!(s, inst, false, "it cannot compute with floats that are {encoding:?}");
        }
    }
    for dot in s.each(&[Spv::Dot]) {
        let is_allowed = encoding_of(dot.ty).is_none_or(|encoding| {
            encoding == FPEncoding::BFloat16KHR && s.has(Capability::BFloat16DotProductKHR)
        });
        require!(
            s,
            dot,
            is_allowed,
            "of encoded floats it takes only those of BFloat16DotProductKHR"
        );
    }
    for matrix in s.each(&[Spv::TypeCooperativeMatrixKHR]) {
        let needed = match encoding_of(matrix.id) {
            Some(FPEncoding::BFloat16KHR) => Capability::BFloat16CooperativeMatrixKHR,
            Some(_) => Capability::Float8CooperativeMatrixEXT,
            None => continue,
        };
        require!(s, matrix, s.has(needed), "its components need the capability {needed:?}");
    }
}
