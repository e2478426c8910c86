//! Takes the dynamic indices out of local arrays, so that `-O` can turn the arrays into values.
//!
//! An array that is only a copy of memory that cannot change is read at its source. Where its
//! stores stand does not matter, since a read before them may give anything. In a small array, a
//! dynamic index becomes a select among the elements.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, Cursor, Def, Inst, InstRef, Module, Op, Region, Space, Substitution, Type,
    TypeTraits, Value,
};

use crate::rewrite::query::{bodies, is_descriptor_array, is_observable, pointee, signed_index};
use crate::rewrite::walk::for_each_non_arithmetic;
use crate::rewrite::{SideTable, remove_unused};

/// The longest array that is read in place element by element: a patch's most vertices.
const MAX_COPIED: u32 = 32;
/// The longest array that becomes selects.
const MAX_SELECTED: u32 = 8;
/// What an access to scratch memory is worth, in scalar ops.
const ACCESS_COST: u32 = 4;

/// Reads a local array that is a copy of an input, a uniform or a constant at its source, where its
/// index is dynamic. It returns whether it changed the module.
pub fn read_in_place(module: &mut Module) -> bool {
    run(module, &[Local::read_in_place])
}

/// Turns the dynamic indices into a small local array into selects, where those are cheaper than
/// memory. It returns whether it changed the module.
pub fn select_elements(module: &mut Module) -> bool {
    run(module, &[Local::select])
}

/// Both, with one survey.
pub(crate) fn remove_dynamic_indices(module: &mut Module) -> bool {
    run(module, &[Local::read_in_place, Local::select])
}

/// Rewrites dynamic accesses to a local, and takes them off its list.
type Strategy = fn(&mut Local, &mut Module, &mut Substitution);

fn run(module: &mut Module, strategies: &[Strategy]) -> bool {
    let (bodies, mut substitution, mut progress) = (bodies(module), Substitution::new(), false);
    for &body in &bodies {
        for mut local in survey(module, body).into_iter().filter(|it| !it.escapes) {
            let before = local.dynamic.len();
            // It may store what a load that has since gone read from another local.
            local.writes.iter().for_each(|it| substitution.apply(module, it.0));
            strategies.iter().for_each(|it| it(&mut local, module, &mut substitution));
            progress |= local.dynamic.len() != before;
        }
    }
    if progress {
        bodies.iter().for_each(|&body| substitution.apply_in(module, body));
        remove_unused(module, &bodies);
    }
    progress
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Fixed(u32),
    Dynamic(Value),
}

/// A pointer as a variable or a `local`, and the steps from there.
#[derive(Clone, PartialEq, Eq)]
struct Path {
    root: Value,
    steps: SmallVec<[Step; 4]>,
    /// How many of the steps lead to a leaf. One more may pick a component of that.
    to_leaf: usize,
}

impl Path {
    /// There is none for a pointer with a constant index that is out of bounds.
    fn of(module: &Module, mut root: Value) -> Option<Self> {
        let (mut steps, mut to_leaf) = (SmallVec::new(), 0);
        while let Some(deref) = module.producer(root).filter(|it| is_step(it.op())) {
            root = deref.operands()[0];
            let parent = pointee(module, root)?;
            let fixed = deref.index().or_else(|| signed_index(module, deref.operands()[1]));
            let count = module.types.child_count(parent);
            fixed.zip(count).is_none_or(|(index, count)| index < count).then_some(())?;
            steps.push(fixed.map_or_else(|| Step::Dynamic(deref.operands()[1]), Step::Fixed));
            to_leaf += usize::from(module.types.is_aggregate(parent));
        }
        steps.reverse();
        Some(Self { root, steps, to_leaf })
    }

    /// The path of a pointer into memory that cannot change, if it is the same everywhere.
    fn of_source(module: &Module, pointer: Value) -> Option<Self> {
        let path = Self::of(module, pointer)?;
        let ty = module.type_of(path.root);
        // An index among descriptors, or into push constants, might have to be uniform.
        let is_fixed = matches!(ty.space()?, Space::Input | Space::Uniform | Space::Constant);
        (is_fixed
            && matches!(module.def(path.root), Def::Variable(_))
            && !is_descriptor_array(&module.types, ty)
            && path.steps.iter().all(|it| matches!(it, Step::Fixed(_))))
        .then_some(path)
    }

    fn dynamic_steps(&self) -> impl Iterator<Item = (usize, Value)> {
        self.steps[..self.to_leaf].iter().enumerate().filter_map(|(position, step)| match *step {
            Step::Dynamic(index) => Some((position, index)),
            Step::Fixed(_) => None,
        })
    }

