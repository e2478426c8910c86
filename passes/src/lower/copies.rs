//! A `copy` as loads and stores, for the lowerings that work on one access at a time.

use smallvec::SmallVec;
use spv2ir_ir::{Attr, Flags, Inst, Module, NewInst, Op, Space, Type, TypeKind};

use super::emit::Emitter;
use super::rewrite::{Lowered, Old};
use super::term::Term;
use crate::Error;
use crate::support::{Values, align_after};

/// The longest array that is copied without a loop.
const MAX_UNROLLED: u32 = 4;

/// Expands copies. Types share their parts, so a short module can declare a struct with billions
/// of members; the budget keeps the output in proportion to the input.
pub(super) struct Copies {
    pass: &'static str,
    budget: usize,
}

/// One side of a copy.
#[derive(Clone)]
struct Side<'e> {
    pointer: Term<'e>,
    align: Option<u32>,
    attrs: SmallVec<[Attr; 3]>,
}

impl Copies {
    pub fn new(pass: &'static str, module: &Module) -> Self {
        Self { pass, budget: 200_000 + 64 * module.inst_count() }
    }

    pub fn expand(&mut self, module: &mut Module, inst: Inst) -> Lowered {
        let (old, view) = (Old::of(module, inst), module.inst(inst));
        let sides = [
            (view.access(), view.align(), view.memory_scope()),
            (view.source_access(), view.source_align(), view.source_scope()),
        ];
        let emitter = Emitter::replacing(module, inst);
        let [to, from] = [0, 1].map(|position| {
            let (access, align, scope) = sides[position];
            let attrs = access.map(Attr::Access).into_iter().chain(scope.map(Attr::MemoryScope));
            Side { pointer: emitter.term(old.operands[position]), align, attrs: attrs.collect() }
        });
        self.copy(&to, &from, old.flags)?;
        Ok(Some(Values::new()))
    }

    /// Counts one more part against the budget.
    pub fn spend(&mut self) -> Result<(), Error> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| Error::Unsupported {
            pass: self.pass,
            reason: "the objects that it must copy have too many members".into(),
        })?;
        Ok(())
    }

    fn copy<'e>(&mut self, to: &Side<'e>, from: &Side<'e>, flags: Flags) -> Result<(), Error> {
        self.spend()?;
        let e = to.pointer.emitter;
        let whole = to.pointee();
        let (kind, count) = (e.module().types.kind(whole), e.module().types.child_count(whole));
        match (kind, count) {
            (TypeKind::Array(_), Some(count)) if count > MAX_UNROLLED => {
                let mut outcome = Ok(());
                e.repeat(count, [], |index, []| {
                    outcome = self.copy_part(to, from, Part::Dynamic(index), flags);
                    []
                });
                outcome
            }
            (_, Some(count)) => {
                (0..count).try_for_each(|at| self.copy_part(to, from, Part::Fixed(at), flags))
            }
            _ => {
                move_leaf(to, from, flags);
                Ok(())
            }
        }
    }

    fn copy_part<'e>(
        &mut self,
        to: &Side<'e>,
        from: &Side<'e>,
        part: Part<'e>,
        flags: Flags,
    ) -> Result<(), Error> {
        self.copy(&to.part(part)?, &from.part(part)?, flags)
    }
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
        Ok(Self { pointer, align, attrs: self.attrs.clone() })
    }

    /// The type of the value that it holds, and the attributes of an access.
    fn access(&self) -> (Option<Type>, SmallVec<[Attr; 3]>) {
        let ty = self.pointer.emitter.module().types.value_type(self.pointee());
        (ty, self.attrs.iter().copied().chain(self.align.map(Attr::Align)).collect())
    }
}

fn move_leaf<'e>(to: &Side<'e>, from: &Side<'e>, flags: Flags) {
    let e = to.pointer.emitter;
    let ((Some(stored), store), (Some(loaded), load)) = (to.access(), from.access()) else {
        return;
    };
    let mut value = e
        .inst(NewInst::new(Op::Load, &[from.pointer.value], &[loaded]).attrs(&load).flags(flags))
        [0];
    if stored != loaded {
        value = e.value(Op::Cast, &[value], &[], stored).value;
    }
    e.inst(NewInst::new(Op::Store, &[to.pointer.value, value], &[]).attrs(&store).flags(flags));
}
