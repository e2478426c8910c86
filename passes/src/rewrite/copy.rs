//! Whole objects in memory, as a load or a store for each scalar, vector, pointer or handle.
//!
//! ```
//! # use spv2ir_ir::{Module, Op};
//! # use spv2ir_passes::{Error, rewrite::{copy, try_rewrite}};
//! fn lower_copies(module: &mut Module) -> Result<bool, Error> {
//!     copy::check_room(module, |_| true)?;
//!     try_rewrite(module, |b, inst| (inst.op() == Op::Copy).then(|| copy::expand(b, inst)).transpose())
//! }
//! ```

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, Constant, Inst, InstBuf, Module, NewInst, Op, Type, TypeError, TypeKind, Types,
    Value, Values,
};

use super::query::{align_after, is_undef, pointee};
use crate::Error;

/// The most elements in a row that are copied or stored without a loop.
const MAX_UNROLLED: u32 = 4;

/// A pointer to an object, or to a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The pointer.
    pub pointer: Value,
    /// Its offset in the whole, when every dynamic index is 0.
    offset: u64,
    /// The bitwise or of the strides of those indices.
    strides: u64,
}

impl Part {
    /// The whole of what a typed pointer points to.
    pub fn whole(pointer: Value) -> Self {
        Self { pointer, offset: 0, strides: 0 }
    }

    /// Writes the pointer to a member, an element or a column.
    pub fn child(self, b: &mut Builder<'_>, index: u32) -> Result<Self, Error> {
        let (whole, ty, offset) = self.step(b.module, index)?;
        let position = b.module.types.element(whole).map(|_| b.int(Type::I32, index.into()));
        let pointer = match position {
            Some(position) => b.value(Op::Index, &[self.pointer, position], &[], ty),
            None => b.value(Op::Member, &[self.pointer], &[Attr::Index(index)], ty),
        };
        Ok(Self { pointer, offset: self.offset + offset, ..self })
    }

    /// Writes the pointer to an element whose index is known only at run time.
    pub fn element(self, b: &mut Builder<'_>, index: Value) -> Result<Self, Error> {
        let (_, ty, stride) = self.step(b.module, 1)?;
        let pointer = b.index(self.pointer, index, ty);
        Ok(Self { pointer, strides: self.strides | stride, ..self })
    }

    /// Its own type, the type of a pointer to a child, and that child's offset.
    fn step(self, module: &mut Module, index: u32) -> Result<(Type, Type, u64), TypeError> {
        let whole = pointee(module, self.pointer).ok_or(TypeError::Malformed)?;
        let (child, offset) = module.types.child(whole, index).ok_or(TypeError::Malformed)?;
        let space = module.type_of(self.pointer).space().ok_or(TypeError::Malformed)?;
        Ok((whole, module.types.pointer(space, child)?, offset))
    }

    fn align(self, whole: u32) -> u32 {
        align_after(whole, self.offset | self.strides)
    }
}

