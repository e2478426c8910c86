//! Objects: what an id with a type stands for, and how a use reaches it from another region.

use spv2ir_ir::{Def, Name, Owner};

use super::open_regions::Home;
use crate::builder::flow::MODULE_LEVEL;
use crate::builder::prelude::*;

/// How the IR holds an object.
#[derive(Clone, Copy)]
pub enum Repr {
    /// A scalar, vector, pointer or handle.
    One(Value),
    /// A small aggregate, whose leaves start here in [`Builder::leaves`].
    Split(u32),
    /// A large aggregate, by a pointer to memory that does not change while the object is in use.
    Memory(Value),
    /// An aggregate constant.
    Constant(Value),
}

#[derive(Clone, Copy)]
pub struct Object {
    pub ty: TypeId,
    pub repr: Repr,
    /// The block that defines it.
    block: u32,
    /// The low byte of [`Self::access`], which has no other.
    access: u8,
}

/// An object that is one value and has no qualifiers, as most are.
#[derive(Clone, Copy)]
pub struct Plain {
    pub value: Value,
    pub ty: TypeId,
    block: u32,
    pub home: Home,
}

impl From<Plain> for Object {
    #[inline(always)]
    fn from(Plain { value, ty, block, .. }: Plain) -> Self {
        Self { ty, repr: Repr::One(value), block, access: 0 }
    }
}

/// The longest chain of derefs that is rebuilt at a use.
const REBUILD_DEPTH: u32 = 32;

