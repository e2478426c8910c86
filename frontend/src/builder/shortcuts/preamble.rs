//! Shortcuts for the instructions that nearly every shader opens with, and for names and decorations.

use rspirv::grammar::OperandKind;
use spirv::{AddressingModel, Capability, Decoration, ExecutionMode, MemoryModel, SourceLanguage};
use spv2ir_ir::BuiltIn;

use super::given;
use crate::builder::declare::decorations::NoteKind;
use crate::builder::dispatch::Section;
use crate::builder::prelude::*;
use crate::decode::Text;
use crate::grammar;

/// The decorations that any shader may use, with their number of literals.
#[inline(always)]
fn common_decoration(number: u32) -> Option<(Decoration, usize)> {
    use Decoration::*;
    macro_rules! common {
        ($($literals:literal: $($name:ident)*;)*) => {
            $($(if number == $name as u32 {
                return Some(($name, $literals));
            })*)*
        };
    }
    common! {
        0: RelaxedPrecision Block RowMajor ColMajor Flat NonWritable NonReadable NoContraction;
        1: Offset Location Binding DescriptorSet MatrixStride ArrayStride BuiltIn;
    }
    None
}

impl<'w> Builder<'w> {
    /// Moves on to a section that follows the memory model. An instruction's handler would too.
    #[inline(always)]
    pub(super) fn reach_section(&mut self, section: Section) -> Option<()> {
        given((Section::MemoryModel..=section).contains(&self.section))?;
        self.section = section;
        Some(())
    }

    #[inline(always)]
    fn can_be_noted(&self, target: Id) -> bool {
        target != 0 && self.ids.dense(target).is_some()
    }

    #[inline(always)]
    pub(super) fn quick_capability(&mut self, operands: &[u32]) -> Option<()> {
        given(operands == [Capability::Shader as u32] && self.section == Section::Capabilities)?;
        given(self.options.capabilities.is_none())?;
        self.declared.add_shader();
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_memory_model(&mut self, operands: &[u32]) -> Option<()> {
        given(operands == [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32])?;
        given(self.section < Section::MemoryModel && self.declared.has(Capability::Shader))?;
        given(!self.declared.has_later_feature)?;
        (self.section, self.rules.has_memory_model) = (Section::MemoryModel, true);
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_execution_mode(&mut self, operands: &'w [u32]) -> Option<()> {
        const ORIGIN: u32 = ExecutionMode::OriginUpperLeft as u32;
        const SIZE: u32 = ExecutionMode::LocalSize as u32;
        let (function, mode, literals) = match *operands {
            [function, ORIGIN] => (function, ExecutionMode::OriginUpperLeft, &[][..]),
            [function, SIZE, _, _, _] => (function, ExecutionMode::LocalSize, &operands[2..]),
            _ => return None,
        };
        given(self.declared.has(Capability::Shader) && self.can_be_noted(function))?;
        self.reach_section(Section::Modes)?;
        self.add_note(function, None, NoteKind::Mode(mode), literals.into()).ok()
    }

    #[inline(always)]
    pub(super) fn quick_source(&mut self, operands: &[u32]) -> Option<()> {
        let &[language, _version] = operands else { return None };
        given(!self.options.strict || language <= SourceLanguage::HLSL as u32)?;
        self.reach_section(Section::Sources)
    }

    #[inline(always)]
    pub(super) fn quick_name(&mut self, operands: &'w [u32]) -> Option<()> {
        let (&target, text) = operands.split_first()?;
        let text = Text::ascii(text).filter(|_| self.can_be_noted(target))?;
        self.reach_section(Section::Names)?;
        self.note_name(operands.len());
        self.ids.dense_mut(target)?.name = text.store(&mut self.module);
        Some(())
    }

    #[inline(always)]
    pub(super) fn quick_member_name(&mut self, operands: &'w [u32]) -> Option<()> {
        let &[target, member, ref text @ ..] = operands else { return None };
        let text = Text::ascii(text).filter(|_| self.can_be_noted(target))?;
        self.reach_section(Section::Names)?;
        let name = NoteKind::MemberName(text.store(&mut self.module));
        self.add_note(target, Some(member), name, Operands::default()).ok()
    }

    #[inline(always)]
    pub(super) fn quick_decorate(&mut self, operands: &'w [u32]) -> Option<()> {
        let &[target, ref rest @ ..] = operands else { return None };
        self.quick_decoration(target, None, rest)
    }

    #[inline(always)]
    pub(super) fn quick_member_decorate(&mut self, operands: &'w [u32]) -> Option<()> {
        let &[target, member, ref rest @ ..] = operands else { return None };
        self.quick_decoration(target, Some(member), rest)
    }

    #[inline(always)]
    fn quick_decoration(&mut self, target: Id, member: Option<u32>, rest: &'w [u32]) -> Option<()> {
        let (&number, literals) = rest.split_first()?;
        let (decoration, count) = common_decoration(number)?;
        given(count == literals.len() && self.declared.has(Capability::Shader))?;
        given(decoration != Decoration::BuiltIn || self.is_usual_built_in(*literals.first()?))?;
        given(self.can_be_noted(target))?;
        self.reach_section(Section::Decorations)?;
        self.add_note(target, member, NoteKind::Decoration(decoration), literals.into()).ok()
    }

    #[inline(never)]
    fn is_usual_built_in(&self, number: u32) -> bool {
        let enumerant = grammar::enumerant(OperandKind::BuiltIn, number);
        BuiltIn::from_code(number).is_some()
            && enumerant.is_some_and(|enumerant| self.declared.suffices(enumerant.sufficient))
    }
}
