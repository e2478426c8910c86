//! Makes errors and warnings, and gives them their place.

use rspirv::grammar::OperandKind;
use spv2ir_ir::TypeError;

use crate::builder::prelude::*;
use crate::grammar;
use crate::{DiagnosticKind, Error, Severity, SourcePosition, limits};

/// A name with its number, or the number alone.
pub fn named(name: Option<String>, number: u32) -> String {
    name.map_or_else(|| number.to_string(), |name| format!("{name} ({number})"))
}

pub fn opcode_name(opcode: u16) -> Option<String> {
    grammar::opcode(opcode).map(|info| format!("Op{}", info.name))
}

pub fn enumerant_name(kind: OperandKind, value: u32) -> String {
    named(grammar::enumerant(kind, value).map(|enumerant| enumerant.name.into()), value)
}

/// What a message calls an operand kind: `ExecutionModel` is "execution model".
pub fn kind_name(kind: OperandKind) -> String {
    match kind {
        OperandKind::Dim => "Dim".into(),
        OperandKind::BuiltIn => "built-in".into(),
        _ => spaced_words(&format!("{kind:?}").replace("FP", "Float")),
    }
}

pub fn spaced_words(name: &str) -> String {
    let spaced = name.chars().flat_map(|letter| {
        letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase())
    });
    spaced.skip(1).collect()
}

impl From<TypeError> for Error {
    fn from(error: TypeError) -> Self {
        match error {
            TypeError::Malformed => error!(Invalid, "{error}"),
            _ => error!(Limit, "{error}"),
        }
    }
}

impl Builder<'_> {
    #[cold]
    pub fn fail_with_opcode(&self, opcode: u16) -> Error {
        let needs = grammar::opcode(opcode).and_then(|info| info.requirement.capabilities.first());
        let feature = needs
            .map(|&it| format!(", of the capability {}", grammar::capability_name(it)))
            .unwrap_or_default();
        let name = named(opcode_name(opcode), opcode.into());
        error!(Unsupported, "Unhandled opcode: {name}{feature}")
    }

    #[cold]
    pub fn fail_with_decoration(&self, decoration: u32) -> Error {
        self.fail_with_enum(OperandKind::Decoration, decoration)
    }

    #[cold]
    pub fn fail_with_enum(&self, kind: OperandKind, value: u32) -> Error {
        error!(Unsupported, "Unhandled {}: {}", kind_name(kind), enumerant_name(kind, value))
    }

    #[cold]
    pub fn misplaced(&self, opcode: u16, place: &str) -> Error {
        error!(Invalid, "{} cannot stand {place}", named(opcode_name(opcode), opcode.into()))
    }

    #[cold]
    pub fn warn(&mut self, error: Error) {
        if self.warnings.len() < limits::WARNINGS {
            let error = self.with_opcode(error);
            if self.warnings.iter().all(|earlier| earlier.message != error.0.first.message) {
                let mut warning = crate::Diagnostic::from(self.with_place(error));
                warning.severity = Severity::Warning;
                self.warnings.push(warning);
            }
        }
    }

    /// Gives an error the place of the instruction being read.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        self.with_place(self.with_opcode(error))
    }

    fn with_opcode(&self, mut error: Error) -> Error {
        let first_word =
            self.words.get(self.origin.word as usize).filter(|_| self.origin.word != 0);
        if let Some(name) = first_word.and_then(|&word| opcode_name(word as u16))
            && matches!(error.0.first.kind, DiagnosticKind::Invalid | DiagnosticKind::Limit)
            && !error.0.first.message.starts_with(&name)
        {
            error.0.first.message.insert_str(0, &format!("{name}: "));
        }
        error.0.first.vuid.take_if(|_| self.options.target_env.is_none());
        if let Some(vuid) = &error.0.first.vuid {
            error.0.first.message = format!("{} [{vuid}]", error.0.first.message);
        }
        error
    }

    fn with_place(&self, mut error: Error) -> Error {
        if self.origin.word == 0 {
            return error;
        }
        error.0.first.word_offset = Some(self.origin.word as usize);
        let function = self
            .functions
            .iter()
            .find(|function| (function.at..=function.end).contains(&self.origin.word));
        error.0.first.function = function.map(|function| match self.name_of(function.id) {
            name if name.is_empty() => format!("%{}", function.id),
            name => self.module.text(name).to_owned(),
        });
        error.0.first.source = self.origin.line.map(|id| {
            let line = self.module.source_line(id);
            SourcePosition {
                file: self.module.source_path(line.file).into(),
                line: line.line,
                column: line.column,
            }
        });
        error
    }
}
