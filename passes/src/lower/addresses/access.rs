//! Loads, stores and atomics at a base and an offset.

use smallvec::SmallVec;
use spv2ir_ir::{Attr, Builder, InstBuf, Op, Scalar, Type, TypeKind, Value, Values};

use super::Lowering;
use super::limits::{buffer_size, room_after};
use super::place::Place;
use crate::rewrite::query::{align_after, pointee};

const EXPLICIT_FORMS: [(Op, Op); 6] = [
    (Op::Load, Op::LoadAt),
    (Op::Store, Op::StoreAt),
    (Op::AtomicLoad, Op::AtomicLoadAt),
    (Op::AtomicStore, Op::AtomicStoreAt),
    (Op::Atomic, Op::AtomicAt),
    (Op::AtomicCompareExchange, Op::AtomicCompareExchangeAt),
];

fn explicit_form(op: Op) -> Option<Op> {
    EXPLICIT_FORMS.iter().find(|forms| forms.0 == op).map(|forms| forms.1)
}

impl Lowering<'_> {
    /// Lowers an access, in place if it needs no other change.
    pub(super) fn access(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Values> {
        let (op, pointer) = (explicit_form(inst.op())?, inst.operands()[0]);
        let base = b.module.producer(pointer).filter(|it| it.op() == Op::Index);
        let base = base.and_then(|it| pointee(b.module, it.operands()[0]));
        if base.is_some_and(|ty| b.module.types.as_matrix(ty).is_some()) {
            return None;
        }
        let (place, memory) = (self.place(b, pointer), pointee(b.module, pointer)?);
        let ty = b.module.types.value_type(memory)?;
        let align = inst.align().unwrap_or(match ty.element() {
            _ if place.is_packed => 1,
            Some(scalar) => scalar.bytes(),
            None => b.module.types.align(ty),
        });
        if memory.is_numeric() && !ty.is_bool() && !ty.is_sub_byte() {
            give_address(b, inst, op, place, align);
            return None;
        }
        let mut new = inst.clone();
        new.set_op(op);
        new.operands_mut().remove(0);
        let TypeKind::Strided(_, stride) = b.module.types.kind(memory) else {
            return Some(contiguous(b, new, place, align, ty));
        };
        let (mut loaded, scalar) = (Values::new(), ty.with_count(1));
        // glslang states a plain vector's alignment, which a later column lacks.
        let align = align.min(b.module.types.align(scalar));
        for index in 0..ty.count() {
            let (mut part, offset) = (new.clone(), u64::from(index) * u64::from(stride));
            part.operands_mut().iter_mut().for_each(|it| *it = b.extract(*it, index));
            part.types_mut().fill(scalar);
            let align = align_after(align, offset);
            loaded.extend(contiguous(b, part, place.after(offset), align, scalar));
        }
        Some(if loaded.is_empty() { loaded } else { b.vector(&loaded).into() })
    }

    pub(super) fn array_length(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
        let block =
            Some(inst.operands()[0]).filter(|&it| b.module.type_of(it).points_into_buffer())?;
        let (array, start) = b.module.types.child(pointee(b.module, block)?, inst.index()?)?;
        let place = self.place(b, block).after(start);
        let start = place.offset(b);
        let size = buffer_size(b, place.base, b.module.type_of(start), inst.flags());
        let bytes = room_after(b, start, size);
        let length = b.udiv(bytes, i64::from(b.module.types.stride(array).max(1)));
        Some(b.uconvert(length, inst.ty().element()?))
    }
}

/// Gives an access its explicit form in place.
fn give_address(b: &mut Builder<'_>, access: &InstBuf, op: Op, place: Place, align: u32) {
    let (mut operands, mut attrs) = (Values::from(place.base), SmallVec::<[Attr; 4]>::new());
    operands.push(place.offset(b));
    access.operands()[1..].iter().for_each(|&it| operands.push(it));
    access.attrs().iter().filter(|it| !matches!(it, Attr::Align(_))).for_each(|&it| attrs.push(it));
    attrs.push(Attr::Align(align.max(place.align())));
    b.module.rewrite(access.id(), op, &operands, &attrs);
}

/// The test is the one that a bounds check makes, so the access is given no second.
pub(super) fn in_buffer(b: &mut Builder<'_>, inst: &InstBuf) -> Value {
    let size = buffer_size(b, inst.operands()[0], Type::I32, inst.flags());
    let end = room_after(b, i64::from(inst.stride().unwrap_or(1).saturating_sub(1)), size);
    b.ult(inst.operands()[1], end)
}

/// Writes `new`, which lacks its address, to access a value of type `ty`.
fn contiguous(b: &mut Builder<'_>, mut new: InstBuf, place: Place, align: u32, ty: Type) -> Values {
    // A bool takes a word in memory, and a float of under 8 bits a byte.
    if ty.is_bool() {
        new.operands_mut().iter_mut().for_each(|it| *it = b.select(*it, 1, 0));
        new.types_mut().fill(ty.with_element(Scalar::I32));
    }
    let sub_byte = ty.element().filter(|_| ty.is_sub_byte());
    if sub_byte.is_some() {
        new.operands_mut().iter_mut().for_each(|it| *it = b.f_to_bits(*it, Scalar::I8));
        new.types_mut().fill(ty.with_element(Scalar::I8));
    }
    new.operands_mut().insert_many(0, [place.base, place.offset(b)]);
    new.set_attr(Attr::Align(align.max(place.align())));
    let mut results = b.results(new.as_new());
    results.iter_mut().filter(|_| ty.is_bool()).for_each(|it| *it = b.ine(*it, 0));
    results.iter_mut().zip(sub_byte).for_each(|(it, float)| *it = b.bits_to_f(*it, float));
    results
}
