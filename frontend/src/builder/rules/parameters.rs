//! The parameters that the grammar gives a decoration or an execution mode.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use spv2ir_ir::BuiltIn;

use crate::builder::prelude::*;
use crate::grammar::Enumerant;

impl<'w> Builder<'w> {
    /// Steps over the parameters of a decoration or an execution mode.
    #[inline(always)]
    pub fn check_parameters(
        &mut self,
        enumerant: &Enumerant,
        operands: &mut Operands<'w>,
        takes_ids: bool,
    ) -> Result {
        for parameter in enumerant.parameters {
            if parameter.quantifier != OperandQuantifier::One && operands.is_empty() {
                break;
            }
            let is_id = matches!(parameter.kind, OperandKind::IdRef | OperandKind::IdScope);
            ensure!(
                is_id == takes_ids,
                "{} needs the other form of this instruction, as its operands {} ids",
                enumerant.name,
                if is_id { "are" } else { "are not" }
            );
            match parameter.kind {
                OperandKind::LiteralString => operands.string().map(drop)?,
                OperandKind::LiteralInteger => operands.literal().map(drop)?,
                kind => self.check_parameter(kind, operands.literal()?)?,
            }
        }
        Ok(())
    }

    fn check_parameter(&mut self, kind: OperandKind, word: u32) -> Result {
        match kind {
            OperandKind::IdRef | OperandKind::IdScope => Ok(()),
            OperandKind::FPFastMathMode => self.fast_math(word).map(drop),
            OperandKind::BuiltIn => self.check_built_in(word),
            OperandKind::LinkageType => {
                self.enum_value(kind, word, spirv::LinkageType::from_u32).map(drop)
            }
            _ => self.enumerant(kind, word).map(drop),
        }
    }

    fn check_built_in(&mut self, number: u32) -> Result {
        match BuiltIn::from_code(number) {
            // Compilers declare these in every vertex block, and their capability only when they are used.
            Some(BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => Ok(()),
            built_in => self.enum_value(OperandKind::BuiltIn, number, |_| built_in).map(drop),
        }
    }
}
