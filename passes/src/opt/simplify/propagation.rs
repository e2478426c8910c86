//! Copy propagation: looks through the ops that only move values, components and pointers.

use std::cell::OnceCell;

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, Constant, Cursor, Flags, Inst, InstRef, Lanes, Module, NewInst, Op, Properties,
    Space, Type, Value, Values,
};

use super::Change;
use super::traits::Traits;
use crate::rewrite::query::{is_undef, pointee};
use crate::rewrite::walk::Visibility;

/// The operands of an op have one of these traits whenever [`rewrite`] does anything.
pub(super) const fn triggers(op: Op, is_kernel: bool) -> Traits {
    let assembled = Traits::made_by(Op::Vector).and(Traits::made_by(Op::Splat));
    match op {
        Op::Extract => assembled
            .and(Traits::made_by(Op::Insert))
            .and(Traits::made_by(Op::Swizzle))
            .and(Traits::CONSTANT),
        Op::Member | Op::Index | Op::Load | Op::Store if is_kernel => Traits::made_by(Op::Cast),
        Op::ExtractDynamic | Op::InsertDynamic | Op::Element => Traits::CONSTANT,
        Op::Insert | Op::Swizzle | Op::Vector | Op::Bitcast | Op::Cast | Op::ImageOf => Traits::ANY,
        Op::LifetimeStart | Op::LifetimeEnd | Op::Escape => Traits::ANY,
        _ => Traits::NONE,
    }
}

pub(super) fn rewrite(
    module: &mut Module,
    inst: Inst,
    op: Op,
    visibility: &Visibility,
    has_vector_ops: &OnceCell<bool>,
) -> Option<Change> {
    match op {
        Op::Extract => extract(module, inst),
        Op::Insert => insert(module, inst),
        Op::ExtractDynamic => fix_index(module, inst, Op::Extract),
        Op::InsertDynamic => fix_index(module, inst, Op::Insert),
        Op::Swizzle => swizzle(module, inst),
        Op::Vector => vector(module, inst, has_vector_ops),
        Op::Bitcast | Op::Cast => cast(module, inst),
        Op::Element => element(module, inst),
        Op::ImageOf => image_of(module, inst),
        Op::Member | Op::Index | Op::Load | Op::Store if module.environment().is_kernel() => {
            narrow_space(module, inst)
        }
        Op::LifetimeStart | Op::LifetimeEnd => lifetime(module, inst),
        Op::Escape => escape(module, inst, visibility),
        _ => None,
    }
}

#[inline(always)]
fn made_by(module: &Module, value: Value, op: Op) -> Option<InstRef<'_>> {
    module.producer(value).filter(|producer| producer.op() == op)
}

fn changed(
    module: &mut Module,
    inst: Inst,
    op: Op,
    operands: &[Value],
    attrs: &[Attr],
) -> Option<Change> {
    module.rewrite(inst, op, operands, attrs);
    Some(Change::Revisit(inst))
}

fn element(module: &Module, inst: Inst) -> Option<Change> {
    let operands = module.inst(inst).operands();
    (module.as_scalar(operands[1]) == Some(0)).then(|| Change::Equals(operands[0]))
}

fn image_of(module: &Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let image = made_by(module, view.operands()[0], Op::SampledImage)?.operands()[0];
    (module.type_of(image) == module.type_of(view.result())).then_some(Change::Equals(image))
}

/// Makes the start or the end of a lifetime name the local itself.
fn lifetime(module: &mut Module, inst: Inst) -> Option<Change> {
    let object = made_by(module, module.inst(inst).operands()[0], Op::Cast)?.operands()[0];
    made_by(module, object, Op::Local)?;
    module.operands_mut(inst)[0] = object;
    Some(Change::Revisit(inst))
}

