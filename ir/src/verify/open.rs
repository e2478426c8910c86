//! The rules for open constants, and for the sizes that they give.

use hashbrown::HashSet;

use super::{Checked, Verifier, require};
use crate::{
    Class, EntryPoint, NewInst, Op, Open, OpenWalk, Properties, SpecConstant, Type, TypeKind,
    TypeTraits, Value,
};

#[derive(Default)]
pub(super) struct OpenChecks {
    walk: OpenWalk,
    /// The values of the specialization constants that are open.
    declared: HashSet<Value>,
    types: HashSet<Type>,
}

impl Verifier<'_> {
    pub(super) fn open_record(&mut self, spec: &SpecConstant) -> Checked {
        let (module, Some(value)) = (self.module, spec.open) else { return Ok(()) };
        let content = module.values.contains(value).then(|| module.as_open(value)).flatten();
        self.open.declared.insert(value);
        require(
            matches!(content, Some(Open::Spec { id, .. }) if id == spec.id)
                && module.type_of(value) == spec.ty.signless()
                && module.as_scalar(module.at_defaults(value)) == Some(spec.default)
                && spec.value == spec.default,
            "an open specialization constant must agree with the value that stands for it",
        )
    }

    #[cold]
    pub(super) fn open_constant(&mut self, root: Value) -> Checked {
        for value in self.open.walk.value(self.module, root) {
            match self.module.as_open(value) {
                Some(Open::Computed { op, operands, default }) => require(
                    self.computes(op, operands, default, self.module.type_of(value)),
                    "an open expression must be a vector or a scalar ALU op, with the right default",
                )?,
                _ => require(
                    self.open.declared.contains(&value),
                    "it depends on a specialization constant that is not declared open",
                )?,
            }
        }
        Ok(())
    }

    fn computes(&self, op: Op, operands: &[Value], default: Value, ty: Type) -> bool {
        let module = self.module;
        let is_alu =
            op.info().class == Class::Alu && op.is(Properties::COMPONENTWISE) && ty.is_scalar();
        let bits = || match op {
            Op::Vector => module.default_bits(operands),
            _ => Some([module.evaluate_at_defaults(op, operands, ty)?][..].into()),
        };
        (is_alu || op == Op::Vector)
            && operands.iter().chain([&default]).all(|&it| module.values.contains(it))
            && module.check_signature(&NewInst::new(op, operands, &[ty])).is_ok()
            && module.type_of(default) == ty
            && bits().is_some_and(|bits| module.as_bits(default) == Some(&bits))
    }

    /// Checks the open sizes in a type, and in all that it points to.
    #[inline]
    pub(super) fn open_sizes(&mut self, ty: Type) -> Checked {
        match self.module.types.all_traits().contains(TypeTraits::OPEN_SIZE) {
            true => self.each_open_size(ty),
            false => Ok(()),
        }
    }

    #[cold]
    fn each_open_size(&mut self, ty: Type) -> Checked {
        if ty.is_numeric() || !self.open.types.insert(ty) {
            return Ok(());
        }
        let types = &self.module.types;
        match types.kind(ty) {
            TypeKind::Array(array) => array.open_length.map_or(Ok(()), |open| {
                self.open_size(open.value, open.is_signed, array.length.unwrap_or(0))
            })?,
            TypeKind::CooperativeMatrix(it) => {
                for (open, size) in [(it.open_rows, it.rows), (it.open_columns, it.columns)] {
                    open.map_or(Ok(()), |open| self.open_size(open, false, size.into()))?;
                }
                if let Some(scope) = it.open_scope {
                    self.global_value(scope)?;
                    require(
                        self.module.as_open(scope).and(self.module.default_scope(scope))
                            == Some(it.scope),
                        "an open scope must be an open `i32`, and agree with its default",
                    )?;
                }
            }
            _ => {}
        }
        let members = types.members(ty).iter().map(|member| member.ty);
        (members.chain(types.element(ty)).chain(types.pointee(ty)))
            .try_for_each(|part| self.each_open_size(part))
    }

    fn open_size(&mut self, size: Value, is_signed: bool, default: u32) -> Checked {
        let module = self.module;
        self.global_value(size)?;
        require(
            module.as_open(size).is_some() && module.default_size(size, is_signed) == Some(default),
            "an open size must be an open integer scalar, and agree with its default",
        )
    }

    pub(super) fn open_workgroup_size(&mut self, entry: &EntryPoint) -> Checked {
        let (module, Some(size)) = (self.module, entry.open_workgroup_size) else { return Ok(()) };
        size.iter().try_for_each(|&extent| self.global_value(extent))?;
        require(entry.info.workgroup_size.is_none(), "it has two workgroup sizes")?;
        require(
            size.iter().all(|&it| module.type_of(it) == Type::I32)
                && module.default_bits(&size).is_some()
                && size.iter().any(|&it| module.as_open(it).is_some()),
            "an open workgroup size must be three `i32` constants, of which one is open",
        )
    }
}