impl Builder<'_> {
    /// The object that an id stands for, usable at the current place.
    #[inline(always)]
    pub fn object(&mut self, id: Id) -> Result<Object> {
        self.at_hand(id).map_or_else(|| self.other_object(id), |plain| Ok(plain.into()))
    }

    /// A plain object that can be seen at once to be usable at the current place.
    #[inline(always)]
    pub fn at_hand(&self, id: Id) -> Option<Plain> {
        match self.ids.dense(id)?.meaning {
            Meaning::Plain(plain) if self.body.open.surely_contains(plain.home) => Some(plain),
            _ => None,
        }
    }

    #[inline(never)]
    fn other_object(&mut self, id: Id) -> Result<Object> {
        let Some(object) = self.ids.get(id).meaning.object() else {
            return Err(self.not_a(id, "a value"));
        };
        let is_local = object.block == self.body.block || object.is_module_level();
        if is_local { Ok(object) } else { self.reach(id, object) }
    }

    /// The value of an id that is not an aggregate.
    #[inline(always)]
    pub fn value(&mut self, id: Id) -> Result<Value> {
        self.at_hand(id).map_or_else(|| self.distant_value(id), |plain| Ok(plain.value))
    }

    #[inline(never)]
    fn distant_value(&mut self, id: Id) -> Result<Value> {
        self.typed_value(id).map(|(value, _)| value)
    }

    #[inline(always)]
    pub fn typed_value(&mut self, id: Id) -> Result<(Value, Object)> {
        let object = self.object(id)?;
        match object.repr {
            Repr::One(value) => Ok((value, object)),
            _ => Err(self.not_a(id, "a scalar, vector, pointer or handle")),
        }
    }

    /// The values of the next `N` operands.
    #[inline(always)]
    pub fn values<const N: usize>(&mut self, operands: &mut Operands<'_>) -> Result<[Value; N]> {
        let mut values = [self.value(operands.id()?)?; N];
        for value in &mut values[1..] {
            *value = self.value(operands.id()?)?;
        }
        Ok(values)
    }

    /// The values of all the remaining operands.
    #[inline]
    pub fn remaining_values(&mut self, operands: &mut Operands<'_>) -> Result<Values> {
        let mut values = Values::new();
        for &id in operands.rest() {
            values.push(self.value(id)?);
        }
        Ok(values)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(value)
    }

    /// An integer constant, zero-extended.
    pub fn constant_int(&mut self, id: Id) -> Result<u64> {
        let value = self.value(id)?;
        let bits = self.module.as_scalar(value).filter(|_| self.type_of(value).is_int());
        bits.ok_or_else(|| self.not_a(id, "an integer constant"))
    }

    pub fn constant_u32(&mut self, id: Id) -> Result<u32> {
        let value = self.constant_int(id)?;
        value.try_into().map_err(|_| {
            error!(Limit, "the constant %{id} is {value}, which does not fit in 32 bits")
        })
    }

    /// Defines the current instruction's result as one value, which must be of the result type.
    #[inline]
    pub fn define(&mut self, value: Value) -> Result {
        let (found, expected) = (self.type_of(value), self.result_type()?);
        if found != expected && !(found.is_pointer() && expected.is_pointer()) {
            let types = (self.module.display_type(found), self.module.display_type(expected));
            invalid!("the result type must be {}, but is {}", types.0, types.1);
        }
        self.define_repr(Repr::One(value))
    }

    #[inline]
    pub fn define_repr(&mut self, repr: Repr) -> Result {
        let crate::builder::Outcome { id, ty, access, is_non_uniform, .. } = self.outcome;
        let object = Object { ty, repr, block: self.body.block, access: access.bits() as u8 };
        if is_non_uniform {
            self.mark_non_uniform(object)?;
        }
        let meaning = match repr {
            Repr::One(value) if object.access == 0 => self.plain(ty, value),
            _ => Meaning::Object(object),
        };
        let name = self.bind(id, meaning)?;
        if !name.is_empty()
            && let Repr::One(value) | Repr::Memory(value) = repr
        {
            self.name_value(value, name);
        }
        Ok(())
    }

    /// What an id means that is defined here as a plain object.
    #[inline(always)]
    pub fn plain(&self, ty: TypeId, value: Value) -> Meaning {
        Meaning::Plain(Plain { value, ty, block: self.body.block, home: self.body.open.current })
    }

    #[inline(never)]
    fn name_value(&mut self, value: Value, name: Name) {
        if self.module.value_name(value).is_empty() && self.module.home(value).is_some() {
            self.module.set_value_name(value, name);
        }
    }

    /// Brings an object from the block that defines it.
    #[inline(never)]
    fn reach(&mut self, id: Id, object: Object) -> Result<Object> {
        ensure!(self.graph.is_in_function(object.block), "%{id} is defined in another function");
        if !self.graph.is_reachable(self.body.block) {
            return Ok(object);
        }
        ensure!(
            self.graph.dominates(object.block, self.body.block),
            "the definition of %{id} does not dominate this use"
        );
        let repr = match object.repr {
            Repr::One(value) => Repr::One(self.visible(value, 0)?),
            Repr::Memory(pointer) => Repr::Memory(self.visible(pointer, 0)?),
            Repr::Constant(_) => object.repr,
            Repr::Split(_) => {
                let mut leaves = self.leaves_of(object)?;
                if leaves.iter().all(|&leaf| self.is_visible(leaf)) {
                    return Ok(object);
                }
                for leaf in &mut leaves {
                    *leaf = self.visible(*leaf, 0)?;
                }
                self.split(&leaves)?
            }
        };
        Ok(Object { repr, ..object })
    }

    #[inline]
    fn is_visible(&self, value: Value) -> bool {
        let Some(home) = self.module.home(value) else { return true };
        self.body.open.contains(home) || self.is_header_seen_from_continuing(value)
    }

    fn is_header_seen_from_continuing(&self, value: Value) -> bool {
        let Def::Param(region) = self.module.def(value) else { return false };
        let Owner::Construct(construct) = self.module.region(region).owner() else { return false };
        let construct = self.module.inst(construct);
        construct.op() == Op::Loop
            && construct.regions().last().is_some_and(|&last| self.body.open.contains(last))
    }

    /// A value that dominates the current place, under a name that is visible there.
    fn visible(&mut self, value: Value, depth: u32) -> Result<Value> {
        if self.is_visible(value) {
            return Ok(value);
        }
        if let Some(&known) = self.body.escaped.get(&value).filter(|&&known| self.is_visible(known))
        {
            return Ok(known);
        }
        let ty = [self.type_of(value)];
        let inst = match self
            .module
            .producer(value)
            .filter(|&inst| depth < REBUILD_DEPTH && self.is_rebuilt(inst))
        {
            Some(inst) => {
                let (op, flags, attrs) = (inst.op(), inst.flags(), Attrs::from_slice(inst.attrs()));
                let mut operands = Values::from_slice(inst.operands());
                for operand in &mut operands {
                    *operand = self.visible(*operand, depth + 1)?;
                }
                self.append(NewInst::new(op, &operands, &ty).attrs(&attrs).flags(flags))
            }
            None => self.append(NewInst::new(Op::Escape, &[value], &ty)),
        };
        let renamed = self.module.inst(inst).result();
        self.module.set_value_name(renamed, self.module.value_name(value));
        self.body.escaped.insert(value, renamed);
        if self.non_uniform.contains(&value) {
            self.non_uniform.insert(renamed);
        }
        Ok(renamed)
    }

    /// Whether a backend wants to see this instruction next to its use.
    fn is_rebuilt(&self, inst: spv2ir_ir::InstRef<'_>) -> bool {
        let base_space = || self.type_of(inst.operands()[0]).space();
        match inst.op() {
            Op::Member
            | Op::Index
            | Op::TexelPointer
            | Op::BufferPointer
            | Op::SampledImage
            | Op::ImageOf => true,
            Op::Cast => !matches!(base_space(), Some(Space::Global | Space::Generic)),
            Op::Load => {
                base_space() == Some(Space::Resource) && !self.type_of(inst.result()).is_numeric()
            }
            _ => false,
        }
    }
}

impl Object {
    /// The qualifiers that accesses through this pointer or image inherit, or through any that
    /// this aggregate holds.
    #[inline]
    pub fn access(&self) -> Access {
        Access::from_bits_retain(self.access.into())
    }

    /// Whether it is a constant or a module's variable.
    pub fn is_module_level(&self) -> bool {
        self.block == MODULE_LEVEL
    }
}
