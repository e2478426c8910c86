//! Making, taking apart, copying and choosing composites.

use std::ops::Range;

use spv2ir_ir::Constant;

use crate::builder::prelude::*;
use crate::builder::rules::composites::{check_constituent_count, check_index_count};

handlers! {
    Functions {
        CompositeConstruct => construct(),
        CompositeConstructReplicateEXT => replicate(),
        CompositeExtract => composite_extract(),
        CompositeInsert => composite_insert(),
        VectorShuffle => shuffle(),
        op in pairs::DynamicComponents::ALL => dynamic_component(op),
        CopyObject => copy_object(),
        CopyLogical => copy_logical(),
        FreezeKHR => freeze(),
        Select => select(),
    }
}

/// The component of OpVectorShuffle that has no source.
const UNDEFINED_COMPONENT: u32 = u32::MAX;

/// Where a list of literal indices leads.
struct Path<'w> {
    /// The type at its end.
    ty: TypeId,
    /// The indices into aggregates.
    steps: &'w [u32],
    /// A last index, into a vector or a cooperative matrix.
    component: Option<u32>,
}

impl<'w> Builder<'w> {
    #[inline(always)]
    fn construct(&mut self, operands: &mut Operands<'w>) -> Result {
        match self.kind(self.outcome.ty) {
            Kind::Vector(_) => self.construct_vector(operands.rest()),
            _ => self.construct_other(&mut operands.rest().into()),
        }
    }

    fn construct_vector(&mut self, constituents: &[Id]) -> Result {
        let (ty, mut components) = (self.result_type()?, Values::new());
        ensure!(
            constituents.len() <= ty.count() as usize,
            "it has more constituents than the vector has components"
        );
        for &id in constituents {
            let value = self.value(id)?;
            self.push_components(value, &mut components)?;
        }
        let vector = self.gather(&components, ty)?;
        self.define_value(vector)
    }

    fn construct_other(&mut self, operands: &mut Operands<'w>) -> Result {
        let (composite, ty) = (self.outcome.ty, self.memory_type(self.outcome.ty)?);
        match self.kind(composite) {
            Kind::CooperativeMatrix(_) => return self.direct(operands, Op::CmatSplat),
            Kind::Array(element) if self.info(composite).is_empty_array => {
                for &id in operands.rest() {
                    self.object_of_type(id, element, "a constituent")?;
                }
                return self.undef(operands);
            }
            _ => {}
        }
        check_constituent_count(self.constituent_count(ty, operands.len()), operands.len())?;
        self.construct_aggregate(operands.rest().iter().copied())
    }

    fn construct_aggregate(&mut self, constituents: impl Iterator<Item = Id>) -> Result {
        let (composite, ty) = (self.outcome.ty, self.memory_type(self.outcome.ty)?);
        let temporary = if self.is_large(ty) { Some(self.temporary(ty)?) } else { None };
        let mut leaves = Values::new();
        for (id, index) in constituents.zip(0..) {
            let child = self.child_type(composite, index)?;
            let object = self.object_of_type(id, child, "a constituent")?;
            self.outcome.access |= object.access();
            match temporary {
                Some(temporary) => self.store_at(temporary, &[index], object.repr)?,
                None => self.push_leaves(object.repr, self.memory_type(child)?, &mut leaves)?,
            }
            self.charge(0)?;
        }
        let repr = temporary
            .map_or_else(|| self.split(&leaves), |temporary| Ok(Repr::Memory(temporary)))?;
        self.define_repr(repr)
    }

    fn replicate(&mut self, operands: &mut Operands<'w>) -> Result {
        let (composite, ty) = (self.outcome.ty, self.memory_type(self.outcome.ty)?);
        match (self.kind(composite), self.module.types.child_count(ty)) {
            (Kind::CooperativeMatrix(_), _) => self.direct(operands, Op::CmatSplat),
            (Kind::Vector(_), _) if ty.is_scalar() => self.construct_vector(operands.rest()),
            (Kind::Vector(_), _) => self.direct_alu(operands, Op::Splat),
            (Kind::Array(element), count) if self.is_large(ty) && !self.has_runtime_length(ty) => {
                let length = match self.open_length(ty) {
                    Some(open) => self.resize(open, Type::I32)?,
                    None => self.int32(count.unwrap_or(0)),
                };
                let object = self.object_of_type(operands.id()?, element, "the value")?;
                self.outcome.access |= object.access();
                let array = self.temporary(ty)?;
                self.fill(array, length, object.repr)?;
                self.define_repr(Repr::Memory(array))
            }
            (_, Some(count)) => {
                self.construct_aggregate(std::iter::repeat_n(operands.id()?, count as usize))
            }
            _ => invalid!("the result type must be a composite of a fixed size"),
        }
    }

