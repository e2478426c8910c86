//! What becomes of the types, constants, variables and signatures that hold matrices.

use hashbrown::HashMap;
use spv2ir_ir::{
    Array, Constant, CooperativeMatrix, Function, Member, Module, Name, Op, Param, Qualifiers,
    Scalar, Scope, StructFlags, Type, TypeKind, TypeTraits, Value,
};

use super::code::Shape;
use super::layout::Layout;
use super::{Holders, Matrices, refusal};
use crate::Error;
use crate::rewrite::query::is_access_at;

pub(super) fn is_matrix(module: &Module, value: Value) -> bool {
    module.types.as_matrix(module.type_of(value)).is_some()
}

/// In memory, a matrix becomes an array of a lane's components.
pub(super) struct Retyping<'o> {
    options: &'o Matrices,
    /// The size of every workgroup, if there is one.
    invocations: Option<u32>,
    /// Code has byte offsets into memory that holds matrices, so each must keep its size.
    keeps_sizes: bool,
    types: HashMap<Type, Type>,
    constants: HashMap<Value, Value>,
}

impl<'o> Retyping<'o> {
    pub fn new(module: &Module, options: &'o Matrices) -> Self {
        let count = |size: [u32; 3]| size.into_iter().try_fold(1, u32::checked_mul);
        let mut counts = module.entry_points.iter().map(|it| count(it.info.workgroup_size?));
        let invocations =
            counts.next().flatten().filter(|&it| it > 0 && counts.all(|other| other == Some(it)));
        let holds = |&pointer: &Value| {
            module.pointee_traits(module.type_of(pointer)).contains(TypeTraits::COOPERATIVE_MATRIX)
        };
        let counts_bytes = |op| {
            is_access_at(op)
                || matches!(
                    op,
                    Op::PointerAt | Op::Element | Op::Cast | Op::CopyBytes | Op::PtrDiff
                )
        };
        let is_inside =
            |it| matches!(module.as_constant(it), Some(Constant::Address(base, _)) if holds(&base));
        let keeps_sizes = module.constants().any(is_inside)
            || module.insts().any(|it| counts_bytes(it.op()) && it.operands().iter().any(holds));
        Self { options, invocations, keeps_sizes, types: HashMap::new(), constants: HashMap::new() }
    }

    pub fn shape(&self, matrix: CooperativeMatrix) -> Result<Shape, Error> {
        let size = [matrix.rows, matrix.columns].map(|it| u32::from(it.max(1)));
        let component = matrix.component.element().unwrap_or(Scalar::I32);
        let (holders, layout) = match (matrix.scope, self.invocations) {
            (Scope::Subgroup, _) => {
                (Holders::Subgroup, self.options.layout(size, component, matrix.usage))
            }
            (Scope::Workgroup, Some(count)) => {
                (Holders::Workgroup(count), Layout::dealt(size, 1 << count.ilog2()))
            }
            (Scope::Workgroup, None) => {
                return Err(refusal(
                    "a matrix of workgroup scope without one known workgroup size",
                ));
            }
            (scope, _) => return Err(refusal(format_args!("a matrix of {scope} scope"))),
        };
        Ok(Shape { component, layout, holders })
    }

    /// The recursion follows a type.
    pub fn ty(&mut self, module: &mut Module, old: Type) -> Result<Type, Error> {
        if old.is_numeric() {
            return Ok(old);
        }
        if let Some(&new) = self.types.get(&old) {
            return Ok(new);
        }
        module.check_room(0)?;
        let new = match module.types.kind(old) {
            TypeKind::CooperativeMatrix(matrix) => {
                let layout = self.shape(matrix)?.layout;
                let length = if self.keeps_sizes {
                    layout.size[0] * layout.size[1]
                } else {
                    layout.length()
                };
                module.types.intern(TypeKind::Array(Array::new(
                    matrix.component,
                    Some(length),
                    None,
                )))?
            }
            TypeKind::Pointer(space, Some(pointee)) => {
                let pointee = self.ty(module, pointee)?;
                module.types.pointer(space, pointee)?
            }
            TypeKind::Array(mut array) => {
                array.element = self.ty(module, array.element)?;
                module.types.intern(TypeKind::Array(array))?
            }
            TypeKind::Struct(declared) => {
                let mut members: Vec<Member> = module.types.members(old).to_vec();
                for member in &mut members {
                    member.ty = self.ty(module, member.ty)?;
                }
                match members == module.types.members(old) {
                    true => old,
                    false => {
                        module.types.add_struct(declared.name, declared.flags, &mut members)?
                    }
                }
            }
            _ => old,
        };
        self.types.insert(old, new);
        Ok(new)
    }

