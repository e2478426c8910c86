//! What decorations say about a result, and about a declaration.

use rspirv::grammar::OperandKind;
use spirv::{Capability, Decoration, FPFastMathMode};
use spv2ir_ir::{BuiltIn, FastMath, Linkage, QualifierFlags, Qualifiers, Rounding};

use crate::builder::prelude::*;
use crate::grammar::numbers::capability;

/// The qualifiers that pass from a declaration to each access.
pub const INHERITED: Access = Access::VOLATILE.union(Access::COHERENT);

fn access_of(decoration: Decoration) -> Access {
    pairs::AccessDecorations::to_ir(decoration).unwrap_or_default()
}

fn flag_of(decoration: Decoration) -> QualifierFlags {
    let flag = pairs::QualifierDecorations::to_ir(decoration);
    flag.or(pairs::PointerDecorations::to_ir(decoration)).unwrap_or_default()
}

impl<'w> Builder<'w> {
    #[inline(never)]
    pub fn read_result_decorations(&mut self, id: Id) -> Result {
        self.for_each_decoration(id, |builder, decoration, mut operands| {
            let flag = match decoration {
                // The IR's flags promise that nothing wraps, which is more than poison does.
                Decoration::NoSignedWrap | Decoration::NoUnsignedWrap
                    if builder.declared.has_number(capability::PoisonFreezeKHR) =>
                {
                    Flags::empty()
                }
                _ => pairs::ResultDecorations::to_ir(decoration).unwrap_or_default(),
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
    pub fn mark_non_uniform(&mut self, object: Object) -> Result {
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
    pub fn flag_non_uniform(&mut self) {
        if self.declared.has(Capability::DescriptorHeapEXT) {
            self.non_uniform.extend(self.module.insts().flat_map(|inst| inst.operands()));
        }
        if !self.non_uniform.is_empty() {
            self.module.spread_non_uniform(self.non_uniform.drain());
        }
    }

    pub fn fast_math(&mut self, mask: u32) -> Result<FastMath> {
        self.check_mask(OperandKind::FPFastMathMode, mask, FPFastMathMode::all().bits())?;
        let is_fast = mask & FPFastMathMode::FAST.bits() != 0;
        Ok(if is_fast { FastMath::all() } else { pairs::flags_of(mask, pairs::FastMathModes::ALL) })
    }

    /// The qualifiers and linkage of a variable, a parameter or a function.
    #[inline(always)]
    pub fn declaration_of(&mut self, id: Id) -> Result<(Qualifiers, Linkage)> {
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
    pub fn qualify(
        &mut self,
        qualifiers: &mut Qualifiers,
        decoration: Decoration,
        mut operands: Operands<'w>,
    ) -> Result {
        let slot = match decoration {
            Decoration::OffsetIdEXT => &mut qualifiers.offset,
            Decoration::Alignment | Decoration::AlignmentId => &mut qualifiers.align,
            Decoration::BuiltIn => {
                qualifiers.builtin = BuiltIn::from_code(operands.literal()?);
                return Ok(());
            }
            Decoration::FuncParamAttr => {
                return self.qualify_parameter(qualifiers, operands.literal()?);
            }
            _ => match pairs::qualifier_slot(qualifiers, decoration) {
                Some(slot) => slot,
                None => {
                    qualifiers.access |= access_of(decoration);
                    qualifiers.flags |= flag_of(decoration);
                    return Ok(());
                }
            },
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
