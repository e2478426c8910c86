//! The id of each value.
//!
//! Values are signless, and SPIR-V's integers are not. A value keeps the sign that it was loaded
//! or computed with, and is bitcast only where an instruction insists on another.

use spirv::{Decoration, Op as Spv};
use spv2ir_ir::{Constant, Def, Flags, InstRef, Op, Sign, Space, Type, Value};
use spv2ir_passes::rewrite::SideTable;

use super::narrow::resizing;
use super::pointers::ADDRESS_WORDS;
use super::section::{Section, Words};
use super::types::Form;
use super::{Id, Writer};

#[derive(Clone, Copy, Default)]
enum State {
    /// It is written at each use, or has not been reached.
    #[default]
    Unwritten,
    /// Another name for a value that is itself no alias.
    Alias(Value),
    Written(Written),
}

#[derive(Clone, Copy)]
struct Written {
    id: Id,
    is_signed: bool,
    is_untyped: bool,
    /// Where in the function's code it is first available.
    at: usize,
}

#[derive(Default)]
pub(super) struct Values(SideTable<Value, State>);

impl Values {
    /// The value that an alias stands for, or else the value itself.
    pub fn resolve(&self, value: Value) -> Value {
        if let State::Alias(source) = self.0[value] { source } else { value }
    }

    pub fn alias(&mut self, value: Value, source: Value) {
        self.0[value] = State::Alias(self.resolve(source));
    }

    fn written(&self, value: Value) -> Option<Written> {
        if let State::Written(written) = self.0[value] { Some(written) } else { None }
    }

    pub fn id(&self, value: Value) -> Option<Id> {
        self.written(value).map(|written| written.id)
    }

    /// Whether a pointer's id has an untyped pointer type.
    pub fn is_untyped(&self, value: Value) -> bool {
        self.written(value).is_some_and(|written| written.is_untyped)
    }
}

pub(super) fn is_signed(ty: Type) -> bool {
    ty.sign() == Some(Sign::Signed)
}

