//! The rules for values that are visible everywhere: constants, and pointers to variables.

use super::code::Seen;
use super::{Checked, Verifier, require};
use crate::{Constant, Def, Space, Type, TypeKind, Value};

impl Verifier<'_> {
    /// Checks `root` and all that it holds, each once for the whole module.
    pub(super) fn global_value(&mut self, root: Value) -> Checked {
        let (mut pending, mut next) = (Vec::new(), Some(root));
        while let Some(value) = next {
            require(self.module.values.contains(value), "a value belongs to another module")?;
            if std::mem::replace(&mut self.seen[value.index()], Seen::Global) != Seen::Global {
                match self.module.def(value) {
                    Def::Constant(Constant::Open(_)) => self.open_constant(value)?,
                    Def::Constant(content) => {
                        self.open_sizes(self.module.type_of(value))?;
                        self.constant(self.module.type_of(value), content, &mut pending)?
                    }
                    Def::Variable(variable) => {
                        require(
                            self.module.variables.contains_key(variable),
                            "it uses a variable that has been removed",
                        )?;
                    }
                    Def::Result(_) | Def::Param(_) => {
                        return Err("a constant holds a value that is not constant".into());
                    }
                }
            }
            next = pending.pop();
        }
        Ok(())
    }

    fn constant(&self, ty: Type, content: Constant<'_>, pending: &mut Vec<Value>) -> Checked {
        let (module, types) = (self.module, &self.module.types);
        require(
            types.value_type(ty).is_none_or(|value_type| value_type == ty),
            "a constant's type must be a value's or an aggregate",
        )?;
        if !module.environment().is_kernel()
            && let Some(hazard) = module.hazard_in_constant(ty, content)
        {
            return Err(hazard.to_string());
        }
        let fits = |position: usize, &child: &Value| {
            let slot = types.child(ty, position as u32);
            slot.is_some_and(|(slot, _)| types.same_shape(slot, module.type_of(child)))
        };
        match content {
            Constant::Undef | Constant::Open(_) => Ok(()),
            Constant::Zero => {
                require(!ty.is_numeric(), "a scalar or vector constant must give its bits")
            }
            Constant::Bits(components) => require(
                components.len() == ty.count() as usize
                    && ty
                        .element()
                        .is_some_and(|scalar| components.iter().all(|&bits| bits <= scalar.mask())),
                "a constant's bits must fit its type",
            ),
            Constant::Aggregate(children) => {
                pending.extend(children);
                let is_open =
                    matches!(types.kind(ty), TypeKind::Array(it) if it.open_length.is_some());
                require(
                    (is_open || types.child_count(ty) == Some(children.len() as u32))
                        && children
                            .iter()
                            .enumerate()
                            .all(|(position, child)| fits(position, child)),
                    "an aggregate constant must have a child of the right type for each of its type's",
                )
            }
            Constant::Repeat(child) => {
                pending.push(child);
                require(
                    !ty.is_numeric() && types.element(ty).is_some() && fits(0, &child),
                    "a repeated constant must be an array or matrix of its child's type",
                )
            }
            Constant::Address(base, _) => {
                pending.push(base);
                require(
                    matches!(module.def(base), Def::Variable(_)),
                    "an address constant must be a pointer into a variable",
                )?;
                let is_shared = matches!(
                    module.type_of(base).space(),
                    Some(Space::Global | Space::Constant | Space::Workgroup)
                );
                require(
                    ty.is_pointer() || ty.is_scalar() && ty.is_int() && is_shared,
                    "an address constant must be a pointer, or an integer for a global, constant or workgroup variable",
                )
            }
            Constant::Absolute(address) => require(
                ty.is_pointer() && (1..=module.address_mask()).contains(&address),
                "an absolute constant must be a pointer whose address fits and is not zero",
            ),
            Constant::Sampler(_) => {
                require(types.kind(ty) == TypeKind::Sampler, "a literal sampler must be a sampler")
            }
        }
    }
}
