//! Built-in inputs that keep the type of their HLSL declaration, such as `uint : SV_IsFrontFace`.
//!
//! A backend supplies each built-in in one type. The variable gets that type, and each load of it
//! is converted to what the shader declared.

use hashbrown::HashMap;

use super::{BuiltInType, Shape};
use crate::{
    Builder, Cursor, Environment, Inst, Module, Op, Scalar, Space, Substitution, Type, TypeError,
    Value, Variable, VariableDef,
};

/// The type that a backend supplies, if the declared one is another that it plainly converts to.
fn supplied_type(def: &VariableDef, environment: Environment) -> Option<Type> {
    let (own, declared) = (BuiltInType::of(def.qualifiers.builtin?, environment), def.ty()?);
    let converts = match (own.element.element()?, declared.element()?) {
        (Scalar::Bool, to) => to != Scalar::Bool,
        (from, to) => (from, to) == (Scalar::F32, Scalar::F16),
    };
    let fits = own.shape == Shape::One && declared.count() <= own.element.count();
    (converts && fits && def.space() == Space::Input && def.initializer.is_none())
        .then(|| own.element.with_count(declared.count()))
}

impl Module {
    /// Converts each such built-in that is only loaded whole. Returns each variable that went, with
    /// the type of the one that took its place.
    #[cold]
    #[doc(hidden)]
    pub fn convert_built_ins(&mut self) -> Result<Vec<(Variable, Type)>, TypeError> {
        let (mut replaced, mut converted) = (HashMap::new(), Vec::new());
        let mut substitution = Substitution::new();
        for (old, ty, loads) in self.convertible_built_ins() {
            let def = self.variable(old);
            let (name, qualifiers) = (def.name, def.qualifiers);
            let new = self.add_variable(Space::Input, Some(ty))?;
            let def = self.variable_mut(new);
            (def.name, def.qualifiers) = (name, qualifiers);
            let pointer = def.pointer();
            loads
                .into_iter()
                .for_each(|load| self.convert_load(load, pointer, ty, &mut substitution));
            replaced.insert(old, new);
            converted.push((old, ty));
        }
        for listed in self.entry_points.iter_mut().flat_map(|entry| &mut entry.interface) {
            *listed = *replaced.get(listed).unwrap_or(listed);
        }
        converted.iter().for_each(|&(old, _)| self.remove_variable(old));
        let bodies: Vec<_> = self.functions().filter_map(|(_, def)| def.body()).collect();
        bodies.into_iter().for_each(|body| substitution.apply_in(self, body));
        Ok(converted)
    }

    /// Each variable with the type that it should have, and its loads.
    fn convertible_built_ins(&self) -> Vec<(Variable, Type, Vec<Inst>)> {
        let module = self;
        let candidates = || {
            let supplied = |def| supplied_type(def, module.environment());
            module
                .variables()
                .filter_map(move |(it, def)| Some((it, def.pointer(), supplied(def)?)))
        };
        let mut loads: HashMap<_, _> = candidates().map(|(_, it, _)| (it, Vec::new())).collect();
        for inst in module.insts() {
            for operand in inst.operands() {
                match loads.get_mut(operand) {
                    Some(loads) if inst.op() == Op::Load => loads.push(inst.id()),
                    _ => drop(loads.remove(operand)),
                }
            }
        }
        for constant in module.constants().filter_map(|it| module.as_constant(it)) {
            constant.parts().iter().for_each(|part| drop(loads.remove(part)));
        }
        for initializer in module.variables().filter_map(|(_, def)| def.initializer) {
            loads.remove(&initializer);
        }
        candidates()
            .filter_map(|(it, pointer, ty)| Some((it, ty, loads.remove(&pointer)?)))
            .collect()
    }

    fn convert_load(&mut self, load: Inst, from: Value, ty: Type, substitution: &mut Substitution) {
        let old = self.inst(load);
        let (result, attrs) = (old.result(), old.attrs().to_vec());
        let declared = self.type_of(result);
        let mut b = Builder::new(self, Cursor::Before(load));
        let supplied = b.value(Op::Load, &[from], &attrs, ty);
        let converted = match ty.is_bool() {
            true => {
                let [one, zero] = [1, 0].map(|number| b.int(declared, number));
                b.select(supplied, one, zero)
            }
            false => b.value(Op::FConvert, &[supplied], &[], declared),
        };
        substitution.replace(result, converted);
        self.remove(load);
    }
}