impl Writer<'_> {
    /// Gives a value an id of the type `ty`: the value's own type, or that with a sign.
    pub(super) fn define_as(&mut self, value: Value, id: Id, ty: Type) {
        let is_untyped = ty.space().is_some_and(|space| self.untyped_spaces.contains(&space));
        let written =
            Written { id, is_signed: is_signed(ty), is_untyped, at: self.body.code.len() };
        self.values.0[value] = State::Written(written);
    }

    pub(super) fn define(&mut self, value: Value, id: Id) {
        self.define_as(value, id, self.module.type_of(value));
    }

    /// Gives the pointer to a variable its id. It is typed if the variable is, in any space.
    pub(super) fn define_variable(&mut self, pointer: Value, id: Id) {
        let is_untyped = self.module.types.pointee(self.module.type_of(pointer)).is_none();
        self.values.0[pointer] =
            State::Written(Written { id, is_signed: false, is_untyped, at: 0 });
    }

    /// The id of a value, with its own type.
    pub(super) fn get(&mut self, value: Value) -> Id {
        self.get_as(value, self.module.type_of(value))
    }

    pub(super) fn get_all(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// The id of a value with whichever sign it has, for the instructions that take either.
    pub(super) fn get_loose(&mut self, value: Value) -> Id {
        let (value, ty) = (self.values.resolve(value), self.module.type_of(value));
        let is_signed = self.values.written(value).is_some_and(|written| written.is_signed);
        self.get_as(value, if is_signed { ty.with_sign(Sign::Signed) } else { ty })
    }

    /// The id of a value as the memory type `ty`, which may have a sign.
    pub(super) fn get_as(&mut self, value: Value, ty: Type) -> Id {
        let value = self.values.resolve(value);
        if ty.is_pointer() {
            return self.pointer_value(value);
        }
        let written = self.values.written(value);
        let has_sign = written.is_some_and(|written| written.is_signed) == is_signed(ty);
        let is_constant = self.module.is_constant(value);
        let is_open = self.module.as_open(value).is_some();
        if self.is_only_stored(ty) && (is_constant || !has_sign) && !is_open {
            let wide = self.get_working(value);
            return self.narrowed(wide, ty);
        }
        if is_constant {
            return self.constant(value, ty, Form::Bare);
        }
        let id = match self.module.producer(value).filter(|_| written.is_none()) {
            Some(inst) => self.write_at_use(inst),
            None => self.fetch(value),
        };
        if has_sign {
            return id;
        }
        self.need_arithmetic(ty);
        self.value(Spv::Bitcast, ty, &[id])
    }

    /// Writes a value that was put off. A device address is, because it often only passes through
    /// a 64-bit integer, which not every device has.
    fn write_at_use(&mut self, inst: InstRef<'_>) -> Id {
        match inst.op() {
            Op::SampledImage => self.pair_with_sampler(inst),
            Op::InBuffer => self.refuse("`in_buffer` other than as the condition of that access"),
            Op::PtrToInt => self.address_bits(inst.operands()[0]),
            Op::Bitcast => {
                let words = self.get(inst.operands()[0]);
                self.value(Spv::Bitcast, Type::I64, &[words])
            }
            _ => self.fetch(inst.result()),
        }
    }

    /// SPIR-V wants an image paired with its sampler in the block that uses the pair.
    fn pair_with_sampler(&mut self, inst: InstRef<'_>) -> Id {
        let parts = self.get_all(inst.operands());
        let id = self.value(Spv::SampledImage, self.result_type_of(inst), &parts);
        let is_non_uniform = |&part: &Id| self.decorated.contains(&(part, Decoration::NonUniform));
        if inst.flags().contains(Flags::NON_UNIFORM) || parts.iter().any(is_non_uniform) {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// The id that a value was written with, or a copy where that no longer dominates.
    pub(super) fn fetch(&mut self, value: Value) -> Id {
        let ty = self.module.type_of(value);
        match (self.module.def(value), self.values.written(value)) {
            (Def::Variable(variable), Some(written)) => {
                self.body.variables.push(variable);
                written.id
            }
            // There is no null constant for a device address.
            (Def::Constant(Constant::Zero), _) if ty.points_into(Space::Global) => {
                let zero = self.splat(ADDRESS_WORDS, 0);
                self.value(Spv::Bitcast, ty, &[zero])
            }
            (Def::Constant(_), _) if self.is_undefined_pointer(value) => {
                let ty = self.bare(ty);
                self.undef(ty)
            }
            (Def::Constant(_), _) => {
                self.need_variable_pointers(ty);
                self.constant(value, ty, Form::Bare)
            }
            (_, Some(written)) if self.body.flow.is_bypassed(written.at) => {
                let ty = if written.is_signed { ty.with_sign(Sign::Signed) } else { ty };
                let variable = self.spill(written, ty);
                let id = self.value(Spv::Load, self.working_type(ty), &[variable]);
                self.narrowed(id, ty)
            }
            (_, Some(written)) => written.id,
            (_, None) => {
                let ty = self.bare(ty);
                self.undef(ty)
            }
        }
    }

    /// A variable that is given a value where that is defined.
    fn spill(&mut self, written: Written, ty: Type) -> Id {
        if let Some(&variable) = self.body.spills.get(&(written.id, written.at)) {
            return variable;
        }
        let working = self.working_type(ty);
        let (variable, mut id) = (self.temporary(working), written.id);
        let mut store = Section::default();
        if working != ty {
            id = self.fresh();
            store.push(resizing(ty, Sign::Unsigned), &[self.bare(working), id, written.id]);
        }
        store.push(Spv::Store, &[variable, id]);
        self.body.insertions.push((written.at, store));
        self.body.spills.insert((written.id, written.at), variable);
        variable
    }
}
