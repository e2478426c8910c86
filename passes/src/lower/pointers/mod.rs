//! Pointers that are values, to integers.
//!
//! An *address* is a kernel's pointer or a global one, and its arithmetic becomes that of integers.
//! Any other pointer is *logical*. Where one goes on as a value, it becomes a pair: the number of
//! the object that it points into, and an offset. An access through it is a `switch` on that number,
//! with a case for each variable or binding that it can have come from.

mod bytes;
mod pairs;
mod survey;

use spv2ir_ir::{Builder, InstBuf, InstRef, Module, Op, Scalar, Space, Type, Value};

use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::require_specialized;
use survey::Survey;

/// Removes the pointer ops that [`Addresses`](super::Addresses) leaves: `pointer_at`,
/// `buffer_start`, `ptr_diff`, `ptr_eq` and `copy_bytes`. The base of each access is then a
/// variable, a `local`, a descriptor or an address.
///
/// Run it after [`Descriptors`](super::Descriptors) and `Addresses`. It leaves alone a space that
/// those have not lowered, or whose pointers cross the module's boundary.
#[derive(Clone, Debug, Default)]
pub struct Pointers {
    keeps_offsets: bool,
}

impl Pointers {
    /// Whether a `pointer_at` on an address stays, for a backend that follows pointers better than
    /// integers. By default, no.
    pub fn keep_offsets(self, keeps_offsets: bool) -> Self {
        Self { keeps_offsets }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-pointers")?;
        let (mut survey, mut changed) = (Survey::of(module), false);
        if survey.copies_bytes {
            changed |= bytes::expand_copies(module)?;
            survey = Survey::of(module);
        }
        if survey.computes_addresses {
            let is_lowered = |module: &Module, inst: InstRef<'_>| {
                computes_address(module, inst)
                    && !(self.keeps_offsets && inst.op() == Op::PointerAt)
            };
            changed |= Rewriter::only(&is_lowered)
                .revisit(false)
                .run(module, |b, inst| Ok(Some(compute(b, inst))))?;
        }
        Ok(pairs::lower(module, &survey)? || changed)
    }
}

fn is_address(module: &Module, pointer: Type) -> bool {
    match pointer.space() {
        None | Some(Space::Input | Space::Output | Space::Resource | Space::Texel) => false,
        Some(space) => space == Space::Global || module.environment().is_kernel(),
    }
}

fn computes_address(module: &Module, inst: InstRef<'_>) -> bool {
    matches!(inst.op(), Op::PointerAt | Op::PtrEq | Op::PtrDiff)
        && is_address(module, module.type_of(inst.operands()[0]))
}

fn compute(b: &mut Builder<'_>, inst: &InstBuf) -> Value {
    let ty = b.module.environment().address_type();
    let first = address(b, inst.operands()[0], ty);
    if inst.op() == Op::PointerAt {
        let offset = b.sconvert(inst.operands()[1], ty.element().unwrap_or(Scalar::I64));
        let sum = b.iadd(first, offset);
        return b.int_to_ptr(sum, inst.ty());
    }
    let second = address(b, inst.operands()[1], ty);
    if inst.op() == Op::PtrEq {
        b.ieq(first, second)
    } else {
        strides_between(b, first, second, inst)
    }
}

fn address(b: &mut Builder<'_>, pointer: Value, ty: Type) -> Value {
    let made =
        b.module.producer(pointer).filter(|it| it.op() == Op::IntToPtr && it.binding().is_none());
    let given = made.map(|it| it.operands()[0]).filter(|&it| b.module.type_of(it) == ty);
    given.unwrap_or_else(|| b.ptr_to_int(pointer, ty))
}

/// What a `ptr_diff` gives for two addresses or offsets.
fn strides_between(b: &mut Builder<'_>, to: Value, from: Value, diff: &InstBuf) -> Value {
    let bytes = b.isub(to, from);
    let strides = match diff.stride() {
        Some(stride @ 2..) => b.sdiv(bytes, i64::from(stride)),
        _ => bytes,
    };
    b.sconvert(strides, diff.ty().element().unwrap_or(Scalar::I32))
}
