//! Constants. They are interned and belong to no function, so equal constants are one [`Value`].

use std::hash::{BuildHasher, Hasher};

use crate::list::List;
use crate::value::StoredDef;
use crate::{Module, Name, Op, Open, Type, Value};

/// The content of a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant<'m> {
    /// Any value of the type.
    Undef,
    /// The bits of each component of a scalar or vector, zero-extended.
    Bits(&'m [u64]),
    /// A null pointer or handle, or an aggregate that is zero throughout.
    Zero,
    /// The children of an aggregate, which can only be an initializer.
    Aggregate(&'m [Value]),
    /// An array, matrix or cooperative matrix whose children are all this one.
    Repeat(Value),
    /// A pointer this many bytes into the variable that the value points to. With an integer type,
    /// it is what `ptr_to_int` gives for that pointer.
    Address(Value, i32),
    /// What `int_to_ptr` gives for this address, which is not zero.
    Absolute(u64),
    /// A sampler that a kernel spells out.
    Sampler(LiteralSampler),
    /// A scalar or vector that depends on a specialization constant that is still open.
    Open(Open<'m>),
}

impl Constant<'_> {
    /// The values that it is made of, or points into. An open constant has none.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Aggregate(children) => children,
            Self::Repeat(inner) | Self::Address(inner, _) => std::slice::from_ref(inner),
            _ => &[],
        }
    }
}

registry_enum! {
    /// What a [`LiteralSampler`] does outside the image.
    SamplerAddressing {
        None = 0 => "none",
        ClampToEdge = 1 => "clamp_to_edge",
        Clamp = 2 => "clamp",
        Repeat = 3 => "repeat",
        RepeatMirrored = 4 => "repeat_mirrored",
    }
}

/// A sampler that a kernel spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LiteralSampler {
    /// What it does outside the image.
    pub addressing: SamplerAddressing,
    /// Whether coordinates run from 0 to 1.
    pub normalized: bool,
    /// Whether it filters linearly.
    pub linear: bool,
}

impl LiteralSampler {
    /// A sampler with these modes.
    pub const fn new(addressing: SamplerAddressing, normalized: bool, linear: bool) -> Self {
        Self { addressing, normalized, linear }
    }
}

/// The record of a specialization constant. Unless it is open, the code holds its chosen value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// The id by which the application sets it.
    pub id: u32,
    /// Its source name.
    pub name: Name,
    /// Its scalar type, with its sign.
    pub ty: Type,
    /// The bits of its default.
    pub default: u64,
    /// The bits of the value in effect, which is the default while it is open.
    pub value: u64,
    /// What stands for it in the module, while it is open.
    pub open: Option<Value>,
}

