//! SSA values.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::brand::Brand;
use crate::constant::StoredConstant;
use crate::{Constant, Inst, Module, Name, Region, Type, Variable};

/// An SSA value of a [`Module`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

impl Value {
    /// A number below [`Module::value_count`], for dense side tables.
    #[inline]
    pub const fn index(self) -> usize {
        <Brand>::strip(self.0)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Value").field(&self.index()).finish()
    }
}

/// A list of values that does not borrow the module, and allocates only when it is long.
pub type Values = smallvec::SmallVec<[Value; 8]>;

impl From<Value> for Values {
    #[inline]
    fn from(value: Value) -> Self {
        Self::from_buf_and_len([value; 8], 1)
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

/// Every value that a module has made.
#[derive(Clone, Debug)]
pub(crate) struct ValueTable {
    data: Vec<ValueData>,
    brand: Brand,
}

impl ValueTable {
    pub fn with_capacity(capacity: usize, brand: Brand) -> Self {
        Self { data: Vec::with_capacity(capacity), brand }
    }

    /// The value that [`Self::add`] will give.
    #[inline(always)]
    pub fn next(&self) -> Value {
        Value(self.brand.stamp(self.data.len()))
    }

    #[inline(always)]
    pub fn add(&mut self, ty: Type, def: StoredDef) -> Value {
        let value = self.next();
        self.data.push(ValueData { ty, def, name: Name::default() });
        value
    }

    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        self.brand.is_on(value.0) && value.index() < self.data.len()
    }

    pub fn strip_names(&mut self) {
        self.data.iter_mut().for_each(|value| value.name = Name::EMPTY);
    }

    pub fn reserve(&mut self, additional: usize) {
        self.data.reserve_exact(additional);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.data.as_slice())
    }
}

impl Index<Value> for ValueTable {
    type Output = ValueData;

    #[inline(always)]
    fn index(&self, value: Value) -> &ValueData {
        &self.data[self.brand.index(value.0)]
    }
}

impl IndexMut<Value> for ValueTable {
    #[inline(always)]
    fn index_mut(&mut self, value: Value) -> &mut ValueData {
        &mut self.data[self.brand.index(value.0)]
    }
}

impl Module {
    /// The number of values ever made.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.data.len()
    }

    /// The value that has this [`Value::index`].
    pub fn value_at(&self, index: usize) -> Option<Value> {
        (index < self.value_count()).then(|| Value(self.values.brand.stamp(index)))
    }

    /// The type of each value ever made.
    #[inline]
    pub fn value_types(&self) -> impl Iterator<Item = Type> {
        self.values.data.iter().map(|value| value.ty)
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The type of each value.
    #[inline]
    pub fn types_of(&self, values: &[Value]) -> smallvec::SmallVec<[Type; 8]> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    /// What defines a value.
    #[inline(always)]
    pub fn def(&self, value: Value) -> Def<'_> {
        match self.values[value].def {
            StoredDef::Result(inst) => Def::Result(inst),
            StoredDef::Param(region) => Def::Param(region),
            StoredDef::Variable(variable) => Def::Variable(variable),
            StoredDef::Constant(stored) => Def::Constant(self.view_constant(stored)),
        }
    }

    /// The instruction that has this value as a result.
    #[inline]
    pub fn producer(&self, value: Value) -> Option<crate::InstRef<'_>> {
        match self.values[value].def {
            StoredDef::Result(inst) => Some(self.inst(inst)),
            _ => None,
        }
    }

    /// The region in which a value is visible; none for one that is visible everywhere.
    #[inline]
    pub fn home(&self, value: Value) -> Option<Region> {
        match self.values[value].def {
            StoredDef::Result(inst) => Some(self.insts[inst].region),
            StoredDef::Param(region) => Some(region),
            StoredDef::Variable(_) | StoredDef::Constant(_) => None,
        }
    }

    /// The source name of a result or a parameter.
    #[inline]
    pub fn value_name(&self, value: Value) -> Name {
        self.values[value].name
    }

    /// Names a result or a parameter.
    #[inline]
    pub fn set_value_name(&mut self, value: Value, name: Name) {
        self.values[value].name = name;
    }
}
