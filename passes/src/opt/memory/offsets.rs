//! An offset as a sum whose last term is its only constant, which an addressing mode can then take.

use spv2ir_ir::{Builder, Cursor, Module, Op, Value};

use super::access::Access;
use crate::analysis::aliases::as_multiple;

/// How deep in an offset a constant is looked for.
const MAX_DEPTH: u32 = 4;

/// Rewrites `(i + 1) * 16` as `i * 16 + 16`, and returns whether there was such a constant.
pub(super) fn gather_constants(module: &mut Module, access: &Access) -> bool {
    let offset = module.inst(access.inst).operands()[1];
    let (Some(inner), last) = split(module, offset) else { return false };
    let Some(width) = module.type_of(offset).element() else { return false };
    if width.sign_extend(last as u64) == access.address.constant() {
        return false;
    }
    let b = &mut Builder::new(module, Cursor::Before(access.inst));
    let (dynamic, constant) = without_constants(b, inner, MAX_DEPTH);
    if dynamic != inner {
        let offset = b.iadd(dynamic, constant.wrapping_add(last));
        module.operands_mut(access.inst)[1] = offset;
    }
    dynamic != inner
}

/// An offset that lies a number of bytes further on.
pub(super) fn moved(b: &mut Builder<'_>, offset: Value, bytes: i64) -> Value {
    match split(b.module, offset) {
        (Some(dynamic), last) if bytes != 0 => b.iadd(dynamic, last.wrapping_add(bytes)),
        _ => b.iadd(offset, bytes),
    }
}

/// A value as its dynamic part, and the constant that its own instruction adds to that.
fn split(module: &Module, value: Value) -> (Option<Value>, i64) {
    if let Some(bits) = module.as_scalar(value) {
        return (None, bits as i64);
    }
    let parts = |x, y| Some((Some(x), module.as_scalar(y)? as i64));
    let sum = module.producer(value).and_then(|it| match (it.op(), it.operands()) {
        (Op::IAdd, &[x, y]) => parts(x, y).or_else(|| parts(y, x)),
        (Op::ISub, &[x, y]) => parts(x, y).map(|(x, y)| (x, y.wrapping_neg())),
        _ => None,
    });
    sum.unwrap_or((Some(value), 0))
}

/// A value less the constants in it, and their sum. What it writes promises nothing about wrapping.
fn without_constants(b: &mut Builder<'_>, value: Value, depth: u32) -> (Value, i64) {
    let Some(inst) = b.module.producer(value).filter(|_| depth > 0) else { return (value, 0) };
    if let (Some(inner), last) = split(b.module, value)
        && inner != value
    {
        let (dynamic, constant) = without_constants(b, inner, depth - 1);
        return (dynamic, constant.wrapping_add(last));
    }
    if let Some((inner, factor)) = as_multiple(b.module, inst) {
        let (dynamic, constant) = without_constants(b, inner, depth - 1);
        if dynamic != inner {
            return (b.imul(dynamic, factor), constant.wrapping_mul(factor));
        }
    } else if let (Op::IAdd, &[x, y]) = (inst.op(), inst.operands()) {
        let [left, right] = [x, y].map(|it| without_constants(b, it, depth - 1));
        if (left.0, right.0) != (x, y) {
            return (b.iadd(left.0, right.0), left.1.wrapping_add(right.1));
        }
    }
    (value, 0)
}
