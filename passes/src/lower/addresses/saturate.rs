//! Offsets that stop near the greatest, so that no index wraps around into a buffer.

use spv2ir_ir::{Builder, Module, Scalar, Value};

/// No buffer reaches into this many of the last bytes that an offset can name.
const UNREACHED: u64 = 1 << 16;

fn scalar(module: &Module, value: Value) -> Scalar {
    module.type_of(value).element().unwrap_or(Scalar::I32)
}

/// An offset, as wide as this one, that is past the end of any buffer.
pub(super) fn far(module: &Module, offset: Value) -> u64 {
    scalar(module, offset).mask() & !(UNREACHED - 1)
}

/// `start + index * stride`. A negative index counts as a huge one.
pub(super) fn forward(b: &mut Builder<'_>, start: Value, index: Value, stride: u32) -> Value {
    let offsets = scalar(b.module, start);
    let index = b.sconvert(index, scalar(b.module, index).max(offsets));
    let last = (offsets.mask() / u64::from(stride.max(1))) as i64;
    let clamped = b.umin(index, last);
    let clamped = b.uconvert(clamped, offsets);
    let mut bytes = b.imul(clamped, i64::from(stride));
    if u64::from(stride) > UNREACHED {
        let is_past = b.ult(last, index);
        bytes = b.select(is_past, far(b.module, start) as i64, bytes);
    }
    if b.module.as_scalar(start) == Some(0) { bytes } else { b.uadd_sat(start, bytes) }
}

/// `start + index * stride` for a signed index.
pub(super) fn either_way(b: &mut Builder<'_>, start: Value, index: Value, stride: u32) -> Value {
    let offsets = b.module.type_of(start);
    let index = b.sconvert(index, scalar(b.module, index).max(scalar(b.module, start)));
    let (goes_back, steps, zero) = (b.slt(index, 0), b.iabs(index), b.module.zero(offsets));
    let bytes = forward(b, zero, steps, stride);
    let (ahead, behind) = (b.uadd_sat(start, bytes), b.isub(start, bytes));
    let is_before_start = b.ult(start, bytes);
    let behind = b.select(is_before_start, far(b.module, start) as i64, behind);
    b.select(goes_back, behind, ahead)
}
