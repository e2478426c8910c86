//! Objects: what an id with a type stands for, and how a use reaches it from another region.

use spv2ir_ir::{Constant, Def, Name, Owner, Variable};

use super::body::MODULE_LEVEL;
use super::open_regions::Home;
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
pub struct Single {
    pub value: Value,
    pub ty: TypeId,
    block: u32,
    pub home: Home,
}

impl From<Single> for Object {
    #[inline(always)]
    fn from(Single { value, ty, block, .. }: Single) -> Self {
        Self { ty, repr: Repr::One(value), block, access: 0 }
    }
}

/// The longest chain of derefs that is rebuilt at a use.
const REBUILD_DEPTH: u32 = 32;

impl Builder<'_> {
    /// The object that an id stands for, usable at the current place.
    #[inline(always)]
    pub fn object(&mut self, id: Id) -> Result<Object> {
        if let Some(single) = self.at_hand(id) {
            return Ok(single.into());
        }
        // Rebuilt from its fields, so that the object above can stay in registers.
        let Object { ty, repr, block, access } = self.other_object(id)?;
        Ok(Object { ty, repr, block, access })
    }

    /// An object that can be seen at once to be usable at the current place.
    #[inline(always)]
    fn at_hand(&self, id: Id) -> Option<Single> {
        match self.ids.dense(id)?.meaning {
            Meaning::Single(single) if self.body.open.surely_contains(single.home) => Some(single),
            _ => None,
        }
    }

    #[cold]
    fn other_object(&mut self, id: Id) -> Result<Object> {
        let Some(object) = self.ids.get(id).meaning.object() else {
            return Err(self.not_a(id, "a value"));
        };
        self.usable(id, object)
    }

    /// An object of any block, usable at the current place.
    #[inline(always)]
    pub fn usable(&mut self, id: Id, object: Object) -> Result<Object> {
        let is_local = object.block == self.body.block || object.is_module_level();
        if is_local { Ok(object) } else { self.reach(id, object) }
    }

    /// The value of an id that is not an aggregate.
    #[inline(always)]
    pub fn value(&mut self, id: Id) -> Result<Value> {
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
    #[inline(always)]
    pub fn constant_int(&mut self, id: Id) -> Result<u64> {
        let value = self.value(id)?;
        let bits = self.needed_scalar(value).filter(|_| self.type_of(value).is_int());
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
        self.define_value(value)
    }

    /// Defines the result as one value, which the caller has made of the result type.
    #[inline(always)]
    pub fn define_value(&mut self, value: Value) -> Result {
        let Outcome { id, ty, access, is_non_uniform, .. } = self.outcome;
        let is_qualified = is_non_uniform || !access.is_empty();
        let Some(entry) = self.ids.vacant(id).filter(|_| !is_qualified) else {
            return self.define_object(Repr::One(value));
        };
        let (block, home, name) = (self.body.block, self.body.open.current, entry.name);
        entry.meaning = Meaning::Single(Single { value, ty, block, home });
        self.name_value(value, name);
        Ok(())
    }

    /// As [`Self::define_value`], for a result of any type.
    #[inline]
    pub fn define_repr(&mut self, repr: Repr) -> Result {
        match repr {
            Repr::One(value) => self.define_value(value),
            _ => self.define_object(repr),
        }
    }

    /// The current instruction's result, as an object of the current block.
    pub fn object_here(&self, repr: Repr) -> Object {
        let Outcome { ty, access, .. } = self.outcome;
        Object { ty, repr, block: self.body.block, access: access.bits() as u8 }
    }

    #[cold]
    fn define_object(&mut self, repr: Repr) -> Result {
        let (Outcome { id, is_non_uniform, .. }, object) = (self.outcome, self.object_here(repr));
        if is_non_uniform {
            self.mark_non_uniform(object)?;
        }
        if let (Repr::One(value), 1..) = (repr, object.access) {
            self.mark_qualified(value, object.access());
        }
        let name = self.bind(id, Meaning::Object(object))?;
        if let Repr::One(value) | Repr::Memory(value) = repr {
            self.name_value(value, name);
        }
        Ok(())
    }

    /// A value keeps its first name. Constants and variables' addresses have none.
    #[inline(always)]
    fn name_value(&mut self, value: Value, name: Name) {
        if !name.is_empty()
            && self.module.value_name(value).is_empty()
            && matches!(self.module.def(value), Def::Result(_) | Def::Param(_))
        {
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
        let renamed = match self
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
                self.write(op, &operands, &attrs, flags, &ty)?
            }
            None => self.write(Op::Escape, &[value], &[], Flags::empty(), &ty)?,
        };
        self.module.set_value_name(renamed, self.module.value_name(value));
        self.body.escaped.insert(value, renamed);
        if self.non_uniform.contains(&value) {
            self.non_uniform.insert(renamed);
        }
        if let Some(&access) = self.qualified.as_ref().and_then(|all| all.get(&value)) {
            self.mark_qualified(renamed, access);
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

    /// A constant, or the address of a variable, that has the given type.
    pub fn constant_operand(&mut self, id: Id, expected: TypeId, what: &str) -> Result<Value> {
        let object = self.object(id)?;
        self.check_type(object.ty, expected, what)?;
        match object.repr {
            Repr::One(constant) | Repr::Constant(constant) if object.is_module_level() => {
                Ok(constant)
            }
            _ => Err(self.not_a(id, "a constant")),
        }
    }

    #[inline]
    pub fn module_variable_of(&self, id: Id) -> Result<Variable> {
        if let Some(Object { repr: Repr::One(pointer), .. }) = self.ids.get(id).meaning.object()
            && let Def::Variable(variable) = self.module.def(pointer)
        {
            return Ok(variable);
        }
        Err(self.not_a(id, "a variable of the module"))
    }

    /// The content of a null or undefined value, which suits any storage class.
    pub fn placeholder(&self, object: Object) -> Option<Constant<'static>> {
        let Repr::One(value) = object.repr else { return None };
        match self.module.as_constant(value)? {
            Constant::Zero => Some(Constant::Zero),
            Constant::Undef => Some(Constant::Undef),
            _ => None,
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
