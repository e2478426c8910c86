//! Reading and writing the caller's memory. Each function needs its pointer to be null, or valid
//! for the size that it is given.

use spv2ir_float_modes::DefaultFloatModes;
use std::collections::HashMap;
use std::ffi::{CStr, c_char};
use std::sync::{Mutex, PoisonError};

use crate::status::*;

/// In a field of type `uint32_t`, it says that there is no such number.
pub const SPV2IR_NONE: u32 = 0xffffffff;

/// No struct will grow to this, so a larger size is one that was never set.
const LARGEST_STRUCT: usize = 4096;

fn check_struct_size<T>(size: usize) -> Result {
    let is_whole = (1..=LARGEST_STRUCT).contains(&size) && size.is_multiple_of(align_of::<T>());
    if is_whole { Ok(()) } else { Err(SPV2IR_ERROR_ARGUMENT) }
}

/// Writes what `work` gives, or else zeros. It writes last, so an output may also be an input.
pub unsafe fn answer<T>(out: *mut T, work: impl FnOnce() -> Result<T>) -> spv2ir_status {
    unsafe { answer_sized(out, size_of::<T>(), work) }
}

/// As [`answer`], for a struct that has `size` bytes in the caller's header.
pub unsafe fn answer_sized<T>(
    out: *mut T,
    size: usize,
    work: impl FnOnce() -> Result<T>,
) -> spv2ir_status {
    if out.is_null() {
        return SPV2IR_ERROR_NULL;
    }
    if let Err(status) = check_struct_size::<T>(size) {
        return status;
    }
    let _modes = DefaultFloatModes::enter();
    let (out, result) = (out.cast::<u8>(), guard(work));
    unsafe { out.write_bytes(0, size) };
    let write =
        |value: T| unsafe { out.copy_from((&raw const value).cast(), size.min(size_of::<T>())) };
    result.map(write).into()
}

/// Reads a struct that starts with its size, and for which any bytes are valid. Fields that the
/// caller's header lacks stay zero, and those that this release lacks must be zero.
pub unsafe fn read_growing<T: Default>(from: *const T) -> Result<T> {
    let mut value = T::default();
    if !from.is_null() {
        let size = unsafe { from.cast::<usize>().read_unaligned() };
        check_struct_size::<T>(size)?;
        let (from, known) = (from.cast::<u8>(), size.min(size_of::<T>()));
        if unsafe { slice(from.add(known), size - known) }?.iter().any(|&byte| byte != 0) {
            return Err(SPV2IR_ERROR_ARGUMENT);
        }
        unsafe { from.copy_to((&raw mut value).cast(), known) };
    }
    Ok(value)
}

/// As [`read_growing`], for a struct that the call cannot do without.
pub unsafe fn read_required<T: Default>(from: *const T) -> Result<T> {
    if from.is_null() { Err(SPV2IR_ERROR_NULL) } else { unsafe { read_growing(from) } }
}

/// An array, which may be null if it is empty.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(SPV2IR_ERROR_NULL),
        _ if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() => {
            Err(SPV2IR_ERROR_ARGUMENT)
        }
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

/// A string that ends in NUL.
pub unsafe fn string<'a>(start: *const c_char) -> Result<&'a str> {
    if start.is_null() {
        return Err(SPV2IR_ERROR_NULL);
    }
    unsafe { CStr::from_ptr(start) }.to_str().or(Err(SPV2IR_ERROR_ARGUMENT))
}

/// Text of a known size.
pub unsafe fn text<'a>(start: *const c_char, size: usize) -> Result<&'a str> {
    str::from_utf8(unsafe { slice(start.cast(), size) }?).or(Err(SPV2IR_ERROR_ARGUMENT))
}

pub fn nth<T>(items: &[T], index: usize) -> Result<&T> {
    items.get(index).ok_or(SPV2IR_ERROR_INDEX)
}

/// The strings that an object has lent to C, each with a NUL after it.
#[derive(Default)]
pub struct Strings(Mutex<HashMap<String, String>>);

impl Strings {
    pub fn lend(&self, text: &str) -> *const c_char {
        if text.is_empty() {
            return c"".as_ptr();
        }
        let mut lent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        lent.entry(text.into()).or_insert_with(|| format!("{text}\0")).as_ptr().cast()
    }
}