    /// Its one dynamic index into an aggregate, unless it has more.
    fn choice(&self, module: &Module) -> Option<Choice> {
        let mut dynamic = self.dynamic_steps();
        let (position, index) = dynamic.next().filter(|_| dynamic.next().is_none())?;
        let array = self.steps[..position]
            .iter()
            .try_fold(pointee(module, self.root)?, |ty, it| child(module, ty, *it))?;
        let count = module.types.child_count(array).filter(|&it| it > 0)?;
        Some(Choice { position, index, count })
    }

    fn with(&self, position: usize, step: Step) -> Self {
        let mut path = self.clone();
        path.steps[position] = step;
        path
    }

    fn write(&self, b: &mut Builder<'_>) -> Option<Value> {
        self.steps.iter().try_fold(self.root, |pointer, &step| {
            let (parent, space) = (pointee(b.module, pointer)?, b.module.type_of(pointer).space()?);
            let child = child(b.module, parent, step)?;
            let ty = b.module.types.pointer(space, child).ok()?;
            let index = match step {
                Step::Fixed(member) if !b.module.types.members(parent).is_empty() => {
                    return Some(b.value(Op::Member, &[pointer], &[Attr::Index(member)], ty));
                }
                Step::Fixed(index) => b.int(Type::I32, index.into()),
                Step::Dynamic(index) => index,
            };
            Some(b.value(Op::Index, &[pointer, index], &[], ty))
        })
    }
}

fn is_step(op: Op) -> bool {
    matches!(op, Op::Member | Op::Index)
}

fn child(module: &Module, ty: Type, step: Step) -> Option<Type> {
    match step {
        Step::Fixed(index) => module.types.child(ty, index).map(|it| it.0),
        Step::Dynamic(_) => module.types.element(ty),
    }
}

/// A dynamic step of a path, among `count` elements.
#[derive(Clone, Copy)]
struct Choice {
    position: usize,
    index: Value,
    count: u32,
}

/// The accesses to an aggregate `local`.
#[derive(Default)]
struct Local {
    /// The loads and stores that have a dynamic index into an aggregate.
    dynamic: Vec<(Inst, Path)>,
    /// The other stores, and the copies into it.
    writes: Vec<(Inst, Path)>,
    fixed_loads: u32,
    has_copies: bool,
    /// Something else uses its address.
    escapes: bool,
}

fn survey(module: &Module, body: Region) -> Vec<Local> {
    let (mut locals, mut numbers) = (Vec::new(), SideTable::<Value, Option<u32>>::default());
    for_each_non_arithmetic(module, body, |inst| {
        let is_data = |ty| {
            module.types.is_aggregate(ty)
                && !module.types.traits(ty).intersects(TypeTraits::PROTECTED)
        };
        if inst.op() == Op::Local && pointee(module, inst.result()).is_some_and(is_data) {
            numbers[inst.result()] = Some(locals.len() as u32);
            locals.push(Local::default());
        }
        for (position, &operand) in inst.operands().iter().enumerate() {
            let Some(number) = numbers[operand] else { continue };
            let local = &mut locals[number as usize];
            match is_step(inst.op()) {
                true => numbers[inst.result()] = Some(number),
                false => local.escapes |= local.note(module, inst, position).is_none(),
            }
        }
    });
    locals
}

impl Local {
    fn note(&mut self, module: &Module, user: InstRef<'_>, position: usize) -> Option<()> {
        let path = Path::of(module, user.operands()[position]).filter(|_| !is_observable(user))?;
        let is_dynamic = path.dynamic_steps().next().is_some();
        let is_number = |ty| module.types.value_type(ty).is_some_and(Type::is_numeric);
        let is_number = pointee(module, user.operands()[position]).is_some_and(is_number);
        self.has_copies |= user.op() == Op::Copy;
        match (user.op(), position, is_dynamic) {
            (Op::Load | Op::Store, 0, true) if is_number => self.dynamic.push((user.id(), path)),
            (Op::Store | Op::Copy, 0, false) => self.writes.push((user.id(), path)),
            (Op::Load, 0, false) | (Op::Copy, 1, false) => self.fixed_loads += 1,
            _ => return None,
        }
        Some(())
    }

