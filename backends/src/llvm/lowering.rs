//! Refuses what has no form here, and lowers the rest to the ops that `write` knows.

use spv2ir_ir::{
    Class, EntryPoint, Environment, FloatControls, Module, Op, Scalar, Stage, TypeKind,
};
use spv2ir_passes::{InlineOptions, inline, lower, remove_dead_code};

use super::{MAX_INVOCATIONS, Options, Result, Target, unsupported, write};
use crate::dispatch::initializer_or_finalizer;
use crate::inspect::is_storage_format;

/// What rules out a module, whichever of its entry points is wanted.
pub(super) fn check_module(module: &Module) -> Result {
    if module.environment() == Environment::Kernel32 {
        return unsupported("kernels with 32-bit pointers");
    }
    module.check_specialized().or_else(|open| unsupported(format_args!("this module: {open}")))?;
    initializer_or_finalizer(module).map_or(Ok(()), unsupported)
}

pub(super) fn lowered(module: &Module, options: &Options) -> Result<Module> {
    check_module(module)?;
    if module.entry_points.is_empty() {
        return unsupported("a module with no entry point");
    }
    if options.target != Target::Host && options.subgroup_size != 32 {
        return unsupported(format_args!("subgroups of {} on a GPU", options.subgroup_size));
    }
    module.entry_points.iter().try_for_each(|entry| check_entry(module, entry, options))?;
    let mut module = module.clone();
    keep_only_kernels(&mut module);
    // Built-ins and descriptors are lowered by name, so no call may take a pointer to one.
    inline(&mut module, &InlineOptions::default())?;
    remove_dead_code(&mut module);
    check_ops(&module)?;
    lower::SystemValues::default().run(&mut module)?;
    lower::Groups::new(options.subgroup_size)
        .max_invocations(MAX_INVOCATIONS)
        .global_offset(options.global_offset)
        .run(&mut module)?;
    lower::Descriptors::default().run(&mut module)?;
    // Initializers become constant data, which a table that is never written needs no copy of.
    lower::Addresses::default().buffer_align(16).private_initializers(false).run(&mut module)?;
    let machine = options.target.machine();
    let is_direct =
        |&op: &Op| write::is_direct(op) || machine.math(op, Scalar::F32, false).is_some();
    // A shader may use the cheap formula for a remainder.
    let is_kernel = module.environment().is_kernel();
    let kept = Op::ALL.iter().copied().filter(is_direct).filter(|&op| is_kernel || op != Op::FRem);
    lower::Alu::except(kept).with_c_library().run(&mut module)?;
    lower::Scalars::default().run(&mut module)?;
    debug_assert_eq!(module.verify().err().map(|error| error.to_string()), None);
    Ok(module)
}

/// Only kernels are written, so an export is of no more use than any other function.
fn keep_only_kernels(module: &mut Module) {
    let exports = module.functions().filter(|(_, def)| def.linkage.is_exported());
    for function in exports.map(|(function, _)| function).collect::<Vec<_>>() {
        module.function_mut(function).linkage = Default::default();
    }
}

fn check_entry(module: &Module, entry: &EntryPoint, options: &Options) -> Result {
    let (name, info) = (module.text(entry.name), &entry.info);
    if !matches!(entry.stage, Stage::Compute | Stage::Kernel) {
        return unsupported(format_args!("the {} stage, which {name:?} is for", entry.stage));
    }
    if let Some(size) = info.subgroup_size.filter(|&size| size != options.subgroup_size) {
        return unsupported(format_args!("the subgroups of {size} that {name:?} requires"));
    }
    if let Some(size) = info.workgroup_size {
        check_workgroup_size(size)?;
    }
    let rounds = |scalar| info.float_controls(scalar).contains(FloatControls::ROUND_TO_ZERO);
    if [Scalar::F16, Scalar::F32, Scalar::F64].into_iter().any(rounds) {
        return unsupported(format_args!("the mode `round_to_zero` of {name:?}"));
    }
    Ok(())
}

pub(super) fn check_workgroup_size(size: [u32; 3]) -> Result {
    match size.iter().try_fold(1_u32, |product, &n| product.checked_mul(n)) {
        Some(1..=MAX_INVOCATIONS) => Ok(()),
        _ => unsupported(format_args!(
            "the workgroup size {size:?}, which does not give 1 to {MAX_INVOCATIONS} invocations"
        )),
    }
}

/// Names an op as the user knows it, before lowering changes it.
fn check_ops(module: &Module) -> Result {
    for inst in module.insts() {
        let op = inst.op();
        match op.info().class {
            _ if op == Op::TexelPointer => return unsupported("images (`texel_pointer`)"),
            Class::Texture => return unsupported(format_args!("images (`{op}`)")),
            Class::Ray => return unsupported(format_args!("ray tracing (`{op}`)")),
            Class::Matrix => return unsupported(format_args!("cooperative matrices (`{op}`)")),
            _ => {}
        }
        for &value in inst.operands().iter().chain(inst.results()) {
            let ty = module.type_of(value);
            if is_storage_format(ty) {
                return unsupported(format_args!("the type `{ty}`"));
            }
            if let TypeKind::Image(_) | TypeKind::SampledImage(_) = module.types.kind(ty) {
                return unsupported("images");
            }
        }
    }
    Ok(())
}
