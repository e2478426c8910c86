//! Atomics on texels, and the order of accesses to images, which are now global memory.

use spv2ir_ir::{Attr, Builder, Flags, InstBuf, Module, Op, Semantics, Value, Values};

use super::code::place;
use crate::rewrite::formula;

/// The form of an atomic op that takes a base and an offset.
pub(super) fn at_offset(op: Op) -> Option<Op> {
    Some(match op {
        Op::AtomicLoad => Op::AtomicLoadAt,
        Op::AtomicStore => Op::AtomicStoreAt,
        Op::Atomic => Op::AtomicAt,
        Op::AtomicCompareExchange => Op::AtomicCompareExchangeAt,
        _ => return None,
    })
}

/// An atomic at an address where `room` bytes may be touched. Without a texel of its size there,
/// it does nothing and gives zero.
pub(super) fn atomic(b: &mut Builder<'_>, inst: &InstBuf, [address, room]: [Value; 2]) -> Values {
    let ty = inst.types().first().copied().unwrap_or_else(|| b.module.type_of(inst.operands()[1]));
    let (mut new, bytes) = (with_global_order(b.module, inst), b.module.types.extent(ty));
    let fits = b.ieq(room, bytes as i64);
    b.when(fits, |b| {
        new.operands_mut().remove(0);
        new.operands_mut().insert_many(0, formula(b, |f| place(f.term(address), 0)));
        new.set_op(at_offset(inst.op()).unwrap_or(inst.op()));
        new.set_flags(inst.flags() - Flags::NON_UNIFORM);
        new.set_attr(Attr::Align(bytes as u32));
        b.results(new.as_new())
    })
}

pub(super) fn orders_images(attrs: &[Attr]) -> bool {
    attrs.iter().any(|attr| match attr {
        Attr::Semantics(it) | Attr::FailureSemantics(it) => it.contains(Semantics::IMAGE),
        _ => false,
    })
}

/// A copy of an instruction, which orders global memory where that one orders images.
pub(super) fn with_global_order(module: &Module, inst: &InstBuf) -> InstBuf {
    let global =
        if module.environment().is_kernel() { Semantics::GLOBAL } else { Semantics::BUFFER };
    let moved = |it: Semantics| (it - Semantics::IMAGE) | global;
    let mut new = inst.clone();
    for &attr in inst.attrs().iter().filter(|&&attr| orders_images(&[attr])) {
        match attr {
            Attr::Semantics(it) => new.set_attr(Attr::Semantics(moved(it))),
            Attr::FailureSemantics(it) => new.set_attr(Attr::FailureSemantics(moved(it))),
            _ => {}
        }
    }
    new
}
