//! What decorations say about a result, and about a declaration.

use rspirv::grammar::OperandKind;
use spirv::{Capability, Decoration, FPFastMathMode};
use spv2ir_ir::{BuiltIn, FastMath, Linkage, QualifierFlags, Qualifiers, Rounding};

use super::prelude::*;
use super::requirements::map_bits;
use crate::grammar::newer;

/// The qualifiers that pass from a declaration to each access.
pub(super) const INHERITED: Access = Access::VOLATILE.union(Access::COHERENT);

fn access_of(decoration: Decoration) -> Access {
    match decoration {
        Decoration::Volatile => Access::VOLATILE,
        Decoration::Coherent => Access::COHERENT,
        Decoration::Restrict => Access::RESTRICT,
        Decoration::Aliased => Access::ALIASED,
        Decoration::NonWritable | Decoration::Constant => Access::READ_ONLY,
        Decoration::NonReadable => Access::WRITE_ONLY,
        _ => Access::empty(),
    }
}

fn flag_of(decoration: Decoration) -> QualifierFlags {
    match decoration {
        Decoration::Flat => QualifierFlags::FLAT,
        Decoration::NoPerspective => QualifierFlags::NO_PERSPECTIVE,
        Decoration::Centroid => QualifierFlags::CENTROID,
        Decoration::Sample => QualifierFlags::SAMPLE,
        Decoration::PerVertexKHR => QualifierFlags::PER_VERTEX,
        Decoration::ExplicitInterpAMD => QualifierFlags::EXPLICIT_INTERPOLATION,
        Decoration::Patch => QualifierFlags::PATCH,
        Decoration::PerPrimitiveEXT => QualifierFlags::PER_PRIMITIVE,
        Decoration::PerViewNV => QualifierFlags::PER_VIEW,
        Decoration::PerTaskNV => QualifierFlags::PER_TASK,
        Decoration::Invariant => QualifierFlags::INVARIANT,
        Decoration::RelaxedPrecision => QualifierFlags::RELAXED,
        Decoration::RestrictPointer => QualifierFlags::RESTRICT_POINTER,
        Decoration::AliasedPointer => QualifierFlags::ALIASED_POINTER,
        Decoration::PassthroughNV => QualifierFlags::PASSTHROUGH,
        Decoration::OverrideCoverageNV => QualifierFlags::OVERRIDE_COVERAGE,
        Decoration::ViewportRelativeNV => QualifierFlags::VIEWPORT_RELATIVE,
        Decoration::WeightTextureQCOM => QualifierFlags::WEIGHT_TEXTURE,
        Decoration::BlockMatchTextureQCOM => QualifierFlags::BLOCK_MATCH_TEXTURE,
        _ => QualifierFlags::empty(),
    }
}

impl<'w> Builder<'w> {
    #[inline(never)]
    pub(super) fn read_result_decorations(&mut self, id: Id) -> Result {
        self.for_each_decoration(id, |builder, decoration, mut operands| {
            let flag = match decoration {
                Decoration::RelaxedPrecision => Flags::RELAXED,
                Decoration::NoContraction => Flags::EXACT,
                // The IR's flags promise that nothing wraps, which is more than poison does.
                Decoration::NoSignedWrap | Decoration::NoUnsignedWrap
                    if builder.declared.has_number(newer::POISON_FREEZE) =>
                {
                    Flags::empty()
                }
                Decoration::NoSignedWrap => Flags::NO_SIGNED_WRAP,
                Decoration::NoUnsignedWrap => Flags::NO_UNSIGNED_WRAP,
                Decoration::SaturatedConversion
                | Decoration::SaturatedToLargestFloat8NormalConversionEXT => Flags::SATURATE,
                _ => Flags::empty(),
            };
            builder.outcome.flags |= flag;
            builder.outcome.access |= access_of(decoration) & INHERITED;
            match decoration {
                Decoration::NonUniform => builder.outcome.is_non_uniform = true,
                Decoration::FPRoundingMode => {
                    builder.outcome.rounding = Rounding::from_code(operands.literal()?)
                }
                Decoration::FPFastMathMode => {
                    builder.outcome.fast_math = Some(builder.fast_math(operands.literal()?)?)
                }
                _ => {}
            }
            Ok(())
        })
    }

    #[cold]
    pub(super) fn mark_non_uniform(&mut self, object: Object) -> Result {
        match object.repr {
            Repr::One(value) | Repr::Memory(value) => self.non_uniform.extend([value]),
            Repr::Split(_) => {
                let leaves = self.leaves_of(object)?;
                self.non_uniform.extend(leaves);
            }
            Repr::Constant(_) => {}
        }
        Ok(())
    }

    /// Turns the marks of the whole module into flags. With descriptor heaps, all counts as marked.
    pub(super) fn flag_non_uniform(&mut self) {
        if self.declared.has(Capability::DescriptorHeapEXT) {
            self.non_uniform.extend(self.module.insts().flat_map(|inst| inst.operands()));
        }
        if !self.non_uniform.is_empty() {
            self.module.spread_non_uniform(self.non_uniform.drain());
        }
    }

