//! SSA values.

use crate::constant::StoredConstant;
use crate::{Constant, Inst, Module, Name, Region, Type, Variable};

/// An SSA value of a [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    /// A number below [`Module::value_count`], for dense side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) const fn from_index(index: u32) -> Self {
        Self(index)
    }
}

/// A list of values that does not borrow the module, and allocates only when it is long.
pub type Values = smallvec::SmallVec<[Value; 8]>;

impl From<Value> for Values {
    #[inline]
    fn from(value: Value) -> Self {
        Self::from_slice(&[value])
    }
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Def<'m> {
    /// It is a result of an instruction.
    Result(Inst),
    /// It is a parameter of a region.
    Param(Region),
    /// It points to a variable, and is visible everywhere.
    Variable(Variable),
    /// It is a constant, and is visible everywhere.
    Constant(Constant<'m>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StoredDef {
    Result(Inst),
    Param(Region),
    Variable(Variable),
    Constant(StoredConstant),
}

#[derive(Clone, Debug)]
pub(crate) struct ValueData {
    pub ty: Type,
    pub def: StoredDef,
    pub name: Name,
}

#[inline]
pub(crate) fn next_value(values: &[ValueData]) -> Value {
    Value(values.len() as u32)
}

#[inline(always)]
pub(crate) fn add_value(values: &mut Vec<ValueData>, ty: Type, def: StoredDef) -> Value {
    let value = next_value(values);
    values.push(ValueData { ty, def, name: Name::default() });
    value
}

impl Module {
    /// The number of values ever made.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// What defines a value.
    #[inline]
    pub fn def(&self, value: Value) -> Def<'_> {
        match self.values[value.index()].def {
            StoredDef::Result(inst) => Def::Result(inst),
            StoredDef::Param(region) => Def::Param(region),
            StoredDef::Variable(variable) => Def::Variable(variable),
            StoredDef::Constant(stored) => Def::Constant(self.view_constant(stored)),
        }
    }

    /// The instruction that has this value as a result.
    #[inline]
    pub fn producer(&self, value: Value) -> Option<crate::InstRef<'_>> {
        match self.values[value.index()].def {
            StoredDef::Result(inst) => Some(self.inst(inst)),
            _ => None,
        }
    }

    /// The region in which a value is visible; none for one that is visible everywhere.
    pub fn home(&self, value: Value) -> Option<Region> {
        match self.values[value.index()].def {
            StoredDef::Result(inst) => Some(self.insts[inst].region),
            StoredDef::Param(region) => Some(region),
            StoredDef::Variable(_) | StoredDef::Constant(_) => None,
        }
    }

    /// The source name of a result or a parameter.
    pub fn value_name(&self, value: Value) -> Name {
        self.values[value.index()].name
    }

    /// Names a result or a parameter.
    #[inline]
    pub fn set_value_name(&mut self, value: Value, name: Name) {
        self.values[value.index()].name = name;
    }
}
