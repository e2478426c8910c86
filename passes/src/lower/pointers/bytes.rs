//! `copy_bytes` as a loop of loads and stores.

use smallvec::SmallVec;
use spv2ir_ir::{Attr, Builder, InstBuf, Module, NewInst, Op, Scalar, Type, Value, Values};

use crate::Error;
use crate::rewrite::Rewriter;

pub(super) fn expand_copies(module: &mut Module) -> Result<bool, Error> {
    Rewriter::only(&|_, inst| inst.op() == Op::CopyBytes)
        .run(module, |b, copy| Ok(Some(expand(b, copy))))
}

fn expand(b: &mut Builder<'_>, copy: &InstBuf) -> Values {
    let size = copy.operands()[2];
    let scalar = b.module.type_of(size).element().unwrap_or(Scalar::I32).max(Scalar::I32);
    let size = b.uconvert(size, scalar);
    let has_words = copy.align().min(copy.source_align()) >= Some(4)
        && b.module.as_scalar(size).is_some_and(|it| it.is_multiple_of(4));
    let unit = if has_words { Scalar::I32 } else { Scalar::I8 };
    let [mut store, mut load]: [SmallVec<[Attr; 4]>; 2] = Default::default();
    store.extend(
        copy.access()
            .map(Attr::Access)
            .into_iter()
            .chain(copy.memory_scope().map(Attr::MemoryScope)),
    );
    load.extend(
        copy.source_access()
            .map(Attr::Access)
            .into_iter()
            .chain(copy.source_scope().map(Attr::MemoryScope)),
    );
    [&mut store, &mut load].into_iter().for_each(|attrs| attrs.push(Attr::Align(unit.bytes())));
    let [to, from] = [0, 1].map(|side| copy.operands()[side]);
    let [store_flags, load_flags] =
        [to, from].map(|it| b.module.flags_through(b.module.inst(copy.id()), it));
    let [to, from] = [to, from].map(|pointer| place(b, pointer));

    let zero = b.int(Type::scalar(scalar), 0);
    let (head, done) = b.begin_loop(&[zero]);
    let is_done = b.ule(size, done[0]);
    b.exit_if(is_done, head, &[]);
    let [to, from] = [to, from].map(|(base, start)| {
        let step = b.uconvert(done[0], b.module.type_of(start).element().unwrap_or(scalar));
        [base, b.iadd(start, step)]
    });
    let value = b.results(
        NewInst::new(Op::LoadAt, &from, &[Type::scalar(unit)]).attrs(&load).flags(load_flags),
    )[0];
    b.inst(NewInst::new(Op::StoreAt, &[to[0], to[1], value], &[]).attrs(&store).flags(store_flags));
    let next = b.iadd(done[0], i64::from(unit.bytes()));
    b.end_loop(head, &[next])
}

/// A pointer as the base and the offset of an access.
fn place(b: &mut Builder<'_>, pointer: Value) -> (Value, Value) {
    let ty = b.module.type_of(pointer);
    let offsets = if super::is_address(b.module, ty) {
        b.module.environment().address_type()
    } else {
        Type::I32
    };
    match b.module.producer(pointer).map(|it| (it.op(), it.operands())) {
        Some((Op::PointerAt, &[base, offset])) => (base, offset),
        Some((Op::Descriptor | Op::BufferPointer, _)) => (pointer, b.int(offsets, 0)),
        _ if !ty.points_into_buffer() => (pointer, b.int(offsets, 0)),
        _ => {
            let start = b.buffer_start(pointer);
            (start, b.ptr_diff(pointer, start, 1, offsets))
        }
    }
}
