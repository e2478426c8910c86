//! One or two bytes, on hardware that accesses only whole words.

use spv2ir_ir::{
    Access, AtomicOp, Attr, Builder, Def, InstBuf, Module, NewInst, Op, Scalar, Scope, Space, Type,
    Value,
};

use super::write;
use crate::rewrite::query::{is_object, pointee};

/// Whether other invocations may write the rest of a word.
pub(super) fn is_shared(pointer: Type) -> bool {
    use Space::*;
    matches!(pointer.space(), Some(Storage | Global | Generic | Workgroup | TaskPayload))
}

/// Whether a base is at the start of a word. A variable or a `local` is made to be.
fn starts_a_word(module: &mut Module, base: Value) -> bool {
    let natural = pointee(module, base).map_or(1, |ty| module.types.align(ty));
    let space = module.type_of(base).space();
    match module.def(base) {
        _ if matches!(space, Some(Space::Uniform | Space::Storage | Space::PushConstant)) => {}
        _ if !is_object(module, base) => return false,
        Def::Variable(variable) => {
            let align = &mut module.variable_mut(variable).qualifiers.align;
            *align = if align.unwrap_or(natural) < 4 { Some(4) } else { *align };
        }
        Def::Result(local) if module.inst(local).align().unwrap_or(natural) < 4 => {
            module.set_attrs(local, &[Attr::Align(4)]);
        }
        _ => {}
    }
    true
}

/// The same access to the whole word, and the number of bits in that before its own.
fn widened(b: &mut Builder<'_>, access: &InstBuf) -> (InstBuf, Value) {
    let (base, offset) = (access.operands()[0], access.operands()[1]);
    let ty = b.module.type_of(offset);
    let address = match access.align() {
        Some(4..) => b.int(ty, 0),
        _ if starts_a_word(b.module, base) => offset,
        _ => {
            let start = b.ptr_to_int(base, ty);
            b.iadd(start, offset)
        }
    };
    let before = b.and(address, 3);
    let mut word = access.clone();
    word.operands_mut()[1] = b.isub(offset, before);
    word.set_attr(Attr::Access(access.access().unwrap_or_default() | Access::WIDENED));
    word.set_attr(Attr::Align(4));
    let before = b.uconvert(before, Scalar::I32);
    (word, b.shl(before, 3))
}

fn mask(bytes: u32) -> i64 {
    (1 << (8 * bytes)) - 1
}

/// The bytes that a load names, as an `i32`.
pub(super) fn load(
    b: &mut Builder<'_>,
    load: &InstBuf,
    bytes: u32,
    condition: Option<Value>,
) -> Value {
    let (mut word, shift) = widened(b, load);
    word.types_mut()[0] = Type::I32;
    let word = write(b, word, condition)[0];
    let moved = b.ushr(word, shift);
    b.and(moved, mask(bytes))
}

/// Stores the lowest bytes of an `i32`. In shared memory, one atomic clears them and another sets
/// them, so that no neighbour's write is lost. There, it takes no condition.
pub(super) fn store(
    b: &mut Builder<'_>,
    store: &InstBuf,
    value: Value,
    bytes: u32,
    condition: Option<Value>,
) {
    let (mut word, shift) = widened(b, store);
    let (base, offset) = (word.operands()[0], word.operands()[1]);
    let (value, own) = (b.and(value, mask(bytes)), b.shl(mask(bytes), shift));
    let (value, others) = (b.shl(value, shift), b.not(own));
    let kept = Access::VOLATILE | Access::WIDENED | Access::COHERENT;
    let (access, align) = (Attr::Access(word.access().unwrap_or_default() & kept), Attr::Align(4));
    let pointer = b.module.type_of(base);
    if is_shared(pointer) {
        let is_near = matches!(pointer.space(), Some(Space::Workgroup | Space::TaskPayload));
        let scope = Attr::MemoryScope(if is_near { Scope::Workgroup } else { Scope::Device });
        for (op, bits) in [(AtomicOp::And, others), (AtomicOp::Or, value)] {
            let (operands, attrs) =
                ([base, offset, bits], [align, Attr::Atomic(op), scope, access]);
            b.inst(
                NewInst::new(Op::AtomicAt, &operands, &[Type::I32])
                    .attrs(&attrs)
                    .flags(store.flags()),
            );
        }
        return;
    }
    let old = match condition {
        Some(condition) => {
            b.value(Op::LoadIf, &[base, offset, condition], &[access, align], Type::I32)
        }
        None => b.value(Op::LoadAt, &[base, offset], &[access, align], Type::I32),
    };
    let old = b.and(old, others);
    word.operands_mut()[2] = b.or(old, value);
    write(b, word, condition);
}
