//! Built-in inputs that keep the type of their HLSL declaration, such as `uint : SV_IsFrontFace`.
//!
//! A backend supplies each built-in in one type. The variable gets that type, and each load of it
//! is converted to what the shader declared.

use hashbrown::HashMap;
use spv2ir_ir::interface::{BuiltInType, Shape};
use spv2ir_ir::{Cursor, Inst, Substitution, Variable, VariableDef};

use crate::builder::prelude::*;

/// The type that a backend supplies, if the declared one is another that it plainly converts to.
fn supplied_type(def: &VariableDef, environment: spv2ir_ir::Environment) -> Option<Type> {
    let (own, declared) = (BuiltInType::of(def.qualifiers.builtin?, environment), def.ty()?);
    let converts = match (own.element.element()?, declared.element()?) {
        (Scalar::Bool, to) => to != Scalar::Bool,
        (from, to) => (from, to) == (Scalar::F32, Scalar::F16),
    };
    let fits = own.shape == Shape::One && declared.count() <= own.element.count();
    (converts && fits && def.space() == Space::Input && def.initializer.is_none())
        .then(|| own.element.with_count(declared.count()))
}

impl Builder<'_> {
    /// Converts each such built-in that is only loaded whole.
    #[cold]
    pub fn convert_built_ins(&mut self) -> Result {
        let mut replaced = HashMap::new();
        let mut substitution = Substitution::new();
        for (old, ty, loads) in self.convertible_built_ins() {
            if self.warnings.len() < crate::limits::WARNINGS {
                self.point_at_variable(old);
                self.warn(error!(
                    Invalid,
                    "the built-in should be {ty}, and is converted from that"
                ));
            }
            let def = self.module.variable(old);
            let (name, qualifiers) = (def.name, def.qualifiers);
            let new = self.module.add_variable(Space::Input, Some(ty))?;
            let def = self.module.variable_mut(new);
            (def.name, def.qualifiers) = (name, qualifiers);
            let pointer = def.pointer();
            loads
                .into_iter()
                .for_each(|load| self.convert_load(load, pointer, ty, &mut substitution));
            replaced.insert(old, new);
        }
        for listed in self.module.entry_points.iter_mut().flat_map(|entry| &mut entry.interface) {
            *listed = *replaced.get(listed).unwrap_or(listed);
        }
        replaced.into_keys().for_each(|old| self.module.remove_variable(old));
        let bodies: Vec<_> = self.module.functions().filter_map(|(_, def)| def.body()).collect();
        bodies.into_iter().for_each(|body| substitution.apply_in(&mut self.module, body));
        Ok(())
    }

    /// Each variable with the type that it should have, and its loads.
    fn convertible_built_ins(&self) -> Vec<(Variable, Type, Vec<Inst>)> {
        let module = &self.module;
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
        let old = self.module.inst(load);
        let (result, attrs) = (old.result(), Attrs::from_slice(old.attrs()));
        let declared = self.module.type_of(result);
        let mut b = spv2ir_ir::Builder::new(&mut self.module, Cursor::Before(load));
        let supplied = b.value(Op::Load, &[from], &attrs, ty);
        let converted = match ty.is_bool() {
            true => {
                let [one, zero] = [1, 0].map(|number| b.int(declared, number));
                b.select(supplied, one, zero)
            }
            false => b.value(Op::FConvert, &[supplied], &[], declared),
        };
        substitution.replace(result, converted);
        self.module.remove(load);
    }
}
