//! The keys of a cache.

use std::ffi::c_void;

use spv2ir::CacheKey;

use crate::handles::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;
use crate::translate::{Shader, spv2ir_shader};

/// The SHA-256 of all that prepared code depends on: the words, the options, the profile and this
/// release.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct spv2ir_key {
    bytes: [u8; 32],
}

impl From<CacheKey> for spv2ir_key {
    fn from(key: CacheKey) -> Self {
        Self { bytes: *key.as_bytes() }
    }
}

/// The key of what `spv2ir_translate` and `spv2ir_prepare` make of a shader.
///
/// Ownership: nothing is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_key_of_module(
    shader: *const spv2ir_shader,
    profile: spv2ir_profile,
    key: *mut spv2ir_key,
) -> spv2ir_status {
    let hash = || {
        let shader = unsafe { Shader::read(shader) }?;
        let words = shader.words().or(Err(SPV2IR_ERROR_ARGUMENT))?;
        profile.read(|profile| Ok(CacheKey::module(&words, &shader.options, profile).into()))
    };
    unsafe { answer(key, hash) }
}

/// The key of what `spv2ir_prepare_pipeline` makes of these stages, in this order.
///
/// Ownership: nothing is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_key_of_pipeline(
    shaders: *const *const spv2ir_shader,
    count: usize,
    profile: spv2ir_profile,
    key: *mut spv2ir_key,
) -> spv2ir_status {
    let hash = || {
        let read = |&shader| {
            let shader = unsafe { Shader::read(shader) }?;
            Ok((shader.words().or(Err(SPV2IR_ERROR_ARGUMENT))?, shader.options))
        };
        let stages =
            unsafe { slice(shaders, count) }?.iter().map(read).collect::<Result<Vec<_>>>()?;
        let stages = stages.iter().map(|(words, options)| (&**words, options));
        profile.read(|profile| Ok(CacheKey::pipeline(stages, profile).into()))
    };
    unsafe { answer(key, hash) }
}

/// A key that also depends on what spv2ir cannot see, such as the driver's version or the state that
/// its callback reads. `key` and `extended` may be the same.
///
/// Ownership: nothing is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_key_with(
    key: *const spv2ir_key,
    data: *const c_void,
    size: usize,
    extended: *mut spv2ir_key,
) -> spv2ir_status {
    let hash = || {
        let (key, data) = unsafe { (slice(key, 1)?[0], slice(data.cast::<u8>(), size)?) };
        Ok(CacheKey::from_bytes(key.bytes).with(data).into())
    };
    unsafe { answer(extended, hash) }
}
