//! What changes a module.

use std::ffi::{c_char, c_void};

use spv2ir::Message;
use spv2ir::ir::{Module, Specialization};
use spv2ir::passes::{self, Pass, Prepare, Runner};

use crate::builder::{Callback, spv2ir_descriptor_callback};
use crate::diagnostics::{Diagnostics, report};
use crate::handles::*;
use crate::module::{change, share};
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;
use crate::translate::constants;

type Outcome<T> = std::result::Result<T, passes::Error>;

fn run<T>(
    handles: &[spv2ir_module],
    notes: &mut Diagnostics,
    pass: impl FnOnce(&mut [Module]) -> Outcome<T>,
) -> Result {
    change(handles, |modules| pass(modules).map(drop).map_err(|error| notes.refuse(error)))
}

/// Does what `-O` does. It changes the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_optimize(
    module: spv2ir_module,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| run(&[module], notes, |it| passes::optimize(&mut it[0])).into())
    }
}

/// Runs one pass, by the name that `--passes` takes. It changes the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the module.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_run_pass(
    module: spv2ir_module,
    name: *const c_char,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    let work = |notes: &mut Diagnostics| {
        let pass = Pass::named(unsafe { string(name) }?).ok_or(SPV2IR_ERROR_ARGUMENT)?;
        run(&[module], notes, |it| Runner::new().run(&mut it[0], pass))
    };
    unsafe { report(diagnostics, |notes| work(notes).into()) }
}

/// Gives each open specialization constant its value, or else its default. `specialization` is a
/// `VkSpecializationInfo`, a `spv2ir_specialization`, or null. It changes the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the module. The values are not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_specialize(
    module: spv2ir_module,
    specialization: *const c_void,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    let work = |notes: &mut Diagnostics| {
        let given = unsafe { constants(specialization) }?.into_iter();
        let values = given.fold(Specialization::default(), |all, (id, it)| all.set_bytes(id, it));
        let mut warnings = Vec::new();
        run(&[module], notes, |it| {
            passes::specialize(&mut it[0], &values).map(|done| warnings = done.warnings)
        })?;
        warnings.into_iter().for_each(|it| notes.add(Message::warning("options", it)));
        Ok(())
    };
    unsafe { report(diagnostics, |notes| work(notes).into()) }
}

/// Copies into a module what it imports from libraries. It changes that module alone.
///
/// Ownership: the caller owns `*diagnostics`, and still owns all the modules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_link(
    module: spv2ir_module,
    libraries: *const spv2ir_module,
    library_count: usize,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    let work = |notes: &mut Diagnostics| {
        share(unsafe { slice(libraries, library_count) }?, |libraries| {
            run(&[module], notes, |it| Ok(passes::link(&mut it[0], libraries)?))
        })
    };
    unsafe { report(diagnostics, |notes| work(notes).into()) }
}

/// Links the stages of a graphics pipeline, which may come in any order. It changes them all.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the modules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_link_stages(
    modules: *const spv2ir_module,
    count: usize,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    let work = |notes: &mut Diagnostics| {
        run(unsafe { slice(modules, count) }?, notes, passes::link_stages)
    };
    unsafe { report(diagnostics, |notes| work(notes).into()) }
}

/// A driver's own parts of `spv2ir_prepare`. Start it with `SPV2IR_INIT`.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_prepare_options {
    struct_size: usize,
    /// Writes each descriptor. Null leaves `descriptor` ops.
    descriptor_callback: spv2ir_descriptor_callback,
    /// What the callback gets first.
    user_data: *mut c_void,
    /// The modules that hold libclc, for a kernel's math.
    libraries: *const spv2ir_module,
    library_count: usize,
}

unsafe fn prepare(
    handles: &[spv2ir_module],
    profile: spv2ir_profile,
    options: *const spv2ir_prepare_options,
    notes: &mut Diagnostics,
    steps: impl FnOnce(&mut Prepare<'_>, &mut [Module]) -> Outcome<()>,
) -> Result {
    let options = unsafe { read_growing(options) }?;
    let libraries = unsafe { slice(options.libraries, options.library_count) }?.to_vec();
    let mut callback = unsafe { Callback::new(options.descriptor_callback, options.user_data) };
    let work = |profile: &_, libraries: &[&Module], modules: &mut [Module]| {
        let mut how = Prepare::new(profile).libraries(libraries);
        if let Some(callback) = &mut callback {
            how = how.descriptors(|builder, descriptor| callback.ask(builder, descriptor));
        }
        let outcome = steps(&mut how, modules);
        drop(how);
        match callback.and_then(|it| it.failure) {
            Some(failure) => {
                notes.add(Message::error("options", failure));
                Err(SPV2IR_ERROR_CALLBACK)
            }
            None => outcome.map_err(|error| notes.refuse(error)),
        }
    };
    profile.read(|profile| {
        share(&libraries, |libraries| change(handles, |it| work(profile, libraries, it)))
    })
}

/// Optimizes a module, and lowers it to what the profile's GPU has. `options` may be null. It changes
/// the module.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the rest. Nothing is kept after the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_prepare(
    module: spv2ir_module,
    profile: spv2ir_profile,
    options: *const spv2ir_prepare_options,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    let steps = |how: &mut Prepare<'_>, modules: &mut [Module]| how.run(&mut modules[0]).map(drop);
    unsafe {
        report(diagnostics, |notes| prepare(&[module], profile, options, notes, steps).into())
    }
}

/// Prepares the stages of a graphics pipeline together, and links them halfway. Each has one entry
/// point, and they may come in any order. `options` may be null. It changes them all.
///
/// Ownership: the caller owns `*diagnostics`, and still owns the rest. Nothing is kept after the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_prepare_pipeline(
    modules: *const spv2ir_module,
    count: usize,
    profile: spv2ir_profile,
    options: *const spv2ir_prepare_options,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    let work = |notes: &mut Diagnostics| unsafe {
        // The callback could write to the array, so it is copied.
        let stages = slice(modules, count)?.to_vec();
        prepare(&stages, profile, options, notes, |how, it| how.run_pipeline(it))
    };
    unsafe { report(diagnostics, |notes| work(notes).into()) }
}
