//! Loads, stores and atomics at a base and an offset, with their bounds checks.

use spv2ir_ir::{Attr, Def, Inst, Module, Op, Scalar, Sign, Type, TypeKind, Value};

use super::Lowering;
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

/// The bytes that an access to a value of this type touches.
fn access_size(module: &Module, ty: Type) -> u64 {
    ty.element().map_or(module.types.size(ty), |scalar| (scalar.bytes() * ty.count()).into())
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
        let bytes = access_size(&e.module(), ty);
        let mut results = match self.limit(e.term(place.base), offset.ty()) {
            Some(limit) => {
                // An offset below this leaves room for the whole value.
                let spare = bytes.saturating_sub(1) as i64;
                let fits = offset.ult(limit.umax(spare) - spare);
                e.when(fits, &new.results, || e.inst(new.as_new()))
            }
            None => e.inst(new.as_new()),
        };
        results.iter_mut().filter(|_| ty.is_bool()).for_each(|it| *it = e.term(*it).ne(0).value);
        results
    }

    /// The size of the object that starts at `base`, if it is known and accesses to it are checked.
    fn limit<'e>(&self, base: Term<'e>, ty: Type) -> Option<Term<'e>> {
        let e = base.emitter;
        if !self.options.checked.contains(&base.ty().space()?) {
            return None;
        }
        if is_buffer(base.ty()) {
            return Some(e.value(Op::BufferSize, &[base.value], &[], ty));
        }
        let size = object_size(&e.module(), base.value)?;
        Some(e.splat(ty, size.min(ty.element()?.mask())))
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
        let size = e.value(Op::BufferSize, &[place.base], &[], start.ty());
        let length = (size.umax(start) - start) / i64::from(stride);
        replaced_by(length.resize(Sign::Unsigned, scalar).value)
    }

    /// Cuts a sized copy short at the end of either object.
    pub(super) fn copy_bytes(&mut self, module: &mut Module, inst: Inst) -> Option<Values> {
        let mut new = Old::of(module, inst);
        if self.options.checked.is_empty() || self.last_sized_copy == Some(inst) {
            return None;
        }
        let e = Emitter::replacing(module, inst);
        let (asked, mut size) = (new.operands[2], e.term(new.operands[2]));
        for &pointer in &new.operands[..2] {
            if !self.is_lowered(&e.module(), pointer) {
                continue;
            }
            let place = self.place(e.term(pointer));
            let offset = place.offset(&e);
            if let Some(limit) = self.limit(e.term(place.base), offset.ty()) {
                let wider = size.scalar().max(offset.scalar());
                let room = (limit.umax(offset) - offset).resize(Sign::Unsigned, wider);
                size = size.resize(Sign::Unsigned, wider).umin(room);
            }
        }
        if size.value == asked {
            return None;
        }
        new.operands[2] = size.value;
        self.last_sized_copy = Some(e.builder().inst(new.as_new()));
        Some(Values::new())
    }
}

/// The size of a variable or a `local`, by its pointer.
fn object_size(module: &Module, pointer: Value) -> Option<u64> {
    let is_object = matches!(module.def(pointer), Def::Variable(_))
        || module.producer(pointer).is_some_and(|inst| inst.op() == Op::Local);
    let size = module.types.size(module.types.pointee(module.type_of(pointer))?);
    (is_object && size > 0).then_some(size)
}
