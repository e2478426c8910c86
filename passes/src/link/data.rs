//! Copies variables and constants.

use spv2ir_ir::{Constant, Def, Module, Value, Variable};

use super::plan::Unit;
use super::{LinkError, Linker, name_of};

impl Linker<'_> {
    pub(super) fn declare_variable(
        &mut self,
        module: &mut Module,
        unit: Unit,
        variable: Variable,
    ) -> Result<(), LinkError> {
        let Some(library) = self.library(unit) else { return Ok(()) };
        let def = library.variable(variable);
        let ty = def.ty().map(|ty| self.ty(module, unit, ty)).transpose()?;
        let same_builtin = def.qualifiers.builtin.and_then(|_| {
            let key = (def.qualifiers.builtin, def.space(), ty);
            module.variables().find(|(_, it)| (it.qualifiers.builtin, it.space(), it.ty()) == key)
        });
        let copy = match same_builtin {
            Some((existing, _)) => existing,
            None => {
                let copy = module.add_variable(def.space(), ty)?;
                module.variable_mut(copy).name =
                    module.add_name(name_of(library, def.name, def.linkage));
                module.variable_mut(copy).qualifiers = def.qualifiers;
                copy
            }
        };
        self.variables.insert((unit, variable), copy);
        Ok(())
    }

    pub(super) fn initialize(
        &mut self,
        module: &mut Module,
        unit: Unit,
        variable: Variable,
    ) -> Result<(), LinkError> {
        if let Some(initializer) = self.source(module, unit).variable(variable).initializer {
            let copy = self.variables.get(&(unit, variable)).copied().unwrap_or(variable);
            module.variable_mut(copy).initializer = Some(self.value(module, unit, initializer)?);
        }
        Ok(())
    }

    /// The module's value for one of a unit's. A result or a parameter has been defined already.
    /// The recursion follows an aggregate's type.
    pub(super) fn value(
        &mut self,
        module: &mut Module,
        unit: Unit,
        value: Value,
    ) -> Result<Value, LinkError> {
        if let Some(&copy) = self.values.get(&(unit, value)) {
            return Ok(copy);
        }
        let ty = self.source(module, unit).type_of(value);
        let ty = self.ty(module, unit, ty)?;
        let copy = match self.source(module, unit).def(value) {
            Def::Variable(variable) => {
                let copy = self.variables.get(&(unit, variable)).copied().unwrap_or(variable);
                let pointer = module.variable(copy).pointer();
                // An import's struct is not the same type as its export's.
                if module.type_of(pointer) == ty {
                    pointer
                } else {
                    module.constant(ty, Constant::Address(pointer, 0))
                }
            }
            Def::Constant(Constant::Aggregate(children)) => {
                let mut children = children.to_vec();
                for child in &mut children {
                    *child = self.value(module, unit, *child)?;
                }
                module.constant(ty, Constant::Aggregate(&children))
            }
            Def::Constant(Constant::Repeat(child)) => {
                let child = self.value(module, unit, child)?;
                module.constant(ty, Constant::Repeat(child))
            }
            Def::Constant(Constant::Address(base, offset)) => {
                let base = self.value(module, unit, base)?;
                let base = if let Some(Constant::Address(it, _)) = module.as_constant(base) {
                    it
                } else {
                    base
                };
                module.constant(ty, Constant::Address(base, offset))
            }
            _ => match self.library(unit).and_then(|library| library.as_constant(value)) {
                Some(leaf) => module.constant(ty, leaf),
                None => return Ok(value),
            },
        };
        self.values.insert((unit, value), copy);
        Ok(copy)
    }
}