    pub(super) fn fast_math(&mut self, mask: u32) -> Result<FastMath> {
        const FLAGS: &[(u32, FastMath)] = &[
            (FPFastMathMode::NOT_NAN.bits(), FastMath::NO_NAN),
            (FPFastMathMode::NOT_INF.bits(), FastMath::NO_INF),
            (FPFastMathMode::NSZ.bits(), FastMath::NO_SIGNED_ZERO),
            (FPFastMathMode::ALLOW_RECIP.bits(), FastMath::RECIPROCAL),
            (FPFastMathMode::FAST.bits(), FastMath::all()),
            (FPFastMathMode::ALLOW_CONTRACT.bits(), FastMath::CONTRACT),
            (FPFastMathMode::ALLOW_REASSOC.bits(), FastMath::REASSOCIATE),
            (FPFastMathMode::ALLOW_TRANSFORM.bits(), FastMath::TRANSFORM),
        ];
        self.check_mask(OperandKind::FPFastMathMode, mask, FPFastMathMode::all().bits())?;
        Ok(map_bits(mask, FLAGS))
    }

    /// The qualifiers and linkage of a variable, a parameter or a function.
    #[inline(always)]
    pub(super) fn declaration_of(&mut self, id: Id) -> Result<(Qualifiers, Linkage)> {
        let (mut qualifiers, mut linkage) = (Qualifiers::default(), Linkage::Internal);
        self.for_each_decoration(id, |builder, decoration, mut operands| {
            if decoration != Decoration::LinkageAttributes {
                return builder.qualify(&mut qualifiers, decoration, operands);
            }
            builder.charge(operands.len())?;
            let symbol = builder.add_text(operands.string()?);
            linkage = match spirv::LinkageType::from_u32(operands.literal()?) {
                Some(spirv::LinkageType::Import) => Linkage::Import(symbol),
                Some(spirv::LinkageType::LinkOnceODR) => Linkage::LinkOnce(symbol),
                _ => Linkage::Export(symbol),
            };
            Ok(())
        })?;
        Ok((qualifiers, linkage))
    }

    #[inline]
    pub(super) fn qualify(
        &mut self,
        qualifiers: &mut Qualifiers,
        decoration: Decoration,
        mut operands: Operands<'w>,
    ) -> Result {
        let slot = match decoration {
            Decoration::DescriptorSet => &mut qualifiers.set,
            Decoration::Binding => &mut qualifiers.binding,
            Decoration::InputAttachmentIndex => &mut qualifiers.attachment,
            Decoration::Location => &mut qualifiers.location,
            Decoration::Component => &mut qualifiers.component,
            Decoration::Index => &mut qualifiers.blend_index,
            Decoration::Offset | Decoration::OffsetIdEXT => &mut qualifiers.offset,
            Decoration::XfbBuffer => &mut qualifiers.xfb_buffer,
            Decoration::XfbStride => &mut qualifiers.xfb_stride,
            Decoration::Stream => &mut qualifiers.stream,
            Decoration::Alignment | Decoration::AlignmentId => &mut qualifiers.align,
            Decoration::BuiltIn => {
                qualifiers.builtin = BuiltIn::from_code(operands.literal()?);
                return Ok(());
            }
            Decoration::FuncParamAttr => {
                return self.qualify_parameter(qualifiers, operands.literal()?);
            }
            _ => {
                qualifiers.access |= access_of(decoration);
                qualifiers.flags |= flag_of(decoration);
                return Ok(());
            }
        };
        let value = match decoration {
            Decoration::OffsetIdEXT | Decoration::AlignmentId => {
                self.constant_u32(operands.id()?)?
            }
            _ => operands.literal()?,
        };
        *slot = Some(value);
        ensure!(
            qualifiers.align.is_none_or(u32::is_power_of_two),
            "its alignment {value} is not a power of two"
        );
        Ok(())
    }

    fn qualify_parameter(&mut self, qualifiers: &mut Qualifiers, number: u32) -> Result {
        use spirv::FunctionParameterAttribute::{self, *};
        match FunctionParameterAttribute::from_u32(number) {
            Some(Zext) => qualifiers.flags |= QualifierFlags::ZERO_EXTEND,
            Some(Sext) => qualifiers.flags |= QualifierFlags::SIGN_EXTEND,
            Some(ByVal) => qualifiers.flags |= QualifierFlags::BY_VALUE,
            Some(Sret) => qualifiers.flags |= QualifierFlags::STRUCT_RETURN,
            Some(NoCapture) => qualifiers.flags |= QualifierFlags::NO_CAPTURE,
            Some(NoAlias) => qualifiers.access |= Access::RESTRICT,
            Some(NoWrite) => qualifiers.access |= Access::READ_ONLY,
            Some(NoReadWrite) => qualifiers.access |= Access::READ_ONLY | Access::WRITE_ONLY,
            _ => return Err(self.fail_with_enum(OperandKind::FunctionParameterAttribute, number)),
        }
        Ok(())
    }
}
