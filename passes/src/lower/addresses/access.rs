//! Loads, stores and atomics at a base and an offset.

use spv2ir_ir::{Attr, Inst, Module, Op, Scalar, Sign, Type, TypeKind};

use super::Lowering;
use super::bounds::buffer_size;
use super::place::{Place, is_buffer};
use crate::lower::copies::pointee;
use crate::lower::emit::Emitter;
use crate::lower::rewrite::{Lowered, Old, replaced_by};
use crate::lower::term::Term;
use crate::support::{Values, align_after};

fn explicit_form(op: Op) -> Option<Op> {
    Some(match op {
        Op::Load => Op::LoadAt,
        Op::Store => Op::StoreAt,
        Op::AtomicLoad => Op::AtomicLoadAt,
        Op::AtomicStore => Op::AtomicStoreAt,
        Op::Atomic => Op::AtomicAt,
        Op::AtomicCompareExchange => Op::AtomicCompareExchangeAt,
        _ => return None,
    })
}

impl Lowering<'_> {
    pub(super) fn access(&self, module: &mut Module, inst: Inst) -> Option<Values> {
        let view = module.inst(inst);
        let (op, declared) = (explicit_form(view.op())?, view.align());
        let types = &module.types;
        let base = module.producer(view.operands()[0]).filter(|it| it.op() == Op::Index);
        let base = base.and_then(|it| types.pointee(module.type_of(it.operands()[0])));
        if base.is_some_and(|ty| matches!(types.kind(ty), TypeKind::CooperativeMatrix(_))) {
            return None;
        }
        let mut new = Old { op, ..Old::of(module, inst) };
        new.attrs.retain(|attr| !matches!(attr, Attr::Align(_)));
        let e = Emitter::replacing(module, inst);
        let pointer = e.term(new.operands.remove(0));
        let (place, memory) = (self.place(pointer), pointee(pointer));
        let kind = e.module().types.kind(memory);
        let ty = e.module().types.value_type(memory)?;
        let natural = match ty.element() {
            _ if place.is_packed => 1,
            Some(scalar) => scalar.bytes(),
            None => e.module().types.align(ty),
        };
        let align = declared.unwrap_or(natural);
        let TypeKind::Strided(_, stride) = kind else {
            return Some(self.contiguous(&e, new, place, align, ty));
        };
        let parts = (0..ty.count()).flat_map(|index| {
            let mut part = new.clone();
            part.operands.iter_mut().for_each(|it| *it = e.term(*it).get(index).value);
            part.results.iter_mut().for_each(|it| *it = it.with_count(1));
            let offset = u64::from(index) * u64::from(stride);
            self.contiguous(
                &e,
                part,
                place.after(offset),
                align_after(align, offset),
                ty.with_count(1),
            )
        });
        let loaded: Vec<Term<'_>> = parts.map(|value| e.term(value)).collect();
        Some((!loaded.is_empty()).then(|| e.vector(loaded).value).into_iter().collect())
    }

    /// Writes `new`, which lacks its address and its alignment, to access a value of type `ty`.
    fn contiguous<'e>(
        &self,
        e: &'e Emitter<'e>,
        mut new: Old,
        place: Place,
        align: u32,
        ty: Type,
    ) -> Values {
        // A bool takes a word in memory.
        if ty.is_bool() {
            let one = e.splat(ty.with_element(Scalar::I32), 1);
            new.operands.iter_mut().for_each(|it| *it = one.or_else(e.term(*it), 0).value);
            new.results.iter_mut().for_each(|it| *it = one.ty());
        }
        let offset = place.offset(e);
        new.operands.insert_many(0, [place.base, offset.value]);
        new.attrs.push(Attr::Align(align.max(place.align())));
        let mut results = e.inst(new.as_new());
        results.iter_mut().filter(|_| ty.is_bool()).for_each(|it| *it = e.term(*it).ne(0).value);
        results
    }

    pub(super) fn array_length(&self, module: &mut Module, inst: Inst) -> Lowered {
        let (old, index) = (Old::of(module, inst), module.inst(inst).index().unwrap_or(0));
        let types = &module.types;
        let block = module.type_of(old.operands[0]);
        let array = types.pointee(block).and_then(|block| types.child(block, index));
        let (Some((array, start)), Some(scalar), true) =
            (array, old.results[0].element(), is_buffer(block))
        else {
            return Ok(None);
        };
        let stride = types.stride(array).max(1);
        let e = Emitter::replacing(module, inst);
        let place = self.place(e.term(old.operands[0])).after(start);
        let start = place.offset(&e);
        let size = buffer_size(e.term(place.base), start.ty(), old.flags);
        let length = (size.umax(start) - start) / i64::from(stride);
        replaced_by(length.resize(Sign::Unsigned, scalar).value)
    }
}