#[inline(never)]
fn extract(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let (mut vector, mut lane) = (view.operands()[0], view.index()?);
    // The bound keeps a long chain of inserts from being searched by each extract.
    for _ in 0..Type::MAX_COMPONENTS {
        let Some(source) = module.producer(vector) else { break };
        match source.op() {
            Op::Vector => return Some(Change::Equals(source.operands()[lane as usize])),
            Op::Splat => return Some(Change::Equals(source.operands()[0])),
            Op::Insert if source.index() == Some(lane) => {
                return Some(Change::Equals(source.operands()[1]));
            }
            Op::Insert => {}
            Op::Swizzle => lane = source.lanes()?.iter().nth(lane as usize)?,
            _ => break,
        }
        vector = source.operands()[0];
    }
    if is_undef(module, vector) {
        return Some(Change::Equals(module.undef(module.type_of(view.result()))));
    }
    let is_source =
        module.producer(vector).is_none_or(|it| !matches!(it.op(), Op::Insert | Op::Swizzle));
    (is_source && vector != view.operands()[0]).then_some(())?;
    changed(module, inst, Op::Extract, &[vector], &[Attr::Index(lane)])
}

/// The components of a vector, when each is already a value.
#[inline(always)]
fn components(module: &mut Module, vector: Value) -> Option<Values> {
    let ty = module.type_of(vector);
    let repeated = |component: Value| Values::from_elem(component, ty.count() as usize);
    if let Some(producer) = module.producer(vector) {
        return match producer.op() {
            Op::Vector => Some(producer.operands().into()),
            Op::Splat => Some(repeated(producer.operands()[0])),
            _ => None,
        };
    }
    match module.as_constant(vector)? {
        Constant::Bits(bits) => {
            let bits = SmallVec::<[u64; 4]>::from(bits);
            Some(bits.into_iter().map(|bits| module.splat(ty.with_count(1), bits)).collect())
        }
        Constant::Open(open) if ty.is_vector() => Some(open.operands().into()),
        Constant::Undef => Some(repeated(module.undef(ty.with_count(1)))),
        _ => None,
    }
}

#[inline(never)]
fn insert(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let (vector, component, lane) = (view.operands()[0], view.operands()[1], view.index()?);
    let source = made_by(module, component, Op::Extract);
    if source.is_some_and(|it| it.operands()[0] == vector && it.index() == Some(lane)) {
        return Some(Change::Equals(vector));
    }
    let mut components = components(module, vector)?;
    components[lane as usize] = component;
    changed(module, inst, Op::Vector, &components, &[])
}

/// Moves a constant index from the last operand to an attribute.
#[inline(never)]
fn fix_index(module: &mut Module, inst: Inst, op: Op) -> Option<Change> {
    let (&index, others) = module.inst(inst).operands().split_last()?;
    let count = module.type_of(others[0]).count();
    let index = module.as_scalar(index).filter(|&index| index < count.into())?;
    changed(module, inst, op, &Values::from_slice(others), &[Attr::Index(index as u32)])
}

#[inline(never)]
fn swizzle(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let (vector, lanes) = (view.operands()[0], view.lanes()?);
    let count = module.type_of(vector).count();
    if lanes.iter().len() == count as usize && lanes.iter().eq(0..count) {
        return Some(Change::Equals(vector));
    }
    if let Some(inner) = made_by(module, vector, Op::Swizzle) {
        let (source, picked) = (inner.operands()[0], inner.lanes()?);
        let lanes = Lanes::new(lanes.iter().filter_map(|lane| picked.iter().nth(lane as usize)));
        return changed(module, inst, Op::Swizzle, &[source], &[Attr::Lanes(lanes)]);
    }
    let components = components(module, vector)?;
    let mut picked = Values::new();
    lanes.iter().for_each(|lane| picked.push(components[lane as usize]));
    changed(module, inst, Op::Vector, &picked, &[])
}

