//! What the code of each op is written with: a lane's share of a matrix, and loops over it.

use std::cell::Cell;

use spv2ir_ir::{
    Array, Builder, BuiltIn, Cursor, Module, Region, Scalar, Space, Type, TypeKind, Value, Variable,
};

use super::layout::{Coordinate, Layout};
use super::{Holders, Matrices};
use crate::Error;
use crate::rewrite::{Formula, Term};

/// The most components of a lane that are worth keeping in registers.
const MAX_UNROLLED_LENGTH: u32 = 128;
/// The most steps of one op that are written out.
const MAX_UNROLLED_STEPS: u64 = 1024;

/// A matrix type, as it is lowered.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub component: Scalar,
    pub layout: Layout,
    pub holders: Holders,
}

impl Shape {
    pub fn with_component(&self, component: Scalar) -> Self {
        Self { component, ..self.clone() }
    }

    /// The type of a pointer to a lane's components.
    pub fn pointer(&self, module: &mut Module) -> Result<Type, Error> {
        let array = Array::new(Type::scalar(self.component), Some(self.layout.length()), None);
        let array = module.types.intern(TypeKind::Array(array))?;
        Ok(module.types.pointer(Space::Function, array)?)
    }

    /// Adds a local for a lane's components to a function.
    pub fn allocate(self, module: &mut Module, body: Region) -> Result<Share, Error> {
        let pointer = self.pointer(module)?;
        Ok(Share { held: Builder::new(module, Cursor::Start(body)).local(pointer), shape: self })
    }
}

/// A lane's components of a matrix.
#[derive(Clone, Debug)]
pub(super) struct Share {
    pub shape: Shape,
    /// A pointer to the array of them, or the constant that they all equal.
    pub held: Value,
}

/// What the ops of a module use up together.
#[derive(Default)]
pub(super) struct Resources {
    /// The steps that may still be written out.
    pub budget: Cell<u64>,
    /// The workgroup memory that matrices are passed through, and the bytes of it that an op needs.
    pub exchange: Cell<Option<(Variable, u64)>>,
}

/// Writes the code of one op.
#[derive(Clone, Copy)]
pub(super) struct Code<'f, 'c> {
    pub f: Formula<'f>,
    pub body: Region,
    pub options: &'c Matrices,
    pub resources: &'c Resources,
    /// Whether loops are written out, so that every index is a constant.
    pub is_unrolled: bool,
}

