//! Takes values apart into runs of bytes, and puts others together from those.

use smallvec::SmallVec;
use spv2ir_ir::{Builder, Scalar, Type, Value, Values};

const HALVES: Type = Type::vector(Scalar::I32, 2);

/// A scalar that holds some of an access's bytes. Any bits that it has beyond those are zero.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub value: Value,
    pub start: u32,
    pub bytes: u32,
}

fn bytes_of(ty: Type) -> u32 {
    ty.element().map_or(0, Scalar::bytes)
}

fn integer(bytes: u32) -> Scalar {
    Scalar::int(8 * bytes).unwrap_or(Scalar::I32)
}

/// A field for each component of a value that lies at `start`.
pub(super) fn fields(b: &mut Builder<'_>, value: Value, start: u32) -> SmallVec<[Field; 4]> {
    let ty = b.module.type_of(value);
    let bytes = bytes_of(ty);
    (0..ty.count())
        .map(|at| Field { value: b.extract(value, at), start: start + at * bytes, bytes })
        .collect()
}

/// The value of a type that lies at `start`.
pub(super) fn assemble(b: &mut Builder<'_>, fields: &[Field], start: u32, ty: Type) -> Value {
    let component = |at| scalar(b, fields, start + at * bytes_of(ty), ty.with_count(1));
    let components: Values = (0..ty.count()).map(component).collect();
    b.vector(&components)
}

fn scalar(b: &mut Builder<'_>, fields: &[Field], start: u32, ty: Type) -> Value {
    let bytes = bytes_of(ty);
    let is_same = |it: &&Field| {
        (it.start, it.bytes, bytes_of(b.module.type_of(it.value))) == (start, bytes, bytes)
    };
    let bits = match fields.iter().find(is_same) {
        Some(field) => field.value,
        None if bytes == 8 => {
            let halves = [start, start + 4].map(|start| gather(b, fields, start, 4));
            b.vector(&halves)
        }
        None => {
            let word = gather(b, fields, start, bytes);
            b.uconvert(word, integer(bytes))
        }
    };
    b.bitcast(bits, ty)
}

/// An `i32` whose lowest bytes are those from `start` on. Above `bytes`, it may hold anything.
pub(super) fn gather(b: &mut Builder<'_>, fields: &[Field], start: u32, bytes: u32) -> Value {
    let overlaps = |field: &Field| field.start < start + bytes && start < field.start + field.bytes;
    let mut word = b.int(Type::I32, 0);
    for &field in fields.iter().filter(|it| overlaps(it)) {
        for part in words(b, field).into_iter().filter(overlaps) {
            let distance = i64::from(8 * part.start.abs_diff(start));
            let moved = if part.start < start {
                b.ushr(part.value, distance)
            } else {
                b.shl(part.value, distance)
            };
            word = b.or(word, moved);
        }
    }
    word
}

/// A field as one `i32` or two.
fn words(b: &mut Builder<'_>, field: Field) -> SmallVec<[Field; 4]> {
    let held = bytes_of(b.module.type_of(field.value));
    if held == 8 {
        let halves = b.bitcast(field.value, HALVES);
        return fields(b, halves, field.start);
    }
    let bits = b.bitcast(field.value, Type::scalar(integer(held)));
    smallvec::smallvec![Field { value: b.uconvert(bits, Scalar::I32), ..field }]
}
