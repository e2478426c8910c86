//! What decorations say about a variable, a parameter, a member or a function.

use rspirv::grammar::OperandKind;
use spirv::Decoration;
use spv2ir_ir::{BuiltIn, Linkage, QualifierFlags, Qualifiers};

use crate::builder::prelude::*;

fn flag_of(decoration: Decoration) -> QualifierFlags {
    let flag = pairs::QualifierDecorations::to_ir(decoration);
    flag.or(pairs::PointerDecorations::to_ir(decoration)).unwrap_or_default()
}

impl<'w> Builder<'w> {
    /// Fills the qualifiers of a variable, a parameter or a function, and returns its linkage.
    pub fn read_declaration(&mut self, id: Id, qualifiers: &mut Qualifiers) -> Result<Linkage> {
        let mut linkage = Linkage::Internal;
        self.for_each_decoration(id, |builder, decoration, mut operands| {
            if decoration != Decoration::LinkageAttributes {
                return builder.qualify(qualifiers, decoration, operands);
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
        Ok(linkage)
    }

    pub fn qualifiers_of(&mut self, id: Id) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        self.read_declaration(id, &mut qualifiers).map(|_| qualifiers)
    }

    #[inline(always)]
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
                    qualifiers.access |=
                        pairs::AccessDecorations::to_ir(decoration).unwrap_or_default();
                    qualifiers.flags |= flag_of(decoration);
                    if qualifiers.access.intersects(Access::INHERITED) {
                        self.qualified.get_or_insert_default();
                    }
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