    #[inline(always)]
    fn path(&self, mut ty: TypeId, indices: &'w [u32]) -> Result<Path<'w>> {
        ensure!(!indices.is_empty(), "it needs an index");
        check_index_count(indices.len())?;
        let mut component = None;
        for &index in indices {
            let (parent, kind) = (self.memory_type(ty)?, self.kind(ty));
            ty = self.child_type(ty, index)?;
            let count = match kind {
                Kind::CooperativeMatrix(_) => u32::MAX,
                Kind::Vector(_) => parent.count(),
                _ => self.constituent_count(parent, u32::MAX as usize).unwrap_or(0),
            };
            ensure!(index < count, "the index {index} is past the composite's end");
            component =
                matches!(kind, Kind::Vector(_) | Kind::CooperativeMatrix(_)).then_some(index);
        }
        Ok(Path {
            ty,
            steps: &indices[..indices.len() - usize::from(component.is_some())],
            component,
        })
    }

    /// The leaves that some steps into a small aggregate lead to, and their type.
    #[inline(always)]
    fn leaf_range(&self, mut ty: Type, steps: &[u32]) -> (Range<usize>, Type) {
        let types = &self.module.types;
        let count = |ty: Type| types.split_count(ty).unwrap_or(0) as usize;
        let mut start = 0;
        for index in steps.iter().map(|&index| index as usize) {
            if let Some(element) = types.element(ty) {
                (start, ty) = (start + count(element) * index, element);
            } else if let Some([earlier @ .., member]) = types.members(ty).get(..=index) {
                start += earlier.iter().map(|member| count(member.ty)).sum::<usize>();
                ty = member.ty;
            }
        }
        (start..start + count(ty), ty)
    }

    fn pointer_at(&mut self, pointer: Value, indices: &[u32]) -> Result<Value> {
        indices.iter().try_fold(pointer, |pointer, &index| {
            Ok(self.child_pointer(pointer, self.pointee(pointer)?, index)?.pointer)
        })
    }

    fn store_at(&mut self, pointer: Value, indices: &[u32], repr: Repr) -> Result {
        let part = self.pointer_at(pointer, indices)?;
        self.store_object(part, repr, MemoryAccess::default())
    }

    fn constant_child(&mut self, constant: Value, index: u32) -> Result<Value> {
        self.module
            .constant_child(constant, index)
            .ok_or_else(|| error!(Invalid, "a constant lacks a constituent"))
    }

    #[inline(always)]
    fn composite_extract(&mut self, operands: &mut Operands<'w>) -> Result {
        let (composite, indices) = (self.object(operands.id()?)?, operands.rest());
        if let (Repr::One(vector), Kind::Vector(component), &[index]) =
            (composite.repr, self.kind(composite.ty), indices)
        {
            self.check_type(self.outcome.ty, component, "the result")?;
            let value = self.extract(vector, index)?;
            return self.define_value(value);
        }
        self.extract_part(composite, indices)
    }

    #[cold]
    fn extract_part(&mut self, composite: Object, indices: &'w [u32]) -> Result {
        self.charge(0)?;
        let path = self.path(composite.ty, indices)?;
        self.check_type(self.outcome.ty, path.ty, "the result")?;
        self.outcome.access |= composite.access();
        let part = match composite.repr {
            Repr::One(_) => composite.repr,
            Repr::Split(start) => {
                let (range, ty) = self.leaf_range(self.memory_type(composite.ty)?, path.steps);
                let start = start + range.start as u32;
                if self.module.types.is_aggregate(ty) {
                    Repr::Split(start)
                } else {
                    Repr::One(self.leaves[start as usize])
                }
            }
            Repr::Constant(constant) => {
                let part = path
                    .steps
                    .iter()
                    .try_fold(constant, |constant, &index| self.constant_child(constant, index))?;
                self.constant_repr(part)
            }
            Repr::Memory(pointer) => {
                let part = self.pointer_at(pointer, path.steps)?;
                if self.is_large(self.pointee(part)?) {
                    Repr::Memory(part)
                } else {
                    self.load_object(part, MemoryAccess::default())?
                }
            }
        };
        let repr = match (part, path.component) {
            (Repr::One(vector), Some(index)) if self.type_of(vector).is_numeric() => {
                Repr::One(self.extract(vector, index)?)
            }
            (Repr::One(matrix), Some(index)) => {
                let index = self.int32(index);
                return self.define_op(Op::CmatExtract, &[matrix, index], &[]);
            }
            (Repr::One(value), None) => Repr::One(self.coerce(value, self.result_type()?)?),
            (aggregate, _) => aggregate,
        };
        self.define_repr(repr)
    }

    fn composite_insert(&mut self, operands: &mut Operands<'w>) -> Result {
        let part = self.object(operands.id()?)?;
        let composite = self.object_of_type(operands.id()?, self.outcome.ty, "the composite")?;
        let (indices, ty) = (operands.rest(), self.memory_type(composite.ty)?);
        let path = self.path(composite.ty, indices)?;
        self.check_type(part.ty, path.ty, "the object")?;
        self.outcome.access |= composite.access() | part.access();
        let repr = match (composite.repr, part.repr) {
            (Repr::One(vector), Repr::One(component)) => {
                Repr::One(self.with_component(vector, indices[0], component)?)
            }
            (Repr::Constant(whole), Repr::One(part) | Repr::Constant(part)) if self.folding => {
                Repr::Constant(self.constant_with(whole, indices, part)?)
            }
            _ if self.is_large(ty) => {
                let temporary = self.spill(composite.repr, ty)?;
                self.store_at(temporary, indices, part.repr)?;
                Repr::Memory(temporary)
            }
            _ => {
                let (mut leaves, new) = (self.leaves_of(composite)?, self.leaves_of(part)?);
                let (range, _) = self.leaf_range(ty, path.steps);
                match path.component {
                    Some(index) => {
                        leaves[range.start] =
                            self.with_component(leaves[range.start], index, new[0])?
                    }
                    None => leaves[range].iter_mut().zip(new).for_each(|(leaf, new)| *leaf = new),
                }
                self.split(&leaves)?
            }
        };
        self.define_repr(repr)
    }

    fn with_component(&mut self, whole: Value, index: u32, component: Value) -> Result<Value> {
        let ty = self.type_of(whole);
        if ty.is_scalar() {
            return Ok(component);
        }
        if ty.is_vector() {
            return self.rearrange(Op::Insert, &[whole, component], &[Attr::Index(index)], ty);
        }
        let index = self.int32(index);
        self.produce(Op::CmatInsert, &[whole, component, index], &[], ty)
    }

    /// A constant with one part replaced.
    fn constant_with(&mut self, whole: Value, indices: &[u32], part: Value) -> Result<Value> {
        let Some((&index, rest)) = indices.split_first() else { return Ok(part) };
        let ty = self.type_of(whole);
        self.open_length(ty).map(|length| self.fix(length));
        let Some(count) = self.module.types.child_count(ty) else {
            return self.with_component(whole, index, part);
        };
        self.charge(count as usize)?;
        let mut children = (0..count)
            .map(|index| self.constant_child(whole, index))
            .collect::<Result<Values>>()?;
        let child = self.constant_with(children[index as usize], rest, part)?;
        children[index as usize] = self.constant_as_child(child, ty, index)?;
        Ok(self.module.constant(ty, Constant::Aggregate(&children)))
    }

    fn dynamic_component(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let values = self.remaining_values(operands)?;
        let is_single =
            |value| self.type_of(value).is_scalar() && self.can_be_vector(self.type_of(value));
        match (op, &values[..]) {
            (Op::ExtractDynamic, &[only, _]) if is_single(only) => self.define(only),
            (Op::InsertDynamic, &[old, new, _]) if is_single(old) => self.define(new),
            _ => self.define_alu(op, &values),
        }
    }

    #[inline(always)]
    fn shuffle(&mut self, operands: &mut Operands<'w>) -> Result {
        let ([first, second], components, ty) =
            (self.values(operands)?, operands.rest(), self.result_type()?);
        let (first_type, second_type) = (self.type_of(first), self.type_of(second));
        let component = ty.with_count(1);
        ensure!(
            self.is_vector_of(ty, component)
                && self.is_vector_of(first_type, component)
                && self.is_vector_of(second_type, component),
            "both operands and the result must be vectors of one component type"
        );
        ensure!(
            components.len() == ty.count() as usize,
            "it must list each component of the result"
        );
        let vector =
            if first_type.is_vector() && components.iter().all(|&it| it < first_type.count()) {
                self.swizzle(first, components.iter().copied())?
            } else {
                self.pick_from_both(first, second, components, ty)?
            };
        self.define_value(vector)
    }

    #[inline(always)]
    fn is_vector_of(&self, ty: Type, component: Type) -> bool {
        self.can_be_vector(ty) && ty.with_count(1) == component
    }

    fn pick_from_both(
        &mut self,
        first: Value,
        second: Value,
        components: &[u32],
        ty: Type,
    ) -> Result<Value> {
        let (first_type, second_type) = (self.type_of(first), self.type_of(second));
        let (split, end) = (first_type.count(), first_type.count() + second_type.count());
        let defined =
            || components.iter().copied().filter(|&component| component != UNDEFINED_COMPONENT);
        ensure!(
            defined().all(|component| component < end),
            "a component is past the end of both vectors"
        );
        let source = |component: u32| match component {
            UNDEFINED_COMPONENT => (first, 0),
            _ if component < split => (first, component),
            _ => (second, component - split),
        };
        let only = defined().next().map_or(first, |component| source(component).0);
        if self.type_of(only).is_vector() && defined().all(|component| source(component).0 == only)
        {
            return self.swizzle(only, components.iter().map(|&component| source(component).1));
        }
        let mut scalars = Values::new();
        for (vector, index) in components.iter().map(|&component| source(component)) {
            scalars.push(self.extract(vector, index)?);
        }
        self.gather(&scalars, ty)
    }

    fn copy_object(&mut self, operands: &mut Operands<'w>) -> Result {
        let object = self.object_of_type(operands.id()?, self.outcome.ty, "the operand")?;
        self.outcome.access |= object.access();
        self.define_repr(object.repr)
    }

    fn freeze(&mut self, operands: &mut Operands<'w>) -> Result {
        let object = self.object_of_type(operands.id()?, self.outcome.ty, "the value")?;
        let ty = self.memory_type(object.ty)?;
        if self.is_large(ty) {
            return Err(error!(
                Unsupported,
                "Unhandled OpFreezeKHR: the aggregate is too large to split"
            ));
        }
        let mut leaves = self.leaves_of(object)?;
        for leaf in &mut leaves {
            *leaf = self.produce(Op::Freeze, &[*leaf], &[], self.type_of(*leaf))?;
        }
        self.outcome.access |= object.access();
        let repr = self.assemble(ty, &leaves)?;
        self.define_repr(repr)
    }

    fn copy_logical(&mut self, operands: &mut Operands<'w>) -> Result {
        let object = self.object(operands.id()?)?;
        let from = self.memory_type(object.ty)?;
        ensure!(
            self.are_twins(object.ty, self.outcome.ty),
            "the operand and the result must be aggregates of one shape"
        );
        self.outcome.access |= object.access();
        let repr = match object.repr {
            Repr::Constant(_) if !self.is_large(from) => {
                self.leaves_of(object).and_then(|leaves| self.split(&leaves))?
            }
            repr => repr,
        };
        self.define_repr(repr)
    }

    fn select(&mut self, operands: &mut Operands<'w>) -> Result {
        let (condition, ty) = (self.value(operands.id()?)?, self.memory_type(self.outcome.ty)?);
        let a = self.object_of_type(operands.id()?, self.outcome.ty, "Object 1")?;
        let b = self.object_of_type(operands.id()?, self.outcome.ty, "Object 2")?;
        self.outcome.access |= a.access() | b.access();
        let repr = match (a.repr, b.repr, self.module.as_scalar(condition)) {
            (_, _, Some(holds)) if self.type_of(condition) == Type::BOOL && !ty.is_numeric() => {
                if holds != 0 {
                    a.repr
                } else {
                    b.repr
                }
            }
            (Repr::One(a) | Repr::Constant(a), Repr::One(b) | Repr::Constant(b), _)
                if self.folding
                    && self.type_of(condition) == Type::BOOL
                    && self.module.as_open(condition).is_some() =>
            {
                let chosen = self.select_constant(condition, [a, b])?;
                self.constant_repr(chosen)
            }
            (Repr::One(a), Repr::One(b), _) => {
                Repr::One(self.choose(condition, a, b, ty.signless())?)
            }
            _ if self.is_large(ty) => {
                let temporary = self.temporary(ty)?;
                self.write_if(condition, |builder, holds| {
                    builder
                        .store_at(temporary, &[], if holds { a.repr } else { b.repr })
                        .map(|()| true)
                })?;
                Repr::Memory(temporary)
            }
            _ => {
                ensure!(self.type_of(condition) == Type::BOOL, "the condition must be one bool");
                let (mut leaves, others) = (self.leaves_of(a)?, self.leaves_of(b)?);
                for (leaf, other) in leaves.iter_mut().zip(others) {
                    *leaf = self.choose(condition, *leaf, other, self.type_of(*leaf))?;
                }
                self.split(&leaves)?
            }
        };
        self.define_repr(repr)
    }

    /// Two values whose IR types differ meet as `common`.
    fn choose(&mut self, condition: Value, a: Value, b: Value, common: Type) -> Result<Value> {
        let ty = if self.type_of(a) == self.type_of(b) { self.type_of(a) } else { common };
        let operands = [condition, self.coerce(a, ty)?, self.coerce(b, ty)?];
        self.alu(Op::Select, &operands, ty)
    }
}