    fn read_in_place(&mut self, module: &mut Module, _: &mut Substitution) {
        if self.dynamic.is_empty()
            || self.dynamic.iter().any(|it| module.inst(it.0).op() != Op::Load)
        {
            return;
        }
        // What is written at each place: a source, or none for anything else.
        let mut sources = BTreeMap::new();
        for (write, path) in &self.writes {
            let (write, steps) = (module.inst(*write), &path.steps[..path.to_leaf]);
            let from = match write.op() {
                Op::Copy => Some(write.operands()[1]),
                _ => (module.producer(write.operands()[1]))
                    .filter(|it| it.op() == Op::Load && !is_observable(*it))
                    .map(|it| it.operands()[0]),
            };
            let source = from.filter(|_| steps.len() == path.steps.len());
            let source = source.and_then(|it| Path::of_source(module, it));
            let held = sources.entry(steps).or_insert_with(|| source.clone());
            *held = held.take().filter(|it| Some(it) == source.as_ref());
        }
        // A write to a part of what another writes comes right after that one.
        if sources.keys().zip(sources.keys().skip(1)).any(|(whole, it)| it.starts_with(whole)) {
            return;
        }
        let source_of = |path: &Path| {
            let (place, source) = (0..=path.to_leaf)
                .find_map(|length| Some((length, sources.get(&path.steps[..length])?)))?;
            let mut source = source.clone()?;
            source.steps.extend_from_slice(&path.steps[place..]);
            Some(source)
        };
        self.dynamic.retain(|(load, path)| {
            let source = source_of(path).or_else(|| common_source(module, path, source_of));
            let b = &mut Builder::new(module, Cursor::Before(*load));
            let Some(pointer) = source.and_then(|it| it.write(b)) else { return true };
            module.rewrite(*load, Op::Load, &[pointer], &[]);
            false
        });
    }

    fn select(&mut self, module: &mut Module, substitution: &mut Substitution) {
        let is_constant = |it: &(Inst, Path)| {
            module.inst(it.0).operands().get(1).is_none_or(|&it| module.is_constant(it))
        };
        let is_read_only = self.dynamic.iter().all(|it| module.inst(it.0).op() == Op::Load);
        // A table of constants needs no stores at all.
        if self.has_copies || is_read_only && self.writes.iter().all(is_constant) {
            return;
        }
        let choice = |it: &(Inst, Path)| it.1.choice(module).filter(|it| it.count <= MAX_SELECTED);
        let Some(choices) = self.dynamic.iter().map(choice).collect::<Option<Vec<_>>>() else {
            return;
        };
        let selects = self.dynamic.iter().zip(&choices).map(|((access, _), choice)| {
            let access = module.inst(*access);
            let value = access.operands().get(1).copied().unwrap_or_else(|| access.result());
            let count = choice.count - u32::from(access.op() == Op::Load);
            u64::from(count * (module.type_of(value).count() + 1))
        });
        // A dynamic access also needs its offset.
        let accesses = self.dynamic.len() + self.writes.len() + self.fixed_loads as usize;
        if selects.sum::<u64>() > (accesses * ACCESS_COST as usize + self.dynamic.len()) as u64 {
            return;
        }
        let mut choices = choices.into_iter();
        self.dynamic.retain(|(access, path)| {
            choices.next().and_then(|it| select(module, *access, path, it, substitution)).is_none()
        });
    }
}

/// The source of a dynamic element, if the sources of all elements differ only by the same index.
fn common_source(
    module: &Module,
    path: &Path,
    source_of: impl Fn(&Path) -> Option<Path>,
) -> Option<Path> {
    let choice = path.choice(module).filter(|it| it.count <= MAX_COPIED)?;
    let element = |index| source_of(&path.with(choice.position, Step::Fixed(index)));
    let (first, second) = (element(0)?, element(1)?);
    let position = first.steps.iter().zip(&second.steps).position(|(a, b)| a != b)?;
    let parent = (first.steps[..position].iter())
        .try_fold(pointee(module, first.root)?, |ty, &step| child(module, ty, step))?;
    let is_in_step = |index| element(index) == Some(first.with(position, Step::Fixed(index)));
    let is_array = module.types.is_aggregate(parent) && module.types.element(parent).is_some();
    (is_array && (0..choice.count).all(is_in_step))
        .then(|| first.with(position, Step::Dynamic(choice.index)))
}

/// Replaces an access with one to each element.
fn select(
    module: &mut Module,
    access: Inst,
    path: &Path,
    choice: Choice,
    substitution: &mut Substitution,
) -> Option<()> {
    let stored = module.inst(access).operands().get(1).copied();
    let b = &mut Builder::new(module, Cursor::Before(access));
    let element = |index| path.with(choice.position, Step::Fixed(index)).write(b);
    let pointers: SmallVec<[Value; 8]> = (0..choice.count).map(element).collect::<Option<_>>()?;
    let mut loaded = None;
    for (index, pointer) in (0_i64..).zip(pointers) {
        let held = b.load(pointer);
        let Some(other) = stored.or(loaded) else {
            loaded = Some(held);
            continue;
        };
        let is_chosen = b.ieq(choice.index, index);
        if stored.is_some() {
            let value = b.select(is_chosen, other, held);
            b.store(pointer, value);
        } else {
            loaded = Some(b.select(is_chosen, held, other));
        }
    }
    if let Some(loaded) = loaded {
        substitution.replace(module.inst(access).result(), loaded);
    }
    module.remove(access);
    Some(())
}
