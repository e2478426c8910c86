//! The result that the current instruction is to define, and what its decorations ask.

use rspirv::grammar::OperandKind;
use spirv::{Capability, Decoration, FPFastMathMode};
use spv2ir_ir::{FastMath, Rounding};

use crate::builder::prelude::*;
use crate::grammar::numbers::capability;

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub id: Id,
    pub ty: TypeId,
    /// The IR type of a result that is not an aggregate.
    pub value: Option<Type>,
    pub flags: Flags,
    pub is_non_uniform: bool,
    pub access: Access,
    pub rounding: Option<Rounding>,
    pub fast_math: Option<FastMath>,
}

impl Builder<'_> {
    /// Starts a result that has no type.
    #[inline(always)]
    pub fn start_declaration(&mut self, id: Id) -> Result {
        self.outcome.id = id;
        self.check_undefined(id)
    }

    /// Starts a result of a type, whose values have the IR type `value`.
    #[inline(always)]
    pub fn start_result(&mut self, id: Id, ty: TypeId, value: Option<Type>) -> Result {
        self.outcome = Outcome { id, ty, value, ..Outcome::default() };
        if self.ids.is_blank(id) { Ok(()) } else { self.read_result_notes(id) }
    }

    #[cold]
    fn read_result_notes(&mut self, id: Id) -> Result {
        // Else the handler would blame it for the decorations of the first definition.
        self.check_undefined(id)?;
        if self.options.fix_storage_class
            && let Some(ty) = self.repaired_type(id)
        {
            (self.outcome.ty, self.outcome.value) = (ty, self.info(ty).value);
        }
        self.for_each_decoration(id, |builder, decoration, mut operands| {
            let outcome = &mut builder.outcome;
            match decoration {
                Decoration::NonUniform => outcome.is_non_uniform = true,
                Decoration::FPRoundingMode => {
                    outcome.rounding = Rounding::from_code(operands.literal()?)
                }
                Decoration::FPFastMathMode => {
                    builder.outcome.fast_math = Some(builder.fast_math(operands.literal()?)?)
                }
                // The IR's flags promise that nothing wraps, which is more than poison does.
                Decoration::NoSignedWrap | Decoration::NoUnsignedWrap
                    if builder.declared.has_number(capability::PoisonFreezeKHR) => {}
                _ => {
                    outcome.flags |=
                        pairs::ResultDecorations::to_ir(decoration).unwrap_or_default();
                    outcome.access |= pairs::AccessDecorations::to_ir(decoration)
                        .unwrap_or_default()
                        & Access::INHERITED;
                }
            }
            Ok(())
        })
    }

    /// The IR type of the result, which is not an aggregate.
    #[inline(always)]
    pub fn result_type(&self) -> Result<Type> {
        self.outcome.value.ok_or_else(|| self.not_a_value_type(self.outcome.ty))
    }

    pub fn fast_math(&mut self, mask: u32) -> Result<FastMath> {
        self.check_mask(OperandKind::FPFastMathMode, mask, FPFastMathMode::all().bits())?;
        let is_fast = mask & FPFastMathMode::FAST.bits() != 0;
        Ok(if is_fast { FastMath::all() } else { pairs::flags_of(mask, pairs::FastMathModes::ALL) })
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

    #[cold]
    pub fn mark_qualified(&mut self, value: Value, access: Access) {
        *self.qualified.get_or_insert_default().entry(value).or_default() |= access;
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
}
