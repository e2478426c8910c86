//! Profiles, and their pipeline layouts.

use std::ffi::c_char;

use spv2ir::Message;
use spv2ir::ir::{Environment, Op};
use spv2ir::passes::Profile;
use spv2ir::passes::profile::{Binding, Layout};

use crate::diagnostics::report;
use crate::emit::Bytes;
use crate::handles::*;
use crate::numbers::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;

/// Makes the shipped profile `"default"`, `"minimal"` or `"vector"`.
///
/// Ownership: the caller owns `*profile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_profile_named(
    name: *const c_char,
    profile: *mut spv2ir_profile,
) -> spv2ir_status {
    unsafe {
        answer(profile, || {
            Profile::named(string(name)?).map(Object::create).ok_or(SPV2IR_ERROR_ARGUMENT)
        })
    }
}

/// Reads a profile in the JSON of `docs/profiles.md`. A field that is left out has its default.
///
/// Ownership: the caller owns `*profile` and `*diagnostics`. The text is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_profile_from_json(
    json: *const c_char,
    size: usize,
    profile: *mut spv2ir_profile,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            let refuse = |error| notes.refuse(Message::error("options", error));
            answer(profile, || {
                Profile::from_json(text(json, size)?).map(Object::create).map_err(refuse)
            })
        })
    }
}

/// Writes a profile as JSON, with every field.
///
/// Ownership: the caller owns `*json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_profile_to_json(
    profile: spv2ir_profile,
    json: *mut spv2ir_bytes,
) -> spv2ir_status {
    unsafe {
        answer(json, || profile.read(|it| Ok(Object::create(Bytes::new(it.to_json().as_bytes())))))
    }
}

/// Where a driver keeps the descriptors of one binding.
#[repr(C)]
pub struct spv2ir_binding {
    set: u32,
    binding: u32,
    /// The number of its descriptors, or `SPV2IR_NONE` if that varies.
    count: u32,
    /// Where its first descriptor lies in the set, in any unit of the driver's.
    offset: u32,
    /// The distance from one of its descriptors to the next, in the same unit.
    stride: u32,
    /// 1 for a dynamic buffer, and otherwise 0.
    is_dynamic: u32,
    /// The place of a dynamic buffer's first descriptor among the layout's dynamic offsets.
    dynamic_index: u32,
}

/// A pipeline layout. Start it with `SPV2IR_INIT`.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_layout {
    struct_size: usize,
    /// The bindings of all its sets.
    bindings: *const spv2ir_binding,
    binding_count: u32,
    /// The byte of the push constants from which each dynamic buffer has its offset and its range.
    dynamic_offsets_at: u32,
}

/// Makes a profile that is `base` with this layout.
///
/// Ownership: the caller owns `*profile`, and still owns `base`. Nothing in `*layout` is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_profile_with_layout(
    base: spv2ir_profile,
    layout: *const spv2ir_layout,
    profile: *mut spv2ir_profile,
) -> spv2ir_status {
    let convert = |given: &spv2ir_binding| {
        let mut binding = Binding::new(given.set, given.binding, given.offset);
        binding.count = Some(given.count).filter(|&count| count != SPV2IR_NONE);
        binding.stride = given.stride;
        binding.dynamic = (given.is_dynamic != 0).then_some(given.dynamic_index);
        binding
    };
    let derive = || {
        let given = unsafe { read_required(layout) }?;
        let bindings = unsafe { slice(given.bindings, given.binding_count as usize) }?;
        let mut layout = Layout::new(bindings.iter().map(convert));
        layout.dynamic_offsets_at = given.dynamic_offsets_at;
        let mut profile = base.read(|it| Ok(it.clone()))?;
        profile.descriptors.layout = Some(layout);
        Ok(Object::create(profile))
    };
    unsafe { answer(profile, derive) }
}

/// Whether `spv2ir_prepare` can leave an op under this profile. A driver can so prove that its
/// instruction selection is complete before it sees a shader.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_profile_has_op(
    profile: spv2ir_profile,
    environment: spv2ir_environment,
    op: spv2ir_op,
    has: *mut bool,
) -> spv2ir_status {
    let look_up = || {
        let known = Environment::from_number(environment).zip(Op::from_number(op));
        let (environment, op) = known.ok_or(SPV2IR_ERROR_ARGUMENT)?;
        profile.read(|it| Ok(it.ops(environment).contains(op)))
    };
    unsafe { answer(has, look_up) }
}

/// Frees a profile.
///
/// Ownership: it ends the handle. Modules and other profiles do not depend on it.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_profile_destroy(profile: spv2ir_profile) -> spv2ir_status {
    profile.destroy()
}