    /// An initializer or a constant pointer. The recursion follows its type.
    pub fn constant(&mut self, module: &mut Module, old: Value) -> Result<Value, Error> {
        let ty = self.ty(module, module.type_of(old))?;
        let Some(content) = module.as_constant(old).filter(|_| ty != module.type_of(old)) else {
            return Ok(old);
        };
        if let Some(&new) = self.constants.get(&old) {
            return Ok(new);
        }
        let mut parts = content.parts().to_vec();
        for part in &mut parts {
            *part = self.constant(module, *part)?;
        }
        let content = match module.as_constant(old) {
            Some(Constant::Aggregate(_)) => Constant::Aggregate(&parts),
            Some(Constant::Repeat(_)) => Constant::Repeat(parts[0]),
            Some(Constant::Address(base, offset)) => Constant::Address(base, offset),
            Some(Constant::Absolute(address)) => Constant::Absolute(address),
            Some(Constant::Zero) => Constant::Zero,
            _ => Constant::Undef,
        };
        Ok(*self.constants.entry(old).or_insert(module.constant(ty, content)))
    }

    /// Returns whether any variable changed.
    pub fn variables(&mut self, module: &mut Module) -> Result<bool, Error> {
        let typed: Vec<_> =
            module.variables().filter_map(|(id, def)| Some((id, def.ty()?))).collect();
        let mut changed = false;
        for (variable, old) in typed {
            let new = self.ty(module, old)?;
            if new != old {
                module.retype_variable(variable, new)?;
                let initializer = module.variable(variable).initializer;
                module.variable_mut(variable).initializer =
                    initializer.map(|it| self.constant(module, it)).transpose()?;
                changed = true;
            }
        }
        Ok(changed)
    }

    /// The type in which a value is passed: a matrix goes by a pointer to its share.
    fn passed(&mut self, module: &mut Module, old: Type) -> Result<Type, Error> {
        match module.types.as_matrix(old) {
            Some(matrix) => self.shape(matrix)?.pointer(module),
            None => self.ty(module, old),
        }
    }

    /// Gives a function a signature with no matrix, and returns whether that is another. Each split
    /// parameter keeps its place, and after them comes a pointer for each matrix that is returned.
    pub fn signature(&mut self, module: &mut Module, function: Function) -> Result<bool, Error> {
        let old = module.function(function).clone();
        let (mut params, mut result, mut changed) = (Vec::new(), old.result, false);
        let mut split = old.split().params().iter().copied();
        for param in &old.params {
            let values =
                split.by_ref().take(module.types.split_count(param.ty).unwrap_or(1) as usize);
            let values: Vec<Type> = values.collect();
            if self.ty(module, param.ty)? == param.ty {
                params.push(param.clone());
                continue;
            }
            for ty in values {
                params.push(Param::new(param.name, self.passed(module, ty)?, param.qualifiers));
            }
            changed = true;
        }
        if let Some(ty) = old.result
            && self.ty(module, ty)? != ty
        {
            let (matrices, others): (Vec<Type>, Vec<Type>) =
                old.split().results().iter().partition(|&&it| module.types.as_matrix(it).is_some());
            for ty in split.chain(matrices) {
                params.push(Param::new(
                    Name::EMPTY,
                    self.passed(module, ty)?,
                    Qualifiers::default(),
                ));
            }
            (result, changed) = (self.result(module, &others)?, true);
        }
        if changed {
            module.retype_function(function, params, result)?;
        }
        Ok(changed)
    }

    /// A type that is returned as these values.
    fn result(&mut self, module: &mut Module, values: &[Type]) -> Result<Option<Type>, Error> {
        let mut members = Vec::new();
        for &ty in values {
            members.push(Member::new(Name::EMPTY, self.ty(module, ty)?, Qualifiers::default()));
        }
        Ok(match members[..] {
            [] => None,
            [only] => Some(only.ty),
            _ => Some(module.types.add_struct(Name::EMPTY, StructFlags::empty(), &mut members)?),
        })
    }
}
