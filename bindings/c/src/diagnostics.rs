//! Errors and warnings, as data.

use std::ffi::c_char;

use spv2ir::{Message, Severity};
use spv2ir_float_modes::DefaultFloatModes;

use crate::handles::spv2ir_diagnostics;
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;

#[derive(Default)]
pub struct Diagnostics {
    messages: Vec<Message>,
    strings: Strings,
}

impl Diagnostics {
    pub fn add(&mut self, message: impl Into<Box<Message>>) {
        let mut first = *message.into();
        let others = std::mem::take(&mut first.others);
        self.messages.extend([first].into_iter().chain(others));
    }

    pub fn refuse(&mut self, error: impl Into<Box<Message>>) -> spv2ir_status {
        self.add(error);
        SPV2IR_ERROR_REFUSED
    }

    /// For an error in a text.
    pub fn refuse_at(
        &mut self,
        kind: &'static str,
        message: &str,
        line: usize,
        column: usize,
    ) -> spv2ir_status {
        let mut error = Message::error(kind, message);
        (error.line, error.column) = (Some(line), Some(column));
        self.refuse(error)
    }
}

/// Runs `work`, and gives the caller its diagnostics, if there are any and the caller wants them.
pub unsafe fn report(
    out: *mut spv2ir_diagnostics,
    work: impl FnOnce(&mut Diagnostics) -> spv2ir_status,
) -> spv2ir_status {
    let _modes = DefaultFloatModes::enter();
    let mut notes = Diagnostics::default();
    let status = guard(|| Ok(work(&mut notes))).unwrap_or_else(|status| status);
    let create =
        || Ok(if notes.messages.is_empty() { Default::default() } else { Object::create(notes) });
    unsafe { answer(out, create) };
    status
}

/// What kind of problem a diagnostic reports.
#[repr(C)]
pub enum spv2ir_diagnostic_kind {
    /// It is of a kind that this header does not name.
    SPV2IR_DIAGNOSTIC_OTHER = 0,
    /// The input is not in its format.
    SPV2IR_DIAGNOSTIC_MALFORMED = 1,
    /// The module breaks a rule.
    SPV2IR_DIAGNOSTIC_INVALID = 2,
    /// The module uses something that is not translated, or that the GPU or the output lacks.
    SPV2IR_DIAGNOSTIC_UNSUPPORTED = 3,
    /// The module passes a limit.
    SPV2IR_DIAGNOSTIC_LIMIT = 4,
    /// What the caller gave is wrong, or does not fit the module.
    SPV2IR_DIAGNOSTIC_OPTIONS = 5,
    /// Modules or stages do not fit each other.
    SPV2IR_DIAGNOSTIC_LINK = 6,
    /// spv2ir has a bug.
    SPV2IR_DIAGNOSTIC_INTERNAL = 7,
}

fn kind(name: &str) -> spv2ir_diagnostic_kind {
    use spv2ir_diagnostic_kind::*;
    match name {
        "malformed" => SPV2IR_DIAGNOSTIC_MALFORMED,
        "invalid" => SPV2IR_DIAGNOSTIC_INVALID,
        "unsupported" => SPV2IR_DIAGNOSTIC_UNSUPPORTED,
        "limit" => SPV2IR_DIAGNOSTIC_LIMIT,
        "options" => SPV2IR_DIAGNOSTIC_OPTIONS,
        "link" => SPV2IR_DIAGNOSTIC_LINK,
        "internal" => SPV2IR_DIAGNOSTIC_INTERNAL,
        _ => SPV2IR_DIAGNOSTIC_OTHER,
    }
}

/// An error or a warning. A string that is unknown is empty, and a number that is unknown is 0.
#[repr(C)]
pub struct spv2ir_diagnostic {
    /// What is wrong.
    message: *const c_char,
    /// The name of the broken rule in the Vulkan specification.
    vuid: *const c_char,
    /// The function that the instruction is in.
    function: *const c_char,
    /// The source file that the module's debug information gives.
    source_file: *const c_char,
    /// Where the instruction is in the SPIR-V.
    word_offset: usize,
    /// The place in a text that was read, counted from 1.
    line: usize,
    column: usize,
    /// The place in `source_file`.
    source_line: u32,
    source_column: u32,
    kind: spv2ir_diagnostic_kind,
    /// 1 for an error, and 0 for a warning.
    is_error: u32,
}

/// Gives one diagnostic of a list.
///
/// Ownership: the list lends the strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_diagnostics_get(
    diagnostics: spv2ir_diagnostics,
    index: usize,
    info: *mut spv2ir_diagnostic,
    info_size: usize,
) -> spv2ir_status {
    let describe = |Diagnostics { messages, strings }: &Diagnostics| {
        let message = nth(messages, index)?;
        let (source, lend) =
            (message.source.as_ref(), |it: Option<&String>| strings.lend(it.map_or("", |it| it)));
        Ok(spv2ir_diagnostic {
            message: strings.lend(&message.message),
            vuid: lend(message.vuid.as_ref()),
            function: lend(message.function.as_ref()),
            source_file: lend(source.map(|it| &it.file)),
            word_offset: message.word_offset.unwrap_or(0),
            line: message.line.unwrap_or(0),
            column: message.column.unwrap_or(0),
            source_line: source.map_or(0, |it| it.line),
            source_column: source.map_or(0, |it| it.column),
            kind: kind(message.kind),
            is_error: (message.severity != Severity::Warning).into(),
        })
    };
    unsafe { answer_sized(info, info_size, || diagnostics.read(describe)) }
}

/// Frees a list of diagnostics.
///
/// Ownership: it ends the handle, and the strings that the list has lent.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_diagnostics_destroy(diagnostics: spv2ir_diagnostics) -> spv2ir_status {
    diagnostics.destroy()
}
