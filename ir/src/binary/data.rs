//! Types, variables and constants. Each may be a part of another, so they share one list, in which
//! parts come first. Nothing in it can therefore hold itself.

use super::write::MISSING;
use super::{Reader, Result, Writer, invalid, unknown};
use crate::value::ValueData;
use crate::{Constant, Def, Member, Open, Type, TypeKind, Value, VariableDef};

pub(super) const END: u64 = 0;
const NUMERIC: u64 = 1;
const STRUCT: u64 = 2;
const OTHER_TYPE: u64 = 3;
const VARIABLE: u64 = 4;
const BITS: u64 = 5;
const UNDEF: u64 = 6;
const ZERO: u64 = 7;
const AGGREGATE: u64 = 8;
const REPEAT: u64 = 9;
const ADDRESS: u64 = 10;
const ABSOLUTE: u64 = 11;
const SAMPLER: u64 = 12;
const SPEC: u64 = 13;
const COMPUTED: u64 = 14;

/// About what a type takes in the module's table.
const TYPE_BYTES: usize = 96;

impl Writer<'_> {
    /// Defines a type unless that has been done. The recursion follows the type's depth.
    pub(super) fn type_number(&mut self, ty: Type) -> u32 {
        if let Some(&number) = self.type_numbers.get(&ty) {
            return number;
        }
        let types = &self.module.types;
        let definition = self.apart(|to| {
            match types.kind(ty) {
                TypeKind::Numeric(ty) => to.number(NUMERIC).word(ty),
                TypeKind::Struct(it) => {
                    to.number(STRUCT).put(&it.name).put(&it.flags).list(types.members(ty))
                }
                kind => to.number(OTHER_TYPE).put(&kind),
            };
        });
        self.data.extend(definition);
        self.types.push(ty);
        *self.type_numbers.entry(ty).or_insert(self.types.len() as u32 - 1)
    }

    /// Defines a constant or a variable unless that has been done. The recursion follows its type.
    #[inline]
    pub(super) fn global_number(&mut self, value: Value) -> u32 {
        if self.positions[value.index()] == MISSING {
            match self.module.def(value) {
                Def::Constant(Constant::Open(_)) => {
                    let parts_first = self.open.value(self.module, value);
                    parts_first.into_iter().for_each(|open| self.define_global(open));
                }
                Def::Constant(_) | Def::Variable(_) => self.define_global(value),
                Def::Result(_) | Def::Param(_) => {}
            }
        }
        self.positions[value.index()]
    }

    fn define_global(&mut self, value: Value) {
        let module = self.module;
        let definition = self.apart(|to| match module.def(value) {
            Def::Variable(variable) => {
                let def = module.variable(variable);
                to.number(VARIABLE).put(&def.space()).put(&def.ty());
            }
            Def::Constant(content) => to.constant(module.type_of(value), content),
            Def::Result(_) | Def::Param(_) => {}
        });
        self.data.extend(definition);
        self.positions[value.index()] = self.global_count;
        self.global_count += 1;
    }

    fn constant(&mut self, ty: Type, content: Constant<'_>) {
        match content {
            Constant::Bits(bits) => {
                bits.iter().fold(self.number(BITS).put(&ty), |to, component| to.put(component))
            }
            Constant::Undef => self.number(UNDEF).put(&ty),
            Constant::Zero => self.number(ZERO).put(&ty),
            Constant::Aggregate(children) => self.number(AGGREGATE).put(&ty).list(children),
            Constant::Repeat(child) => self.number(REPEAT).put(&ty).put(&child),
            Constant::Address(base, offset) => {
                self.number(ADDRESS).put(&ty).put(&base).put(&offset.cast_unsigned())
            }
            Constant::Absolute(address) => self.number(ABSOLUTE).put(&ty).put(&address),
            Constant::Sampler(sampler) => self.number(SAMPLER).put(&ty).put(&sampler),
            Constant::Open(Open::Spec { id, default }) => {
                let bits = self.module.as_scalar(default).unwrap_or(0);
                self.number(SPEC).put(&ty).put(&id).put(&bits)
            }
            Constant::Open(Open::Computed { op, operands, default: _ }) => {
                self.number(COMPUTED).put(&ty).put(&op).list(operands)
            }
        };
    }
}

impl Reader<'_> {
    pub(super) fn data(&mut self) -> Result {
        loop {
            match self.number()? {
                END => return Ok(()),
                tag @ (NUMERIC | STRUCT | OTHER_TYPE) => {
                    self.take_room(TYPE_BYTES)?;
                    let ty = self.ty(tag)?;
                    self.types.push(ty);
                }
                tag => {
                    self.take_room(size_of::<ValueData>())?;
                    let value = if tag == VARIABLE { self.variable() } else { self.constant(tag) }?;
                    self.visible.push((value, self.module.type_of(value)));
                }
            }
        }
    }

    fn ty(&mut self, tag: u64) -> Result<Type> {
        match tag {
            NUMERIC => self.parsed_word(),
            STRUCT => {
                let (name, flags) = (self.get()?, self.get()?);
                let mut members: Vec<Member> = self.get()?;
                self.module.types.add_struct(name, flags, &mut members).map_err(invalid)
            }
            _ => {
                let kind = self.get()?;
                self.module.types.intern(kind).map_err(invalid)
            }
        }
    }

    fn variable(&mut self) -> Result<Value> {
        self.take_room(size_of::<VariableDef>())?;
        let (space, ty) = (self.get()?, self.get()?);
        let variable = self.module.add_variable(space, ty).map_err(invalid)?;
        self.variables.push(variable);
        Ok(self.module.variable(variable).pointer())
    }

    #[inline]
    fn constant(&mut self, tag: u64) -> Result<Value> {
        let ty: Type = self.get()?;
        if tag != BITS {
            return self.other_constant(tag, ty);
        }
        self.take_room(ty.count() as usize * size_of::<u64>())?;
        if !ty.is_vector() {
            let bits = self.get()?;
            return Ok(self.module.constant(ty, Constant::Bits(&[bits])));
        }
        let bits = &mut [0; Type::MAX_COMPONENTS as usize][..ty.count() as usize];
        for component in &mut *bits {
            *component = self.get()?;
        }
        Ok(self.module.constant(ty, Constant::Bits(bits)))
    }

    #[inline(never)]
    fn other_constant(&mut self, tag: u64, ty: Type) -> Result<Value> {
        let parts: Vec<Value>;
        let content = match tag {
            UNDEF => Constant::Undef,
            ZERO => Constant::Zero,
            AGGREGATE => {
                parts = self.get()?;
                Constant::Aggregate(&parts)
            }
            REPEAT => Constant::Repeat(self.get()?),
            ADDRESS => Constant::Address(self.get()?, self.get::<u32>()?.cast_signed()),
            ABSOLUTE => Constant::Absolute(self.get()?),
            SAMPLER => Constant::Sampler(self.get()?),
            SPEC => {
                let (id, bits) = (self.get()?, self.get()?);
                Constant::Open(Open::Spec { id, default: self.module.splat(ty, bits) })
            }
            COMPUTED => {
                let op = self.get()?;
                parts = self.get()?;
                // It makes a constant and a default for each component, and one for each operand's.
                self.take_room(ty.count() as usize * 6 * size_of::<ValueData>())?;
                let value = self.module.computed(op, &parts, ty);
                return value.ok_or_else(|| invalid("an open expression has the wrong operands"));
            }
            _ => return Err(unknown(&format!("Constant {tag}"))),
        };
        Ok(self.module.constant(ty, content))
    }
}