/// Refuses a module before any copy is expanded, when those that have a `lowered` pointer cannot
/// fit. Types share their parts, so a short module can copy a struct with billions of members.
pub fn check_room(module: &Module, lowered: impl Fn(Value) -> bool) -> Result<(), Error> {
    let (mut known, mut insts) = (HashMap::new(), 0_usize);
    for copy in module.insts_of(Op::Copy) {
        if copy.operands().iter().any(|&pointer| lowered(pointer)) {
            let ty = pointee(module, copy.operands()[0]);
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

/// Writes all the loads and stores of a `copy`, with a loop for each long array. It returns what
/// stands for the copy's results, of which there are none.
pub fn expand(b: &mut Builder<'_>, copy: &InstBuf) -> Result<Values, Error> {
    let [to, from] = [0, 1].map(|position| Part::whole(copy.operands()[position]));
    copy_leaves(b, copy.id(), to, from).map(|()| Values::new())
}

fn copy_leaves(b: &mut Builder<'_>, copy: Inst, to: Part, from: Part) -> Result<(), Error> {
    b.module.check_room(0)?;
    let ty = pointee(b.module, to.pointer).ok_or(TypeError::Malformed)?;
    match b.module.types.child_count(ty) {
        Some(count) if is_looped(&b.module.types, ty) => repeat(b, count, |b, index| {
            let (to, from) = (to.element(b, index)?, from.element(b, index)?);
            copy_leaves(b, copy, to, from)
        }),
        Some(count) => (0..count).try_for_each(|index| {
            let (to, from) = (to.child(b, index)?, from.child(b, index)?);
            copy_leaves(b, copy, to, from)
        }),
        None if b.module.types.is_aggregate(ty) => Ok(()),
        None => {
            copy_part(b, copy, to, from);
            Ok(())
        }
    }
}

/// Writes one piece of what `copy` does: a load and a store, or for an aggregate a smaller copy.
pub fn copy_part(b: &mut Builder<'_>, copy: Inst, to: Part, from: Part) {
    let (module, view) = (&*b.module, b.module.inst(copy));
    let [mut store, mut load, mut both]: [SmallVec<[Attr; 4]>; 3] = Default::default();
    for &attr in view.attrs() {
        let attr = match attr {
            Attr::Align(align) => Attr::Align(to.align(align)),
            Attr::SourceAlign(align) => Attr::SourceAlign(from.align(align)),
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
    let (flags, to, from) = (view.flags(), to.pointer, from.pointer);
    let [load_flags, store_flags] = [from, to].map(|side| module.flags_through(view, side));
    let types = [to, from].map(|side| module.types.value_type(pointee(module, side)?));
    let [Some(stored), Some(loaded)] = types else {
        b.inst(NewInst::new(Op::Copy, &[to, from], &[]).attrs(&both).flags(flags));
        return;
    };
    let read = b.inst(NewInst::new(Op::Load, &[from], &[loaded]).attrs(&load).flags(load_flags));
    let value = b.module.inst(read).result();
    // Pointers have one shape, whatever they point to.
    let value = if stored == loaded { value } else { b.cast(value, stored) };
    b.inst(NewInst::new(Op::Store, &[to, value], &[]).attrs(&store).flags(store_flags));
}

/// Writes the stores that put `constant` where `to` points, but for what is undefined. With
/// `may_loop`, a run of equal elements gets a loop; without it, every index is constant.
pub fn store_constant(
    b: &mut Builder<'_>,
    to: Value,
    constant: Value,
    may_loop: bool,
) -> Result<(), Error> {
    b.module.check_room(0)?;
    let whole = pointee(b.module, to).ok_or(TypeError::Malformed)?;
    if is_undef(b.module, constant) {
        return Ok(());
    }
    if let Some(ty) = b.module.types.value_type(whole) {
        let is_cast = ty.is_pointer() && ty != b.module.type_of(constant);
        let value = if is_cast { b.cast(constant, ty) } else { constant };
        b.store(to, value);
    }
    let (to, count) = (Part::whole(to), b.module.types.child_count(whole).unwrap_or(0));
    let has_runs = may_loop && matches!(b.module.types.kind(whole), TypeKind::Array(_));
    let mut index = 0;
    while index < count {
        let Some(part) = b.module.constant_child(constant, index) else { break };
        let run = if has_runs { run_length(b.module, constant, index, count) } else { 1 };
        let is_leaf = !b.module.types.is_aggregate(b.module.type_of(part));
        if run > if is_leaf { MAX_UNROLLED } else { 1 } {
            repeat(b, run, |b, step| {
                let at = b.iadd(step, i64::from(index));
                let element = to.element(b, at)?;
                store_constant(b, element.pointer, part, may_loop)
            })?;
        } else {
            for at in index..index + run {
                let child = to.child(b, at)?;
                store_constant(b, child.pointer, part, may_loop)?;
            }
        }
        index += run;
    }
    Ok(())
}

/// How many of an array's `count` elements, from `first` on, are the same.
fn run_length(module: &Module, array: Value, first: u32, count: u32) -> u32 {
    match module.as_constant(array) {
        Some(Constant::Aggregate(elements)) => {
            let rest = &elements[first as usize..];
            rest.iter().take_while(|&&it| it == rest[0]).count() as u32
        }
        _ => count - first,
    }
}

fn repeat(
    b: &mut Builder<'_>,
    count: u32,
    body: impl FnOnce(&mut Builder<'_>, Value) -> Result<(), Error>,
) -> Result<(), Error> {
    let first = b.int(Type::I32, 0);
    let (head, counter) = b.begin_loop(&[first]);
    body(b, counter[0])?;
    b.end_counted_loop(head, count, &[]);
    Ok(())
}
