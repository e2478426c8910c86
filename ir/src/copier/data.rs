//! Copies types, constants, names, annotations and intrinsics.

use hashbrown::HashMap;

use super::{Copier, CopyError, Result};
use crate::{
    Annotated, Annotation, Constant, Def, Intrinsic, IntrinsicDef, Member, Module, Name, Open,
    Rule, SpecConstant, Type, TypeKind, Value, Values, Variable,
};

impl Copier<'_> {
    /// Copies a type. A struct becomes a new one, even when the target has its like.
    pub fn ty(&mut self, target: &mut Module, ty: Type) -> Result<Type> {
        if let Some(copy) = self.copies.ty(ty) {
            return Ok(copy);
        }
        self.check(target)?;
        let types = &self.source.types;
        let copy = match types.kind(ty) {
            TypeKind::Pointer(space, Some(pointee)) => {
                let pointee = self.ty(target, pointee)?;
                target.types.pointer(space, pointee)?
            }
            TypeKind::Array(mut array) => {
                array.element = self.ty(target, array.element)?;
                if let Some(length) = &mut array.open_length {
                    length.value = self.reach_value(target, length.value)?;
                }
                target.types.intern(TypeKind::Array(array))?
            }
            TypeKind::CooperativeMatrix(mut matrix) => {
                let open =
                    [&mut matrix.open_rows, &mut matrix.open_columns, &mut matrix.open_scope];
                for size in open.into_iter().flatten() {
                    *size = self.reach_value(target, *size)?;
                }
                target.types.intern(TypeKind::CooperativeMatrix(matrix))?
            }
            TypeKind::Struct(declared) => {
                let members = types.members(ty).iter().map(|member| {
                    let ty = self.ty(target, member.ty)?;
                    Ok(Member::new(self.name(target, member.name), ty, member.qualifiers))
                });
                let mut members = members.collect::<Result<Vec<_>>>()?;
                let name = self.name(target, declared.name);
                let copy = target.types.add_struct(name, declared.flags, &mut members)?;
                for (at, _) in self.source.member_annotations(ty) {
                    self.annotate_later(Annotated::Member(ty, at), Annotated::Member(copy, at));
                }
                copy
            }
            // The other kinds are made of numeric types alone.
            kind => target.types.intern(kind)?,
        };
        self.copies.types.insert(ty, copy);
        Ok(copy)
    }

    /// Copies a name. What shared one in the source shares its copy.
    pub fn name(&mut self, target: &mut Module, name: Name) -> Name {
        if name.is_empty() {
            return Name::EMPTY;
        }
        *self.names.entry(name).or_insert_with(|| target.add_name(self.source.text(name)))
    }

    /// Copies an intrinsic's declaration, or finds an equal one in the target.
    pub fn intrinsic(&mut self, target: &mut Module, old: Intrinsic) -> Result<Intrinsic> {
        if let Some(copy) = self.copies.intrinsic(old) {
            return Ok(copy);
        }
        let def = self.intrinsic_def(target, old)?;
        Ok(*self.copies.intrinsics.entry(old).or_insert(target.add_intrinsic(def)))
    }

    pub(super) fn intrinsic_def(
        &mut self,
        target: &mut Module,
        old: Intrinsic,
    ) -> Result<IntrinsicDef> {
        let def = self.source.intrinsic(old);
        let [params, results] = [def.param_rules(), def.result_rules()].map(|rules| {
            let copy = |&rule: &Rule| {
                rule.as_type().map_or(Ok(rule), |ty| self.ty(target, ty).map(Rule::Is))
            };
            rules.iter().map(copy).collect::<Result<Vec<_>>>()
        });
        let copy = IntrinsicDef::new(&def.name, &params?, &results?, def.properties);
        Ok(copy.immediates(&def.immediates).attrs(&def.attrs))
    }

    pub(super) fn annotate_later(&mut self, old: Annotated, new: Annotated) {
        self.unannotated.extend(self.source.annotation(old).map(|_| (old, new)));
    }

    /// Copies the annotations that wait. A buffer brings its counter.
    pub(super) fn annotations(&mut self, target: &mut Module) -> Result {
        let source = self.source;
        while let Some((old, new)) = self.unannotated.pop() {
            let Some(old) = source.annotation(old) else { continue };
            let counter = old.counter.filter(|&it| source.variables.contains_key(it));
            *target.annotation_mut(new) = Annotation {
                semantics: old.semantics.iter().map(|&it| self.name(target, it)).collect(),
                user_type: self.name(target, old.user_type),
                counter: counter.map(|it| self.reach_variable(target, it)).transpose()?,
                pointee: old.pointee.map(|ty| self.ty(target, ty)).transpose()?,
            };
        }
        Ok(())
    }

    pub(super) fn initializer(&mut self, target: &mut Module, old: Variable) -> Result {
        let new = self.copies.variable(old).ok_or(CopyError::Undefined)?;
        if let Some(initializer) = self.source.variable(old).initializer {
            target.variable_mut(new).initializer = Some(self.reach_value(target, initializer)?);
        }
        Ok(())
    }

    /// The recursion follows an aggregate's type.
    pub(super) fn reach_value(&mut self, target: &mut Module, value: Value) -> Result<Value> {
        if let Some(copy) = self.copies.value(value) {
            return Ok(copy);
        }
        self.check(target)?;
        let ty = self.ty(target, self.source.type_of(value))?;
        let copy = match self.source.def(value) {
            Def::Variable(variable) => {
                let copy = self.reach_variable(target, variable)?;
                target.variable_address(copy, ty)
            }
            Def::Constant(Constant::Open(_)) => return self.open_constant(target, value),
            Def::Constant(constant) => {
                let parts = constant.parts().iter().map(|&part| self.reach_value(target, part));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                target.constant_with_parts(ty, constant, &parts)
            }
            Def::Result(_) | Def::Param(_) => return Err(CopyError::Undefined),
        };
        self.map_value(value, copy);
        Ok(copy)
    }

    #[cold]
    fn open_constant(&mut self, target: &mut Module, root: Value) -> Result<Value> {
        let source = self.source;
        if !std::mem::replace(&mut self.has_spec_constants, true) {
            let key = |spec: &SpecConstant| spec.open.map(|_| (spec.id, spec.ty, spec.default));
            let known: HashMap<_, _> =
                target.spec_constants.iter().filter_map(|it| key(it).zip(it.open)).collect();
            for (spec, old) in source.spec_constants.iter().filter_map(|it| Some((it, it.open?))) {
                match key(spec).and_then(|key| known.get(&key)) {
                    Some(&new) => self.map_value(old, new),
                    None => self.spec_constant(target, spec),
                }
            }
        }
        for old in self.open.value(source, root) {
            if let Some(Open::Computed { op, operands, .. }) = source.as_open(old) {
                let operands = operands.iter().map(|&it| self.reach_value(target, it));
                let operands = operands.collect::<Result<Values>>()?;
                let new = target.computed(op, &operands, source.type_of(old));
                self.map_value(old, new.ok_or(CopyError::Undefined)?);
            }
        }
        self.copies.value(root).ok_or(CopyError::Undefined)
    }

    pub(super) fn spec_constant(&mut self, target: &mut Module, spec: &SpecConstant) {
        let name = self.name(target, spec.name);
        match spec.open {
            Some(old) => {
                self.map_value(old, target.add_open_constant(spec.id, name, spec.ty, spec.default))
            }
            None => target.spec_constants.push(SpecConstant { name, ..*spec }),
        }
    }
}

impl Module {
    /// A variable's address as a pointer of this type, which may be to another struct than its own.
    #[doc(hidden)]
    pub fn variable_address(&mut self, variable: Variable, ty: Type) -> Value {
        match self.variable(variable).pointer() {
            pointer if self.type_of(pointer) == ty => pointer,
            pointer => self.constant(ty, Constant::Address(pointer, 0)),
        }
    }

    /// A constant like `model`, with these values in place of its [`Constant::parts`].
    #[doc(hidden)]
    pub fn constant_with_parts(&mut self, ty: Type, model: Constant<'_>, parts: &[Value]) -> Value {
        let content = match model {
            Constant::Aggregate(_) => Constant::Aggregate(parts),
            Constant::Repeat(_) => Constant::Repeat(parts[0]),
            Constant::Address(_, offset) => match self.as_constant(parts[0]) {
                Some(Constant::Address(base, first)) => {
                    Constant::Address(base, first.wrapping_add(offset))
                }
                _ => Constant::Address(parts[0], offset),
            },
            leaf => leaf,
        };
        self.constant(ty, content)
    }
}
