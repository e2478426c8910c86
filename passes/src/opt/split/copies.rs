//! The instructions that a copy is expanded into.

use smallvec::SmallVec;
use spv2ir_ir::{Attr, Builder, Cursor, Inst, Module, NewInst, Op, Type, TypeError, Value};

use super::Side;
use crate::Error;
use crate::support::{align_after, pointee};

type Attrs = SmallVec<[Attr; 4]>;

/// The pointer to a child of what `base` points to, which lies `offset` bytes into the whole.
pub(super) fn deref(
    module: &mut Module,
    copy: Inst,
    base: Value,
    offset: u64,
    index: u32,
) -> Result<Side, Error> {
    let malformed = || Error::Type(TypeError::Malformed);
    let whole = pointee(module, base).ok_or_else(malformed)?;
    let (child, at) = module.types.child(whole, index).ok_or_else(malformed)?;
    let ty = module.types.pointer(module.type_of(base).space().ok_or_else(malformed)?, child)?;
    let position = module.types.element(whole).map(|_| module.splat(Type::I32, index.into()));
    let mut builder = Builder::new(module, Cursor::Before(copy));
    let pointer = match position {
        Some(position) => builder.value(Op::Index, &[base, position], &[], ty),
        None => builder.value(Op::Member, &[base], &[Attr::Index(index)], ty),
    };
    Ok(Side::Memory(pointer, offset + at))
}

/// Copies one piece of what `copy` does. Each pointer comes with its offset in the whole.
pub(super) fn copy_memory(module: &mut Module, copy: Inst, to: (Value, u64), from: (Value, u64)) {
    let view = module.inst(copy);
    let (mut store, mut load, mut both) = (Attrs::new(), Attrs::new(), Attrs::new());
    for &attr in view.attrs() {
        let attr = match attr {
            Attr::Align(align) => Attr::Align(align_after(align, to.1)),
            Attr::SourceAlign(align) => Attr::SourceAlign(align_after(align, from.1)),
            _ => attr,
        };
        both.push(attr);
        match attr {
            Attr::SourceAccess(access) => load.push(Attr::Access(access)),
            Attr::SourceAlign(align) => load.push(Attr::Align(align)),
            Attr::SourceScope(scope) => load.push(Attr::MemoryScope(scope)),
            _ => store.push(attr),
        }
    }
    let (flags, (to, _), (from, _)) = (view.flags(), to, from);
    let [load_flags, store_flags] = [from, to].map(|side| module.flags_through(view, side));
    let types = [to, from].map(|side| module.types.value_type(pointee(module, side)?));
    let mut builder = Builder::new(module, Cursor::Before(copy));
    let [Some(stored), Some(loaded)] = types else {
        builder.inst(NewInst::new(Op::Copy, &[to, from], &[]).attrs(&both).flags(flags));
        return;
    };
    let read =
        builder.inst(NewInst::new(Op::Load, &[from], &[loaded]).attrs(&load).flags(load_flags));
    let mut value = builder.module.inst(read).result();
    if stored != loaded {
        // Pointers have one shape, whatever they point to.
        value = builder.value(Op::Cast, &[value], &[], stored);
    }
    builder.inst(NewInst::new(Op::Store, &[to, value], &[]).attrs(&store).flags(store_flags));
}
