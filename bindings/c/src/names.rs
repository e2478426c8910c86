//! What needs no module: names, and the op table.

use std::ffi::c_char;

use spv2ir::ir::{AttrKey, Op, Stage};

use crate::numbers::*;
use crate::pointers::answer_sized;
use crate::status::*;

/// A name with room for the NUL that C needs. One that is too long does not compile.
type Padded = [u8; 48];

const fn padded(name: &str) -> Padded {
    let mut bytes = [0; size_of::<Padded>()];
    assert!(name.len() < bytes.len());
    bytes.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    bytes
}

/// Looks up a number in a static table of the names of a listed enum.
macro_rules! name_of {
    ($ty:ident, $number:expr, |$variant:ident| $name:expr) => {{
        static NAMES: [Padded; $ty::LIST.len()] = {
            let (mut names, mut place) = ([padded(""); $ty::LIST.len()], 0);
            while place < names.len() {
                let $variant = $ty::LIST[place];
                (names[place], place) = (padded($name), place + 1);
            }
            names
        };
        NAMES
            .get(($number as usize).wrapping_sub(1))
            .map_or(std::ptr::null(), |it| it.as_ptr().cast())
    }};
}

/// The release of the library. `SPV2IR_VERSION` is that of the header.
///
/// Ownership: the string is static.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A few words that say what a `spv2ir_status` means, or null for any other number.
///
/// Ownership: the string is static.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_status_text(status: std::ffi::c_int) -> *const c_char {
    let texts = [
        (SPV2IR_OK, c"success"),
        (SPV2IR_ERROR_REFUSED, c"the input was refused"),
        (SPV2IR_ERROR_NULL, c"a pointer or a handle is null"),
        (SPV2IR_ERROR_HANDLE, c"a handle is stale, foreign or of another kind"),
        (SPV2IR_ERROR_INDEX, c"an index is past the end"),
        (SPV2IR_ERROR_ARGUMENT, c"an argument is out of range"),
        (SPV2IR_ERROR_BUSY, c"another call is using the object"),
        (SPV2IR_ERROR_BROKEN, c"a pass has failed on the module"),
        (SPV2IR_ERROR_CALLBACK, c"the callback failed"),
        (SPV2IR_ERROR_INTERNAL, c"internal error"),
    ];
    texts.iter().find(|it| it.0 as i32 == status).map_or(std::ptr::null(), |it| it.1.as_ptr())
}

/// The word for an op in IR text, or null. Ops are numbered from 1 with no gaps, so a loop can run
/// until this is null.
///
/// Ownership: the string is static.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_op_name(op: spv2ir_op) -> *const c_char {
    name_of!(Op, op, |op| op.info().name)
}

/// The word for an attribute in IR text, or null.
///
/// Ownership: the string is static.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_attr_key_name(key: spv2ir_attr_key) -> *const c_char {
    name_of!(AttrKey, key, |key| key.name())
}

/// The word for a stage in IR text, or null.
///
/// Ownership: the string is static.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_stage_name(stage: spv2ir_stage) -> *const c_char {
    name_of!(Stage, stage, |stage| stage.name())
}

/// An op's row in the table that `docs/ops.md` shows.
#[repr(C)]
pub struct spv2ir_op_info {
    op_class: spv2ir_op_class,
    properties: spv2ir_properties,
    /// The number of its fixed operands.
    operand_count: u32,
    /// The optional operands that may follow those.
    roles: spv2ir_roles,
}

/// Describes an op.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_op_get(
    op: spv2ir_op,
    info: *mut spv2ir_op_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = || {
        let row = Op::from_number(op).ok_or(SPV2IR_ERROR_ARGUMENT)?.info();
        Ok(spv2ir_op_info {
            op_class: row.class.number(),
            properties: row.properties.number(),
            operand_count: row.operands.len() as u32,
            roles: row.roles.number(),
        })
    };
    unsafe { answer_sized(info, info_size, describe) }
}