impl SpecConstant {
    /// The record of one that is not open.
    pub fn new(id: u32, name: Name, ty: Type, default: u64, value: u64) -> Self {
        Self { id, name, ty, default, value, open: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StoredConstant {
    Undef,
    Bits(List<u64>),
    Zero,
    Aggregate(List<Value>),
    Repeat(Value),
    Address(Value, i32),
    Absolute(u64),
    Sampler(LiteralSampler),
    Spec(u32, Value),
    Computed(Op, List<Value>, Value),
}

impl Module {
    /// The constant of this type and content. [`Constant::Bits`] must already be zero-extended,
    /// and a scalar or vector is never [`Constant::Zero`]: see [`Self::splat`] and [`Self::zero`].
    #[inline]
    pub fn constant(&mut self, ty: Type, content: Constant<'_>) -> Value {
        match content {
            Constant::Bits(&[bits]) => self.scalar_constant(ty, bits),
            _ => self.wider_constant(ty, content),
        }
    }

    /// As [`Self::constant`], for one component.
    fn scalar_constant(&mut self, ty: Type, bits: u64) -> Value {
        let hash = self.hasher.hash_one((ty, bits)) as u32;
        let is_same = |it| self.type_of(it) == ty && self.as_scalar(it) == Some(bits);
        let known = self.constants.find(hash, is_same);
        known.unwrap_or_else(|| self.add_constant(ty, Constant::Bits(&[bits]), hash))
    }

    fn wider_constant(&mut self, ty: Type, content: Constant<'_>) -> Value {
        let hash = match content {
            Constant::Bits(bits) => {
                let mut hasher = self.hasher.build_hasher();
                hasher.write_u32(ty.bits());
                bits.iter().for_each(|&bits| hasher.write_u64(bits));
                hasher.finish()
            }
            _ => self.hasher.hash_one((ty, content)),
        };
        let is_same = |it| self.type_of(it) == ty && self.as_constant(it) == Some(content);
        let known = self.constants.find(hash as u32, is_same);
        known.unwrap_or_else(|| self.add_constant(ty, content, hash as u32))
    }

    #[inline(always)]
    fn add_constant(&mut self, ty: Type, content: Constant<'_>, hash: u32) -> Value {
        let stored = match content {
            Constant::Undef => StoredConstant::Undef,
            Constant::Bits(bits) => StoredConstant::Bits(self.bits.add(bits)),
            Constant::Zero => StoredConstant::Zero,
            Constant::Aggregate(children) => {
                StoredConstant::Aggregate(self.value_lists.add(children))
            }
            Constant::Repeat(child) => StoredConstant::Repeat(child),
            Constant::Address(base, offset) => StoredConstant::Address(base, offset),
            Constant::Absolute(address) => StoredConstant::Absolute(address),
            Constant::Sampler(sampler) => StoredConstant::Sampler(sampler),
            Constant::Open(Open::Spec { id, default }) => StoredConstant::Spec(id, default),
            Constant::Open(Open::Computed { op, operands, default }) => {
                StoredConstant::Computed(op, self.value_lists.add(operands), default)
            }
        };
        let value = self.values.add(ty, StoredDef::Constant(stored));
        self.constants.insert(hash, value);
        value
    }

    /// Every constant that has been made, in no particular order.
    pub fn constants(&self) -> impl Iterator<Item = Value> {
        self.constants.iter()
    }

    /// The scalar or vector whose every component is the low bits of `bits`.
    #[inline]
    pub fn splat(&mut self, ty: Type, bits: u64) -> Value {
        let component = bits & ty.element().map_or(0, |scalar| scalar.mask());
        if ty.is_scalar() {
            return self.scalar_constant(ty.signless(), component);
        }
        self.repeated(ty, component)
    }

    fn repeated(&mut self, ty: Type, component: u64) -> Value {
        let components = [component; Type::MAX_COMPONENTS as usize];
        self.constant(ty.signless(), Constant::Bits(&components[..ty.count() as usize]))
    }

    /// The zero, or null, of a type.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_numeric() { self.splat(ty, 0) } else { self.constant(ty, Constant::Zero) }
    }

    /// The pointer with this address, cut to the width of an address.
    pub fn absolute(&mut self, ty: Type, address: u64) -> Value {
        match address & self.address_mask() {
            0 => self.zero(ty),
            address => self.constant(ty, Constant::Absolute(address)),
        }
    }

    pub(crate) fn address_mask(&self) -> u64 {
        self.environment().address_type().element().map_or(0, |scalar| scalar.mask())
    }

    /// The undefined value of a type.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.constant(ty.signless(), Constant::Undef)
    }

    /// The content of a value that is a constant.
    #[inline(always)]
    pub fn as_constant(&self, value: Value) -> Option<Constant<'_>> {
        match self.values[value].def {
            StoredDef::Constant(stored) => Some(self.view_constant(stored)),
            _ => None,
        }
    }

    /// Whether a value is a constant of any kind.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.values[value].def, StoredDef::Constant(_))
    }

    /// The components of a scalar or vector constant.
    #[inline]
    pub fn as_bits(&self, value: Value) -> Option<&[u64]> {
        match self.values[value].def {
            StoredDef::Constant(StoredConstant::Bits(list)) => Some(&self.bits[list]),
            _ => None,
        }
    }

    /// The bits of a scalar constant, zero-extended.
    #[inline]
    pub fn as_scalar(&self, value: Value) -> Option<u64> {
        match self.as_bits(value)? {
            &[bits] => Some(bits),
            _ => None,
        }
    }

    /// One member, element or column of an aggregate constant.
    pub fn constant_child(&mut self, aggregate: Value, index: u32) -> Option<Value> {
        let (ty, _) = self.types.child(self.type_of(aggregate), index)?;
        let ty = self.types.value_type(ty).unwrap_or(ty);
        match self.as_constant(aggregate)? {
            Constant::Aggregate(children) => children.get(index as usize).copied(),
            Constant::Repeat(child) => Some(child),
            Constant::Zero => Some(self.zero(ty)),
            Constant::Undef => Some(self.undef(ty)),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn view_constant(&self, stored: StoredConstant) -> Constant<'_> {
        match stored {
            StoredConstant::Undef => Constant::Undef,
            StoredConstant::Bits(list) => Constant::Bits(&self.bits[list]),
            StoredConstant::Zero => Constant::Zero,
            StoredConstant::Aggregate(list) => Constant::Aggregate(&self.value_lists[list]),
            StoredConstant::Repeat(child) => Constant::Repeat(child),
            StoredConstant::Address(base, offset) => Constant::Address(base, offset),
            StoredConstant::Absolute(address) => Constant::Absolute(address),
            StoredConstant::Sampler(sampler) => Constant::Sampler(sampler),
            StoredConstant::Spec(id, default) => Constant::Open(Open::Spec { id, default }),
            StoredConstant::Computed(op, list, default) => {
                Constant::Open(Open::Computed { op, operands: &self.value_lists[list], default })
            }
        }
    }
}
