//! Constants, which are declared with the signs and in the form of the place that takes them.

use spirv::{Capability, Op as Spv};
use spv2ir_ir::{Constant, MemoryModel, Scalar, Scope, Sign, Type, TypeKind, Types, Value};

use super::section::{MAX_WORDS, Words};
use super::types::Form;
use super::{Id, Writer};

/// The words of declarations after which a repeated constant is no longer spelt out.
const MAX_SPELT_OUT: usize = 1 << 20;

fn is_descriptor(types: &Types, ty: Type) -> bool {
    use TypeKind::{AccelerationStructure, Image, SampledImage, Sampler};
    matches!(types.kind(ty), Image(_) | SampledImage(_) | Sampler | AccelerationStructure)
}

impl Writer<'_> {
    pub(super) fn uint(&mut self, number: u32) -> Id {
        self.scalar(Type::I32, number.into())
    }

    pub(super) fn scope(&mut self, scope: Scope) -> Id {
        let is_vulkan = self.module.memory_model == MemoryModel::Vulkan;
        match scope {
            Scope::Device if is_vulkan => {
                self.needs.capability(Capability::VulkanMemoryModelDeviceScope);
            }
            Scope::ShaderCall => self.needs.capability(Capability::RayTracingKHR),
            _ => {}
        }
        self.uint(scope.code())
    }

    pub(super) fn undef(&mut self, ty: Id) -> Id {
        self.declare_constant(Spv::Undef, ty, &[])
    }

    pub(super) fn scalar(&mut self, ty: Type, bits: u64) -> Id {
        let id = self.computed_type(ty);
        let scalar = ty.element().unwrap_or(Scalar::Bool);
        let is_signed = ty.sign() == Some(Sign::Signed);
        let bits = if is_signed { scalar.sign_extend(bits) as u64 } else { bits & scalar.mask() };
        match scalar.bits() {
            1 if bits == 0 => self.declare_constant(Spv::ConstantFalse, id, &[]),
            1 => self.declare_constant(Spv::ConstantTrue, id, &[]),
            64 => self.declare_constant(Spv::Constant, id, &[bits as u32, (bits >> 32) as u32]),
            _ => self.declare_constant(Spv::Constant, id, &[bits as u32]),
        }
    }

    /// A scalar or a vector with these components.
    pub(super) fn components(&mut self, ty: Type, bits: &[u64]) -> Id {
        let ids: Words = bits.iter().map(|&bits| self.scalar(ty.with_count(1), bits)).collect();
        if let [only] = ids[..] {
            return only;
        }
        let ty = self.bare(ty);
        self.declare_constant(Spv::ConstantComposite, ty, &ids)
    }

    /// A scalar or a vector whose every component is `bits`.
    pub(super) fn splat(&mut self, ty: Type, bits: u64) -> Id {
        self.components(ty, &[bits; Type::MAX_COMPONENTS as usize][..ty.count() as usize])
    }

    /// The constant `value`, as a `ty` in `form`.
    pub(super) fn constant(&mut self, value: Value, ty: Type, form: Form) -> Id {
        let type_id = self.ty(ty, form);
        if let Some(&id) = self.declarations.constants.get(&(value, type_id)) {
            return id;
        }
        self.need_arithmetic(ty);
        let types = &self.module.types;
        let id = match self.module.as_constant(value) {
            Some(Constant::Undef) => self.undef(type_id),
            Some(Constant::Zero) if is_descriptor(types, ty) => {
                self.refuse(format_args!("a null {}", self.module.display_type(ty)))
            }
            Some(Constant::Zero) => self.declare_constant(Spv::ConstantNull, type_id, &[]),
            Some(Constant::Bits(bits)) if ty.is_numeric() => self.components(ty, bits),
            Some(Constant::Bits(bits)) => self.components(self.module.type_of(value), bits),
            Some(Constant::Open(_)) if ty.is_numeric() => self.open_constant(value, ty),
            Some(Constant::Open(_)) => self.open_constant(value, self.module.type_of(value)),
            Some(Constant::Aggregate(children)) => {
                let child_types = (0..).map_while(|index| types.child(ty, index));
                let ids: Vec<_> = (children.iter().zip(child_types))
                    .map(|(&child, (ty, _))| self.constant(child, ty, form))
                    .collect();
                self.composite(Spv::ConstantComposite, type_id, &ids)
            }
            Some(Constant::Repeat(child)) => {
                let child = self.constant(child, types.element(ty).unwrap_or(ty), form);
                let unknown = if types.is_aggregate(ty) { MAX_WORDS } else { 1 };
                self.repeated(
                    type_id,
                    child,
                    types.child_count(ty).map_or(unknown, |it| it as usize),
                )
            }
            None if self.values.id(value).is_some() => self.values.id(value).unwrap_or(0),
            _ => self.refuse("a constant address or sampler"),
        };
        self.declarations.constants.insert((value, type_id), id);
        id
    }

    fn repeated(&mut self, ty: Id, child: Id, count: usize) -> Id {
        if count + 3 > MAX_WORDS || self.out.globals.len() > MAX_SPELT_OUT {
            return self.composite(Spv::ConstantCompositeReplicateEXT, ty, &[child]);
        }
        self.composite(Spv::ConstantComposite, ty, &vec![child; count])
    }
}
