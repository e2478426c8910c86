//! Reading the components that other lanes hold: by shuffles in a subgroup, and through memory in
//! a workgroup.

use std::cell::RefCell;

use hashbrown::HashMap;
use spv2ir_ir::{Array, Attr, Op, Scope, Semantics, Space, Type, TypeKind, Value};

use super::code::{Code, Shape, Share};
use super::layout::{Coordinate, Layout, Steps};
use super::{Holders, refusal};
use crate::Error;
use crate::rewrite::Term;

/// Reads a matrix at coordinates that are the sum of two parts with no bit in common: one that is
/// the same in all lanes, and one that follows from the lane's number by fixed steps.
pub(super) struct Reader<'f> {
    source: Share,
    /// What the lane's part adds to the number of the lane that is read.
    lane: Term<'f>,
    route: Route<'f>,
    known: RefCell<HashMap<[Value; 2], Term<'f>>>,
}

enum Route<'f> {
    /// A shuffle moves the same index from all lanes. So there is one for each index that some lane
    /// may want, and each lane keeps the result of its `choice`.
    Shuffles { index_steps: Vec<u32>, choice: Term<'f>, stays: bool },
    /// `index` is what the lane's part adds to the index.
    Memory { base: Value, start: u32, invocations: u32, index: Term<'f> },
}

/// The steps that reading takes, where the lanes' parts have these steps.
pub(super) fn cost(source: &Shape, steps: &Steps) -> u64 {
    let varying = steps.iter().filter(|&&step| source.layout.index_of(step) != 0).count();
    if source.holders == Holders::Subgroup { 1 << varying } else { 1 }
}

impl<'f> Code<'f, '_> {
    /// A reader for each source, whose lanes' parts have the steps that go with it.
    pub fn readers<const N: usize>(
        self,
        sources: [(&Share, &Steps); N],
    ) -> Result<[Reader<'f>; N], Error> {
        let (mut starts, mut end) = ([0; N], 0);
        let Holders::Workgroup(invocations) = sources[0].0.shape.holders else {
            return Ok(sources.map(|(source, steps)| self.shuffler(source, steps)));
        };
        for (start, (Share { shape, .. }, _)) in starts.iter_mut().zip(sources) {
            let words = u64::from(shape.layout.length()) * u64::from(invocations);
            *start = end as u32;
            end += (words * u64::from(shape.component.bytes())).next_multiple_of(8);
        }
        let base = self.exchange_memory(end)?;
        // The readers of an earlier op may not have finished.
        self.barrier();
        let readers = std::array::from_fn(|position| {
            let ((source, steps), start) = (sources[position], starts[position]);
            let (shape, own) = (&source.shape, self.lane(source.shape.holders));
            self.sized(shape, 1).each(shape.layout.length(), |index| {
                let (offset, value) =
                    (offset_of(shape, start, invocations, own, index), self.get(source, index));
                self.f.builder().store_at(base, offset, value, shape.component.bytes());
            });
            let index = self.weigh(own, steps.iter().map(|&it| shape.layout.index_of(it)));
            let lane = self.weigh(own, steps.iter().map(|&it| shape.layout.lane_of(it)));
            let route = Route::Memory { base, start, invocations, index };
            Reader { source: source.clone(), lane, route, known: RefCell::default() }
        });
        self.barrier();
        Ok(readers)
    }

    fn shuffler(self, source: &Share, steps: &Steps) -> Reader<'f> {
        let (layout, own) = (&source.shape.layout, self.lane(Holders::Subgroup));
        let lane_steps = (steps.iter().zip(0..))
            .map(|(&step, bit)| layout.lane_of(step) | layout.copy_bits() & 1 << bit);
        let stays = lane_steps.clone().zip(0..).all(|(step, bit)| step == 1 << bit);
        let mut index_steps = Vec::new();
        let choice_steps = steps.iter().map(|&step| match layout.index_of(step) {
            0 => 0,
            index => {
                index_steps.push(index);
                1 << (index_steps.len() - 1)
            }
        });
        let choice = self.weigh(own, choice_steps);
        let (lane, route) =
            (self.weigh(own, lane_steps), Route::Shuffles { index_steps, choice, stays });
        Reader { source: source.clone(), lane, route, known: RefCell::default() }
    }

    /// The module's one workgroup variable for this, which grows to the most that any op needs.
    fn exchange_memory(self, bytes: u64) -> Result<Value, Error> {
        let (module, memory) = (&mut *self.f.builder().module, &self.resources.exchange);
        let bytes = bytes.max(memory.get().map_or(0, |(_, bytes)| bytes));
        let words = i32::try_from(bytes).map_err(|_| refusal("a matrix of 2 GiB or more"))? / 8;
        let array = Array::new(Type::I64, Some(words as u32), None);
        let ty = module.types.intern(TypeKind::Array(array))?;
        let variable = match memory.get() {
            Some((variable, _)) => module.retype_variable(variable, ty).map(|()| variable)?,
            None => module.add_variable(Space::Workgroup, Some(ty))?,
        };
        memory.set(Some((variable, bytes)));
        Ok(module.variable(variable).pointer())
    }

    fn barrier(self) {
        let semantics = Semantics::ACQUIRE | Semantics::RELEASE | Semantics::WORKGROUP;
        let scope = Scope::Workgroup;
        let attrs = [Attr::Scope(scope), Attr::MemoryScope(scope), Attr::Semantics(semantics)];
        self.f.builder().effect(Op::Barrier, &[], &attrs);
    }

    /// The component at the lane's part plus `at`. All lanes must run it together.
    pub fn read(self, reader: &Reader<'f>, at: [Term<'f>; 2]) -> Term<'f> {
        if !self.is_unrolled {
            return self.read_anew(reader, at);
        }
        let mut known = reader.known.borrow_mut();
        *known.entry(at.map(|it| it.value)).or_insert_with(|| self.read_anew(reader, at))
    }

    fn read_anew(self, reader: &Reader<'f>, at: [Term<'f>; 2]) -> Term<'f> {
        let (source, layout) = (&reader.source, &reader.source.shape.layout);
        if self.f.module().as_bits(source.held).is_some() {
            return self.f.term(source.held);
        }
        let (offset, first) =
            (self.locate(layout, at, Layout::lane_of), self.locate(layout, at, Layout::index_of));
        // What is read for the padding may lie outside the source.
        let (lane, last) = (reader.lane + offset, i64::from(layout.length()) - 1);
        match &reader.route {
            &Route::Memory { base, start, invocations, index } => {
                let (shape, index) = (&source.shape, (first + index).umin(last));
                let offset = offset_of(shape, start, invocations, lane, index);
                let (bytes, ty) = (shape.component.bytes(), Type::scalar(shape.component));
                self.f.build(|b| b.load_at(base, offset, bytes, ty))
            }
            Route::Shuffles { index_steps, choice, stays } => {
                let moved = |candidate: Term<'f>| {
                    let index = first + self.weigh(candidate, index_steps.iter().copied());
                    let value = self.get(source, index.umin(last));
                    if *stays && offset.as_scalar() == Some(0) {
                        value
                    } else {
                        shuffle(value, lane)
                    }
                };
                let others = (1 << index_steps.len()) - 1;
                let [value] = self.fold(others, [moved(self.number(0))], |other, [value]| {
                    [value.except(choice.eq(other + 1), moved(other + 1))]
                });
                value
            }
        }
    }

    /// Applies one of a layout's maps to a coordinate that may not be constant.
    fn locate(
        self,
        layout: &Layout,
        at: [Term<'f>; 2],
        map: fn(&Layout, Coordinate) -> u32,
    ) -> Term<'f> {
        if let [Some(row), Some(column)] = at.map(Term::as_scalar) {
            return self.number(map(layout, [row as u32, column as u32]));
        }
        let bits = |axis: usize| 0..layout.size[axis].next_power_of_two().ilog2();
        self.weigh(at[0], bits(0).map(|bit| map(layout, [1 << bit, 0])))
            + self.weigh(at[1], bits(1).map(|bit| map(layout, [0, 1 << bit])))
    }

    /// Moves a matrix, or its transpose, into another layout.
    pub fn rearrange(self, from: &Share, to: &Share, transposes: bool) -> Result<(), Error> {
        fn turned<T>([row, column]: [T; 2], transposes: bool) -> [T; 2] {
            if transposes { [column, row] } else { [row, column] }
        }
        let layout = &to.shape.layout;
        if from.shape.layout == *layout && !transposes {
            self.copy(from, to);
            return Ok(());
        }
        let steps = layout.lanes.iter().map(|&step| turned(step, transposes)).collect();
        let (code, [reader]) =
            (self.sized(&to.shape, cost(&from.shape, &steps)), self.readers([(from, &steps)])?);
        code.fill(to, |at| code.read(&reader, turned(code.index_origin(layout, at), transposes)));
        Ok(())
    }

    /// The same matrix in a given layout.
    pub fn in_layout(self, from: Share, layout: &Layout) -> Result<Share, Error> {
        if from.shape.layout == *layout {
            return Ok(from);
        }
        let to = self.allocate(Shape { layout: layout.clone(), ..from.shape })?;
        self.rearrange(&from, &to, false).map(|()| to)
    }

    pub fn copy(self, from: &Share, to: &Share) {
        self.sized(&to.shape, 1).fill(to, |index| self.get(from, index));
    }
}

fn offset_of<'f>(
    shape: &Shape,
    start: u32,
    invocations: u32,
    lane: Term<'f>,
    index: Term<'f>,
) -> Term<'f> {
    (index * i64::from(invocations) + lane) * i64::from(shape.component.bytes()) + i64::from(start)
}

/// A narrow float moves as its bits, since a target may only be able to store and convert it.
fn shuffle<'f>(value: Term<'f>, lane: Term<'f>) -> Term<'f> {
    let moved = if value.width() < 32 { value.bits() } else { value };
    value.formula.build(|b| b.subgroup_shuffle(moved, lane)).bitcast(value.ty())
}
