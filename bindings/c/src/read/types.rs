//! Types.

use std::ffi::c_char;

use spv2ir::ir::{Type, TypeKind, Types};

use crate::handles::*;
use crate::module::View;
use crate::numbers::*;
use crate::pointers::*;
use crate::status::*;

/// What a type is.
#[repr(C)]
#[derive(Default)]
pub enum spv2ir_type_kind {
    /// It is of a kind that this header does not name.
    #[default]
    SPV2IR_TYPE_OTHER = 0,
    /// A scalar or a vector.
    SPV2IR_TYPE_NUMERIC = 1,
    SPV2IR_TYPE_POINTER = 2,
    /// A column of a row-major matrix: a vector whose components lie `stride` bytes apart.
    SPV2IR_TYPE_STRIDED = 3,
    SPV2IR_TYPE_MATRIX = 4,
    SPV2IR_TYPE_ARRAY = 5,
    SPV2IR_TYPE_STRUCT = 6,
    SPV2IR_TYPE_IMAGE = 7,
    SPV2IR_TYPE_SAMPLER = 8,
    SPV2IR_TYPE_SAMPLED_IMAGE = 9,
    SPV2IR_TYPE_ACCELERATION_STRUCTURE = 10,
    /// A buffer's descriptor in a descriptor heap.
    SPV2IR_TYPE_BUFFER = 11,
    SPV2IR_TYPE_RAY_QUERY = 12,
    SPV2IR_TYPE_HIT_OBJECT = 13,
    SPV2IR_TYPE_EVENT = 14,
    SPV2IR_TYPE_COOPERATIVE_MATRIX = 15,
}

impl From<TypeKind> for spv2ir_type_kind {
    fn from(kind: TypeKind) -> Self {
        use {TypeKind::*, spv2ir_type_kind::*};
        match kind {
            Numeric(_) => SPV2IR_TYPE_NUMERIC,
            Pointer(..) => SPV2IR_TYPE_POINTER,
            Strided(..) => SPV2IR_TYPE_STRIDED,
            Matrix(_) => SPV2IR_TYPE_MATRIX,
            Array(_) => SPV2IR_TYPE_ARRAY,
            Struct(_) => SPV2IR_TYPE_STRUCT,
            Image(_) => SPV2IR_TYPE_IMAGE,
            Sampler => SPV2IR_TYPE_SAMPLER,
            SampledImage(_) => SPV2IR_TYPE_SAMPLED_IMAGE,
            AccelerationStructure => SPV2IR_TYPE_ACCELERATION_STRUCTURE,
            Buffer(_) => SPV2IR_TYPE_BUFFER,
            RayQuery => SPV2IR_TYPE_RAY_QUERY,
            HitObject => SPV2IR_TYPE_HIT_OBJECT,
            Event => SPV2IR_TYPE_EVENT,
            CooperativeMatrix(_) => SPV2IR_TYPE_COOPERATIVE_MATRIX,
            _ => SPV2IR_TYPE_OTHER,
        }
    }
}

/// A type. A field that its kind lacks is 0. Two types of a module are the same if their `id` is.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_type_info {
    /// A pointer's pointee, an array's element, a matrix's column, an image's texel, a strided
    /// vector's plain type, or a cooperative matrix's component.
    inner: spv2ir_type,
    /// The bytes that it takes in memory, and their alignment.
    size: u64,
    align: u32,
    kind: spv2ir_type_kind,
    /// For a scalar or a vector. A bool has one bit.
    scalar: spv2ir_scalar,
    bits: u32,
    components: u32,
    sign: spv2ir_sign,
    /// For a pointer or a buffer.
    space: spv2ir_space,
    /// The number of elements, members or columns. It is `SPV2IR_NONE` if only known at run time.
    length: u32,
    /// The bytes from one element, column or row to the next.
    stride: u32,
    is_row_major: u32,
    struct_flags: spv2ir_struct_flags,
    /// For an image, with or without a sampler.
    dim: spv2ir_dim,
    format: spv2ir_image_format,
    image_flags: spv2ir_image_flags,
    /// For a cooperative matrix.
    rows: u32,
    scope: spv2ir_scope,
    matrix_use: spv2ir_matrix_use,
    reserved: u32,
}

fn describe(types: &Types, stamp: Stamp, ty: Type) -> spv2ir_type_info {
    let kind = types.kind(ty);
    let mut info = spv2ir_type_info {
        size: types.size(ty),
        align: types.align(ty),
        kind: kind.into(),
        ..Default::default()
    };
    match kind {
        TypeKind::Numeric(ty) => {
            (info.scalar, info.bits) = ty.element().map_or((0, 0), |it| (it.number(), it.bits()));
            (info.components, info.sign) = (ty.count(), number_or_zero(ty.sign()));
        }
        TypeKind::Pointer(space, pointee) => {
            (info.space, info.inner) = (space.number(), stamp.give(pointee))
        }
        TypeKind::Buffer(space) => info.space = space.number(),
        TypeKind::Strided(vector, stride) => {
            (info.inner, info.stride) = (stamp.give(vector), stride)
        }
        TypeKind::Matrix(matrix) => {
            (info.inner, info.length) = (stamp.give(matrix.column), matrix.columns);
            info.stride = matrix.layout.map_or_else(|| types.stride(ty), |it| it.stride);
            info.is_row_major = matrix.layout.is_some_and(|it| it.row_major).into();
        }
        TypeKind::Array(array) => {
            (info.inner, info.stride) = (stamp.give(array.element), types.stride(ty));
            info.length = array.length.unwrap_or(SPV2IR_NONE);
        }
        TypeKind::Struct(def) => {
            (info.length, info.struct_flags) = (types.members(ty).len() as u32, def.flags.number());
        }
        TypeKind::Image(image) | TypeKind::SampledImage(image) => {
            (info.inner, info.dim) = (stamp.give(image.texel), image.dim.number());
            (info.format, info.image_flags) = (image.format.number(), image.flags.number());
        }
        TypeKind::CooperativeMatrix(matrix) => {
            (info.inner, info.scope) = (stamp.give(matrix.component), matrix.scope.number());
            (info.rows, info.length) = (matrix.rows.into(), matrix.columns.into());
            info.matrix_use = matrix.usage.number();
        }
        _ => {}
    }
    info
}

/// Describes a type.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_type_get(
    module: spv2ir_module,
    r#type: spv2ir_type,
    info: *mut spv2ir_type_info,
    info_size: usize,
) -> spv2ir_status {
    let find = |view: &View| Ok(describe(&view.module.types, view.stamp, view.take(r#type)?));
    unsafe { answer_sized(info, info_size, || module.view(find)) }
}

/// Spells a type as IR text does, for a message.
///
/// Ownership: the module lends `*text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_type_text(
    module: spv2ir_module,
    r#type: spv2ir_type,
    text: *mut *const c_char,
) -> spv2ir_status {
    let spell = |view: &View| {
        Ok(view.strings.lend(&view.module.display_type(view.take(r#type)?).to_string()))
    };
    unsafe { answer(text, || module.view(spell)) }
}