#[inline(never)]
fn vector(module: &mut Module, inst: Inst, has_vector_ops: &OnceCell<bool>) -> Option<Change> {
    let may_regroup = || *has_vector_ops.get_or_init(|| works_on_vectors(module));
    let operands = module.inst(inst).operands();
    let first = operands[0];
    if operands.iter().all(|&operand| operand == first) && may_regroup() {
        return changed(module, inst, Op::Splat, &[first], &[]);
    }
    let source = made_by(module, first, Op::Extract)?.operands()[0];
    let lane = |&operand: &Value| {
        made_by(module, operand, Op::Extract).filter(|it| it.operands()[0] == source)?.index()
    };
    let lanes = Lanes::new(operands.iter().map_while(lane));
    (lanes.iter().len() == operands.len()).then_some(())?;
    if lanes.iter().eq(0..module.type_of(source).count()) {
        return Some(Change::Equals(source));
    }
    may_regroup().then_some(())?;
    changed(module, inst, Op::Swizzle, &[source], &[Attr::Lanes(lanes)])
}

/// Whether a module has vector ops besides `vector` and `extract`. Scalar code must stay without.
fn works_on_vectors(module: &Module) -> bool {
    let is_on_vectors = |inst: InstRef<'_>| {
        inst.op().is(Properties::COMPONENTWISE) && module.type_of(inst.result()).is_vector()
    };
    [Op::Splat, Op::Swizzle, Op::Insert].into_iter().any(|op| module.has_op(op))
        || module.insts().any(is_on_vectors)
}

/// A `bitcast` or a `cast` to the same type, or of another.
#[inline(never)]
fn cast(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let (middle, ty) = (view.operands()[0], module.type_of(view.result()));
    if module.type_of(middle) == ty {
        return Some(Change::Equals(middle));
    }
    let source = made_by(module, middle, view.op())?.operands()[0];
    let spaces = [module.type_of(source).space(), ty.space()];
    (spaces[0] == spaces[1] || spaces.contains(&module.type_of(middle).space())).then_some(())?;
    module.operands_mut(inst)[0] = source;
    Some(Change::Revisit(inst))
}

/// Makes an access or a deref use the pointer from which its generic one was cast.
#[inline(never)]
fn narrow_space(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let generic = view.operands()[0];
    module.type_of(generic).points_into(Space::Generic).then_some(())?;
    let source = made_by(module, generic, Op::Cast)?.operands()[0];
    let space = module.type_of(source).space().filter(|&space| space != Space::Generic)?;
    (pointee(module, source) == pointee(module, generic)).then_some(())?;
    if matches!(view.op(), Op::Load | Op::Store) {
        module.operands_mut(inst)[0] = source;
        return Some(Change::Revisit(inst));
    }
    let (op, ty) = (view.op(), module.type_of(view.result()).in_space(space));
    let (mut operands, attrs) =
        (Values::from_slice(view.operands()), view.index().map(Attr::Index));
    operands[0] = source;
    let deref = Builder::new(module, Cursor::Before(inst))
        .inst(NewInst::new(op, &operands, &[ty]).attrs(attrs.as_slice()));
    module.rewrite(inst, Op::Cast, &[module.inst(deref).result()], &[]);
    module.set_flags(inst, Flags::empty());
    Some(Change::Revisit(deref))
}

/// Derefs and handles are made again where they are used, so that backends can trace them.
#[inline(never)]
fn escape(module: &mut Module, inst: Inst, visibility: &Visibility) -> Option<Change> {
    let value = module.inst(inst).operands()[0];
    if visibility.sees(module, value) {
        return Some(Change::Equals(value));
    }
    let source = module.producer(value).filter(|source| match source.op() {
        Op::Load => {
            module.type_of(source.operands()[0]).points_into(Space::Resource)
                && !module.type_of(value).is_numeric()
        }
        op => {
            matches!(op, Op::Member | Op::Index | Op::SampledImage | Op::ImageOf | Op::Descriptor)
                || op == Op::ImageView
        }
    })?;
    let (op, flags) = (source.op(), source.flags());
    let (mut operands, attrs) =
        (Values::from_slice(source.operands()), SmallVec::<[Attr; 2]>::from(source.attrs()));
    let mut b = Builder::new(module, Cursor::Before(inst));
    operands.iter_mut().for_each(|operand| *operand = b.alu(Op::Escape, &[*operand]));
    module.rewrite(inst, op, &operands, &attrs);
    module.set_flags(inst, flags);
    Some(Change::Revisit(module.producer(*operands.first()?)?.id()))
}
