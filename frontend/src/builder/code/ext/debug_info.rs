//! The non-semantic sets that leave a trace: source lines and debug printf.

use spirv::{NonsemanticDebugprintfOp as Printf, NonsemanticShaderDebuginfo100Op as Debug};

use super::{Set, fail_with_instruction};
use crate::builder::prelude::*;

impl<'w> Builder<'w> {
    /// Debug information that is not well formed is ignored, as it has no meaning to get wrong.
    pub(super) fn shader_debug_info(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        match (Debug::from_u32(number), operands.rest()) {
            (Some(Debug::DebugSource), &[file, ..]) => {
                if let Meaning::String(path) = self.ids.get(file).meaning {
                    return self.define_as(Meaning::DebugSource(path));
                }
            }
            (Some(Debug::DebugLine), &[source, line, _last_line, column, ..]) => {
                if let (Meaning::DebugSource(path), Ok(line), Ok(column)) = (
                    self.ids.get(source).meaning,
                    self.constant_u32(line),
                    self.constant_u32(column),
                ) {
                    self.set_line(path, line, column);
                }
            }
            (Some(Debug::DebugNoLine), _) => self.origin.line = None,
            _ => {}
        }
        self.define_as(Meaning::Nothing)
    }

    pub(super) fn debug_printf(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        let Some(Printf::DebugPrintf) = Printf::from_u32(number) else {
            return Err(fail_with_instruction(Set::DebugPrintf, number));
        };
        let format = self.stored_string(self.string_place(operands.id()?)?);
        self.charge(self.module.text(format).len() / 16)?;
        self.direct_with(operands, Op::DebugPrintf, &[Attr::Format(format)])?;
        self.define_as(Meaning::Nothing)
    }
}
