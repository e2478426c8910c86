//! A module behind its handle: making, copying and changing it.

use std::ffi::{c_char, c_void};

use spv2ir::Message;
use spv2ir::ir::{Module, Name};

use crate::diagnostics::report;
use crate::handles::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::read::Facts;
use crate::status::*;

/// A module between two changes, with all that C has borrowed from it.
pub struct View {
    pub module: Module,
    pub stamp: Stamp,
    pub strings: Strings,
    pub facts: Facts,
}

impl View {
    fn new(module: Module) -> Self {
        Self { module, stamp: Stamp::new(), strings: Strings::default(), facts: Facts::default() }
    }

    pub fn take<P: Part>(&self, handle: P) -> Result<P::Target> {
        self.stamp.take(&self.module, handle)
    }

    pub fn name(&self, name: impl Into<Option<Name>>) -> *const c_char {
        self.strings.lend(name.into().map_or("", |it| self.module.text(it)))
    }
}

impl spv2ir_module {
    pub fn new(module: Module) -> Self {
        Self::create(Some(View::new(module)))
    }

    pub fn view<R>(self, work: impl FnOnce(&View) -> Result<R>) -> Result<R> {
        self.read(|view| work(view.as_ref().ok_or(SPV2IR_ERROR_BROKEN)?))
    }
}

/// Takes modules out of their handles for `work`, and puts them back only if it succeeds: one that a
/// pass has left half changed may not verify.
pub fn change(handles: &[spv2ir_module], work: impl FnOnce(&mut [Module]) -> Result) -> Result {
    let cells = handles.iter().map(|it| it.cell()).collect::<Result<Vec<_>>>()?;
    let mut locks = cells.iter().map(|it| it.exclusive()).collect::<Result<Vec<_>>>()?;
    let slots = locks.iter_mut().map(|it| it.as_mut().ok_or(SPV2IR_ERROR_HANDLE));
    let mut slots = slots.collect::<Result<Vec<_>>>()?;
    if slots.iter().any(|slot| slot.is_none()) {
        return Err(SPV2IR_ERROR_BROKEN);
    }
    let mut modules: Vec<_> = slots.iter_mut().filter_map(|it| Some(it.take()?.module)).collect();
    work(&mut modules)?;
    slots.into_iter().zip(modules).for_each(|(slot, module)| *slot = Some(View::new(module)));
    Ok(())
}

/// Reads several modules at once.
pub fn share(handles: &[spv2ir_module], work: impl FnOnce(&[&Module]) -> Result) -> Result {
    let cells = handles.iter().map(|it| it.cell()).collect::<Result<Vec<_>>>()?;
    let locks = cells.iter().map(|it| it.shared()).collect::<Result<Vec<_>>>()?;
    let modules = locks.iter().map(|lock| match &**lock {
        Some(Some(view)) => Ok(&view.module),
        Some(None) => Err(SPV2IR_ERROR_BROKEN),
        None => Err(SPV2IR_ERROR_HANDLE),
    });
    work(&modules.collect::<Result<Vec<_>>>()?)
}

pub fn limit_or_default(memory_limit: usize) -> usize {
    if memory_limit == 0 { Module::DEFAULT_MEMORY_LIMIT } else { memory_limit }
}

/// Reads IR text. `memory_limit` is in bytes, or 0 for the default.
///
/// Ownership: the caller owns `*module` and `*diagnostics`. The text is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_from_text(
    text: *const c_char,
    size: usize,
    memory_limit: usize,
    module: *mut spv2ir_module,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(module, || {
                let text = crate::pointers::text(text, size)?;
                let parsed = Module::parse_within(text, limit_or_default(memory_limit));
                parsed.map(spv2ir_module::new).map_err(|error| {
                    let kind = if error.is_over_limit() { "limit" } else { "invalid" };
                    notes.refuse_at(kind, error.message(), error.line(), error.column())
                })
            })
        })
    }
}

/// Loads what `SPV2IR_FORMAT_BINARY` wrote. It is safe on any bytes, and a cache should treat a
/// refusal as a miss. `memory_limit` is in bytes, or 0 for the default.
///
/// Ownership: the caller owns `*module` and `*diagnostics`. The data is not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_from_binary(
    data: *const c_void,
    size: usize,
    memory_limit: usize,
    module: *mut spv2ir_module,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(module, || {
                let bytes = slice(data.cast(), size)?;
                let loaded = Module::from_binary_within(bytes, limit_or_default(memory_limit));
                loaded.map(spv2ir_module::new).map_err(|error| notes.refuse(error))
            })
        })
    }
}

/// Copies a module. The handles of the original's parts mean nothing to the copy.
///
/// Ownership: the caller owns `*copy`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_clone(
    module: spv2ir_module,
    copy: *mut spv2ir_module,
) -> spv2ir_status {
    unsafe { answer(copy, || module.view(|view| Ok(spv2ir_module::new(view.module.clone())))) }
}

/// Checks a module against the rules of the IR, as a test of a descriptor callback may want to.
///
/// Ownership: the caller owns `*diagnostics`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_verify(
    module: spv2ir_module,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            let refuse = |error| notes.refuse(Message::error("invalid", error));
            module.view(|view| view.module.verify().map_err(refuse)).into()
        })
    }
}

/// Frees a module.
///
/// Ownership: it ends the handle, the handles of its parts, and all that the module has lent.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_module_destroy(module: spv2ir_module) -> spv2ir_status {
    module.destroy()
}
