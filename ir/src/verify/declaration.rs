//! The rules for what stands outside of functions' bodies.

use hashbrown::{HashMap, HashSet};

use super::{Checked, Place, Placed, Verifier, require, require_value_type};
use crate::{
    AttrKey, EntryPoint, FunctionDef, IntrinsicDef, Linkage, Properties, Qualifiers, Rule,
    SpecConstant, Stage, Type, VariableDef,
};

impl Verifier<'_> {
    pub(super) fn declarations(&mut self) -> Placed {
        let module = self.module;
        let at = |place: Place| move |message: String| (place, message);
        self.spec_constants()?;
        for (variable, def) in module.variables() {
            self.variable(def).map_err(at(Place::Variable(variable)))?;
        }
        for (intrinsic, def) in module.intrinsics() {
            self.intrinsic(def).map_err(at(Place::Intrinsic(intrinsic)))?;
        }
        for (id, def) in module.functions() {
            let mut types = def.params.iter().map(|param| param.ty).chain(def.result);
            function(def)
                .and_then(|()| types.try_for_each(|ty| self.open_sizes(ty)))
                .map_err(at(Place::Function(id)))?;
        }
        let mut names = HashSet::new();
        for (position, entry) in module.entry_points.iter().enumerate() {
            let is_new = names.insert((entry.stage, module.text(entry.name)));
            self.entry_point(entry)
                .and_then(|()| self.open_workgroup_size(entry))
                .and_then(|()| require(is_new, "its stage already has an entry point of this name"))
                .map_err(at(Place::EntryPoint(position)))?;
        }
        Ok(())
    }

    /// Constants may share an id, each with its own type and default. Setting the id sets them all.
    fn spec_constants(&mut self) -> Placed {
        let all = &self.module.spec_constants;
        let chosen: HashMap<_, _> = (all.iter().filter(|spec| spec.value != spec.default))
            .map(|spec| ((spec.id, spec.ty), spec.value))
            .collect();
        for (position, spec) in all.iter().enumerate() {
            let agrees = spec.open.is_some()
                || chosen.get(&(spec.id, spec.ty)).is_none_or(|&value| value == spec.value);
            spec_constant(spec)
                .and_then(|()| self.open_record(spec))
                .and_then(|()| require(agrees, "its id is set to another value of this type"))
                .map_err(|message| (Place::SpecConstant(position), message))?;
        }
        Ok(())
    }

    fn variable(&mut self, def: &VariableDef) -> Checked {
        alignment(&def.qualifiers)?;
        def.ty().map_or(Ok(()), |ty| self.open_sizes(ty))?;
        let Some(initializer) = def.initializer else { return Ok(()) };
        self.global_value(initializer)?;
        let found = self.module.type_of(initializer);
        require(
            def.ty().is_some_and(|ty| self.module.types.same_shape(ty, found)),
            "the initializer must have the variable's type",
        )
    }

    fn intrinsic(&self, def: &IntrinsicDef) -> Checked {
        require(
            !def.properties.intersects(Properties::CONSTRUCT | Properties::TERMINATOR),
            "an intrinsic is neither a construct nor a terminator",
        )?;
        let (params, results) = (def.param_rules(), def.result_rules());
        for (position, &rule) in params.iter().chain(results).enumerate() {
            match rule {
                Rule::Is(ty) => require_value_type(self.module, ty)?,
                Rule::SameAs(_) => {}
                _ if rule.word().is_some() => {}
                _ => return Err(format!("an intrinsic cannot use the rule {rule:?}")),
            }
            let is_earlier = rule.referent().is_none_or(|it| it < position.min(params.len()));
            require(is_earlier, "a rule must refer to an earlier operand")?;
        }
        let (most, longest) =
            (IntrinsicDef::MAX_IMMEDIATES, IntrinsicDef::MAX_IMMEDIATE_NAME_BYTES);
        let names: HashSet<_> = def.immediates.iter().collect();
        require(names.len() == def.immediates.len(), "it has an immediate twice")?;
        if names.len() > most || names.iter().any(|name| !(1..=longest).contains(&name.len())) {
            return Err(format!(
                "it may have {most} immediates, with names of 1 to {longest} bytes"
            ));
        }
        let mut taken = HashSet::new();
        def.attrs.iter().try_for_each(|&key| {
            use AttrKey::*;
            match matches!(key, Target | Callee | Intrinsic | Immediate | Roles) {
                true => Err(format!("an intrinsic cannot take the attribute {}", key.name())),
                false => require(taken.insert(key), "it takes an attribute twice"),
            }
        })
    }

    fn entry_point(&self, entry: &EntryPoint) -> Checked {
        let def =
            self.module.functions.get(entry.function).ok_or("its function has been removed")?;
        require(def.body().is_some(), "an entry point must have a body")?;
        require(def.result.is_none(), "an entry point has no result")?;
        require(
            (entry.stage == Stage::Kernel) == self.module.environment().is_kernel(),
            "a kernel module has only kernels, and a shader module has none",
        )?;
        require(
            entry.stage == Stage::Kernel || def.params.is_empty(),
            "only a kernel has parameters",
        )?;
        require(
            entry.info.vector_hint.is_none_or(Type::is_numeric),
            "a vector hint must be a scalar or vector",
        )?;
        require(
            entry.interface.iter().all(|&variable| self.module.variables.contains_key(variable)),
            "its interface lists a variable that has been removed",
        )
    }
}

fn spec_constant(spec: &SpecConstant) -> Checked {
    let scalar = spec.ty.element().filter(|_| spec.ty.is_scalar());
    require(
        scalar.is_some_and(|scalar| spec.default | spec.value <= scalar.mask()),
        "a specialization constant must be a scalar, with values that fit its type",
    )
}

fn alignment(qualifiers: &Qualifiers) -> Checked {
    require(
        qualifiers.align.is_none_or(u32::is_power_of_two),
        "an alignment must be a power of two",
    )
}

fn function(def: &FunctionDef) -> Checked {
    def.params.iter().try_for_each(|param| alignment(&param.qualifiers))?;
    match (def.linkage, def.body()) {
        (Linkage::Import(_), body) => require(body.is_none(), "an imported function has no body"),
        (_, body) => require(body.is_some(), "a function must have a body unless it is imported"),
    }
}