impl<'f> Code<'f, '_> {
    /// For an op that takes so many steps for each component of a shape.
    pub fn sized(self, shape: &Shape, steps_each: u64) -> Self {
        let (length, budget) = (shape.layout.length(), &self.resources.budget);
        let steps = steps_each.saturating_mul(length.into());
        let is_unrolled =
            length <= MAX_UNROLLED_LENGTH && steps <= MAX_UNROLLED_STEPS.min(budget.get());
        budget.set(budget.get() - if is_unrolled { steps } else { 0 });
        Self { is_unrolled, ..self }
    }

    pub fn number(self, number: u32) -> Term<'f> {
        self.f.constant(Type::I32, i64::from(number))
    }

    /// Runs `step` on each number below `count`, and passes the state from one to the next.
    pub fn fold<const N: usize>(
        self,
        count: u32,
        state: [Term<'f>; N],
        mut step: impl FnMut(Term<'f>, [Term<'f>; N]) -> [Term<'f>; N],
    ) -> [Term<'f>; N] {
        if self.is_unrolled || count <= 1 {
            return (0..count).fold(state, |state, number| step(self.number(number), state));
        }
        self.f.repeat(count, state, step)
    }

    pub fn each(self, count: u32, mut step: impl FnMut(Term<'f>)) {
        self.fold(count, [], |number, []| {
            step(number);
            []
        });
    }

    pub fn allocate(self, shape: Shape) -> Result<Share, Error> {
        shape.allocate(self.f.builder().module, self.body)
    }

    /// A pointer to a component, in memory that holds a share.
    pub fn address(self, array: Value, index: Term<'f>) -> Value {
        let mut b = self.f.builder();
        let (ty, types) = (b.module.type_of(array), &mut b.module.types);
        let component = types.pointee(ty).and_then(|it| types.element(it)).unwrap_or(Type::I32);
        // A pointer to a scalar takes no room in the table, so it can always be made.
        let pointer = types.pointer(ty.space().unwrap_or(Space::Function), component).unwrap_or(ty);
        b.index(array, index, pointer)
    }

    pub fn get(self, share: &Share, index: Term<'f>) -> Term<'f> {
        if !self.f.module().type_of(share.held).is_pointer() {
            return self.f.term(share.held);
        }
        let address = self.address(share.held, index);
        self.f.build(|b| b.load(address))
    }

    pub fn set(self, share: &Share, index: Term<'f>, value: Term<'f>) {
        let address = self.address(share.held, index);
        self.f.builder().store(address, value);
    }

    /// Gives each component the value that `value` computes from its index.
    pub fn fill(self, share: &Share, mut value: impl FnMut(Term<'f>) -> Term<'f>) {
        self.each(share.shape.layout.length(), |index| self.set(share, index, value(index)));
    }

    /// The invocation's number among those that hold a matrix.
    pub fn lane(self, holders: Holders) -> Term<'f> {
        let builtin = match holders {
            Holders::Subgroup => BuiltIn::SubgroupLocalInvocationId,
            Holders::Workgroup(_) => BuiltIn::LocalInvocationIndex,
        };
        self.f.build(|b| b.system_value(0, builtin, Type::I32))
    }

    /// The sum of the weights of a number's set bits. Bits whose weights double move together.
    pub fn weigh(self, number: Term<'f>, weights: impl IntoIterator<Item = u32>) -> Term<'f> {
        let weights: Vec<u32> = weights.into_iter().collect();
        let (mut sum, mut first) = (self.number(0), 0);
        for run in weights.chunk_by(|&low, &high| low.wrapping_mul(2) == high) {
            if run[0] != 0 {
                sum = sum + (number >> first & ((1_i64 << run.len()) - 1)) * i64::from(run[0]);
            }
            first += run.len() as i64;
        }
        sum
    }

    /// What the bits of a number add to a coordinate.
    fn stepped(self, number: Term<'f>, steps: &[Coordinate]) -> [Term<'f>; 2] {
        [0, 1].map(|axis| self.weigh(number, steps.iter().map(|step| step[axis])))
    }

    /// The coordinate of the lane's first component.
    pub fn lane_origin(self, shape: &Shape) -> [Term<'f>; 2] {
        self.stepped(self.lane(shape.holders), &shape.layout.lanes)
    }

    /// The coordinate of one of the first lane's components.
    pub fn index_origin(self, layout: &Layout, index: Term<'f>) -> [Term<'f>; 2] {
        let (tile, across) = (index >> layout.indices.len() as i64, i64::from(layout.tiles()[1]));
        let down = tile / across;
        let (tile, inner) = ([down, tile - down * across], self.stepped(index, &layout.indices));
        [0, 1].map(|axis| tile[axis] * i64::from(layout.tile[axis]) + inner[axis])
    }

    /// The coordinate of one of the lane's components. The padding repeats the last row.
    pub fn coordinate(self, shape: &Shape, index: Term<'f>) -> [Term<'f>; 2] {
        let (lane, origin) = (self.lane_origin(shape), self.index_origin(&shape.layout, index));
        let (row, last) = (lane[0] + origin[0], i64::from(shape.layout.size[0]) - 1);
        [if shape.layout.is_padded() { row.umin(last) } else { row }, lane[1] + origin[1]]
    }

    /// Runs what `write` writes only where a condition holds, if there is one.
    pub fn only_if(self, condition: Option<Term<'f>>, write: impl FnOnce()) {
        let choice = condition.map(|it| self.f.builder().begin_if(it.value));
        write();
        choice.map(|it| self.f.builder().end_if(it, &[]));
    }
}
