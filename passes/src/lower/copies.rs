//! A `copy` as loads and stores, for the lowerings that work on one access at a time.

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{Attr, Flags, Inst, Module, NewInst, Op, Space, Type, TypeKind, Types, Value};

use super::emit::Emitter;
use super::rewrite::{Lowered, Old};
use super::term::Term;
use crate::Error;
use crate::support::{Values, align_after};

/// The longest array that is copied without a loop.
const MAX_UNROLLED: u32 = 4;

/// One side of a copy.
#[derive(Clone)]
struct Side<'e> {
    pointer: Term<'e>,
    align: Option<u32>,
    attrs: SmallVec<[Attr; 3]>,
    flags: Flags,
}

/// Refuses a module before any copy is expanded, when those that have a `lowered` pointer cannot
/// fit. Types share their parts, so a short module can copy a struct with billions of members.
pub(super) fn check_room(module: &Module, lowered: impl Fn(Value) -> bool) -> Result<(), Error> {
    let (mut known, mut insts) = (HashMap::new(), 0_usize);
    for copy in module.insts().filter(|inst| inst.op() == Op::Copy) {
        if copy.operands().iter().any(|&pointer| lowered(pointer)) {
            let ty = crate::support::pointee(module, copy.operands()[0]);
            insts = insts.saturating_add(ty.map_or(0, |ty| cost(&module.types, ty, &mut known)));
        }
    }
    Ok(module.check_room(insts.saturating_mul(Module::BYTES_PER_INST))?)
}

/// The values that the copy of a type makes: two derefs for each part, and a load for each leaf.
fn cost(types: &Types, ty: Type, known: &mut HashMap<Type, usize>) -> usize {
    let Some(count) = types.child_count(ty) else { return 1 };
    if let Some(&cost) = known.get(&ty) {
        return cost;
    }
    let spelt_out = if is_looped(types, ty) { 1 } else { count };
    let children = (0..spelt_out).filter_map(|index| types.child(ty, index));
    let total = children.fold(0_usize, |total, (child, _)| {
        total.saturating_add(cost(types, child, known)).saturating_add(2)
    });
    known.insert(ty, total);
    total
}

fn is_looped(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Array(_)) && types.child_count(ty) > Some(MAX_UNROLLED)
}

pub(super) fn expand(module: &mut Module, inst: Inst) -> Lowered {
    let (old, view) = (Old::of(module, inst), module.inst(inst));
    let sides = [
        (view.access(), view.align(), view.memory_scope()),
        (view.source_access(), view.source_align(), view.source_scope()),
    ];
    let flags = [0, 1].map(|position| module.flags_through(view, old.operands[position]));
    let emitter = Emitter::replacing(module, inst);
    let [to, from] = [0, 1].map(|position| {
        let (access, align, scope) = sides[position];
        let attrs = access.map(Attr::Access).into_iter().chain(scope.map(Attr::MemoryScope));
        let pointer = emitter.term(old.operands[position]);
        Side { pointer, align, attrs: attrs.collect(), flags: flags[position] }
    });
    copy(&to, &from)?;
    Ok(Some(Values::new()))
}

fn copy<'e>(to: &Side<'e>, from: &Side<'e>) -> Result<(), Error> {
    let (e, whole) = (to.pointer.emitter, to.pointee());
    e.module().check_room(0)?;
    let Some(count) = e.module().types.child_count(whole) else {
        move_leaf(to, from);
        return Ok(());
    };
    let copy_part = |part| copy(&to.part(part)?, &from.part(part)?);
    if !is_looped(&e.module().types, whole) {
        return (0..count).map(Part::Fixed).try_for_each(copy_part);
    }
    let mut outcome = Ok(());
    e.repeat(count, [], |index, []| {
        outcome = copy_part(Part::Dynamic(index));
        []
    });
    outcome
}

/// Which child of an aggregate.
#[derive(Clone, Copy)]
pub(super) enum Part<'e> {
    Fixed(u32),
    Dynamic(Term<'e>),
}

/// The pointer to a child of what `pointer` points to, and a number that divides its offset.
pub(super) fn child<'e>(pointer: Term<'e>, part: Part<'e>) -> Result<(Term<'e>, u64), Error> {
    let (e, whole) = (pointer.emitter, pointee(pointer));
    let index = if let Part::Fixed(index) = part { index } else { 1 };
    let (ty, offset) = e.module().types.child(whole, index).unwrap_or((whole, 0));
    let space = pointer.ty().space().unwrap_or(Space::Function);
    let ty = e.builder().module.types.pointer(space, ty)?;
    let is_struct = matches!(e.module().types.kind(whole), TypeKind::Struct(_));
    let indexed = |index: Term<'e>| e.value(Op::Index, &[pointer.value, index.value], &[], ty);
    let child = match part {
        _ if is_struct => e.value(Op::Member, &[pointer.value], &[Attr::Index(index)], ty),
        Part::Fixed(index) => indexed(e.splat(Type::I32, index.into())),
        Part::Dynamic(index) => indexed(index),
    };
    Ok((child, offset))
}

/// What a typed pointer points to.
pub(super) fn pointee(pointer: Term<'_>) -> Type {
    pointer.emitter.module().types.pointee(pointer.ty()).unwrap_or(Type::I32)
}

impl<'e> Side<'e> {
    fn pointee(&self) -> Type {
        pointee(self.pointer)
    }

    fn part(&self, part: Part<'e>) -> Result<Self, Error> {
        let (pointer, offset) = child(self.pointer, part)?;
        let align = self.align.map(|align| align_after(align, offset));
        Ok(Self { pointer, align, ..self.clone() })
    }

    /// The type of the value that it holds, and the attributes of an access.
    fn access(&self) -> (Option<Type>, SmallVec<[Attr; 3]>) {
        let ty = self.pointer.emitter.module().types.value_type(self.pointee());
        (ty, self.attrs.iter().copied().chain(self.align.map(Attr::Align)).collect())
    }
}

fn move_leaf<'e>(to: &Side<'e>, from: &Side<'e>) {
    let e = to.pointer.emitter;
    let ((Some(stored), store), (Some(loaded), load)) = (to.access(), from.access()) else {
        return;
    };
    let mut value = e.inst(
        NewInst::new(Op::Load, &[from.pointer.value], &[loaded]).attrs(&load).flags(from.flags),
    )[0];
    if stored != loaded {
        value = e.value(Op::Cast, &[value], &[], stored).value;
    }
    e.inst(NewInst::new(Op::Store, &[to.pointer.value, value], &[]).attrs(&store).flags(to.flags));
}
