//! Strings, names and source lines.

use rspirv::grammar::OperandKind;
use spv2ir_ir::{Name, SourceFile, SourceLine};

use crate::builder::prelude::*;
use crate::decode::Text;

handlers! {
    Sources {
        String => string(),
        Source => source(),
        SourceContinued | SourceExtension => remark(),
    }
    Names {
        Name => name(),
        MemberName => member_name(),
    }
    Processes { ModuleProcessed => remark(), }
    Either {
        Line => line(),
        NoLine => no_line(),
        Nop => ignore(),
    }
}

/// An OpString. It is stored in the module only once something needs it.
pub struct DebugString<'w> {
    text: Text<'w>,
    name: Option<Name>,
    file: Option<SourceFile>,
}

impl<'w> Builder<'w> {
    fn string(&mut self, operands: &mut Operands<'w>) -> Result {
        self.strings.push(DebugString { text: operands.string()?, name: None, file: None });
        self.define_as(Meaning::String(self.strings.len() as u32 - 1))
    }

    fn source(&mut self, operands: &mut Operands<'w>) -> Result {
        let (language, _version) = (operands.literal()?, operands.literal()?);
        // New languages appear often and change nothing.
        if self.options.strict {
            self.enumerant(OperandKind::SourceLanguage, language)?;
        }
        if let Some(file) = operands.optional() {
            self.string_place(file)?;
        }
        if operands.is_empty() { Ok(()) } else { self.remark(operands) }
    }

    fn remark(&mut self, operands: &mut Operands<'w>) -> Result {
        operands.string().map(drop)
    }

    #[inline(always)]
    fn name(&mut self, operands: &mut Operands<'w>) -> Result {
        self.note_name(operands.len());
        let (target, text) = (operands.id()?, operands.string()?);
        operands.end()?;
        self.ids.get_mut(target)?.name = self.add_text(text);
        Ok(())
    }

    #[inline(always)]
    fn member_name(&mut self, operands: &mut Operands<'w>) -> Result {
        let (target, member) = (operands.id()?, operands.literal()?);
        let name = self.add_text(operands.string()?);
        self.add_note(target, Some(member), NoteKind::MemberName(name), Operands::default())
    }

    fn line(&mut self, operands: &mut Operands<'w>) -> Result {
        let path = self.string_place(operands.id()?)?;
        self.set_line(path, operands.literal()?, operands.literal()?);
        Ok(())
    }

    fn no_line(&mut self, _: &mut Operands<'w>) -> Result {
        self.origin.line = None;
        Ok(())
    }

    pub fn set_line(&mut self, path: u32, line: u32, column: u32) {
        let file = self.strings[path as usize].file.unwrap_or_else(|| {
            let name = self.stored_string(path);
            self.module.add_source_file(name)
        });
        self.strings[path as usize].file = Some(file);
        self.origin.line = Some(self.module.add_source_line(SourceLine::new(file, line, column)));
    }

    pub fn string_place(&self, id: Id) -> Result<u32> {
        match self.ids.get(id).meaning {
            Meaning::String(place) => Ok(place),
            _ => Err(self.not_a(id, "an OpString")),
        }
    }

    pub fn stored_string(&mut self, place: u32) -> Name {
        let DebugString { text, name, .. } = self.strings[place as usize];
        let name = name.unwrap_or_else(|| self.add_text(text));
        self.strings[place as usize].name = Some(name);
        name
    }
}
