//! What the targets have, as a profile for `prepare`, and what they have no form for.

use spv2ir_ir::{AtomicOp, EntryPoint, Environment, FloatControls, Module, Op, Scalar, Stage};
use spv2ir_passes::lower::{AddressFormat, Groups, MatrixUnit, Predicates};
use spv2ir_passes::{InlineOptions, Profile, inline, remove_dead_code};

use super::{MAX_INVOCATIONS, Options, Result, Target, unsupported, write};

pub(super) fn profile(options: &Options, environment: Environment) -> Profile {
    let mut profile = Profile::default();
    let Profile { arithmetic, floats, groups, memory, textures, tuning, .. } = &mut profile;
    let machine = options.target.machine();
    let is_direct = |&op: &Op| match op {
        // A shader may use the cheap formula for a remainder.
        Op::FRem => environment.is_kernel(),
        _ => write::is_direct(op) || machine.math(op, Scalar::F32, false).is_some(),
    };
    arithmetic.composite_ops = Op::ALL.iter().copied().filter(is_direct).collect();
    (arithmetic.int8, arithmetic.multiply_for_constant_divisors) = (true, false);
    let atomics = &mut arithmetic.atomics;
    if options.target == Target::Nvptx {
        let had = [AtomicOp::Exchange, AtomicOp::FAdd].into();
        (atomics.float16, atomics.float32, atomics.float64) = (had, had, had);
    }
    // LLVM exchanges no vectors.
    atomics.float16.remove(AtomicOp::Exchange);
    // LLVM unrolls, and it fuses and regroups as each instruction's flags allow.
    (floats.fuse, tuning.regroup_floats, tuning.unroll_loops) = (Default::default(), false, false);
    (floats.directed_rounding, floats.small_formats) = (false, Default::default());
    (groups.subgroup_size, groups.max_invocations) = (options.subgroup_size, MAX_INVOCATIONS);
    (groups.ops, groups.computed_built_ins) = (Default::default(), Groups::BUILT_INS.into());
    groups.global_offset = options.global_offset;
    (groups.derivatives, groups.structured_loops) = (false, false);
    (memory.uniform_format, memory.storage_format) =
        (AddressFormat::Address, AddressFormat::Address);
    (memory.predicates, memory.pointer_offsets) = (Predicates::Branch, true);
    textures.in_memory = true;
    profile.matrices.opaque = false;
    profile.matrices.instructions =
        options.matrix_unit.map_or(Vec::new(), MatrixUnit::instructions);
    profile
}

/// What rules out a module, whichever of its entry points is wanted.
pub(super) fn check_module(module: &Module) -> Result {
    if module.environment() == Environment::Kernel32 {
        return unsupported("kernels with 32-bit pointers");
    }
    module.check_specialized().or_else(|open| unsupported(format_args!("this module: {open}")))
}

/// A copy with only the kernels and what they use. Their launch ABI follows from this, so that it
/// does not depend on what `prepare` can optimize away.
pub(super) fn kernels_of(module: &Module, options: &Options) -> Result<Module> {
    check_module(module)?;
    if module.entry_points.is_empty() {
        return unsupported("a module with no entry point");
    }
    if options.target != Target::Host && options.subgroup_size != 32 {
        return unsupported(format_args!("subgroups of {} on a GPU", options.subgroup_size));
    }
    if let Some(unit) = options.matrix_unit.filter(|it| !options.target.matrix_units().contains(it))
    {
        return unsupported(format_args!(
            "the matrix instructions of {} on this target",
            unit.name()
        ));
    }
    module.entry_points.iter().try_for_each(|entry| check_entry(module, entry, options))?;
    let mut kernels = module.clone();
    for (function, _) in module.functions().filter(|(_, def)| def.linkage.is_exported()) {
        kernels.function_mut(function).linkage = Default::default();
    }
    // With no fast-math flags, even a zero keeps its sign.
    for info in kernels.entry_points.iter_mut().map(|entry| &mut entry.info) {
        for controls in [&mut info.f16_controls, &mut info.f32_controls, &mut info.f64_controls] {
            controls.get_or_insert_default().insert(FloatControls::PRESERVE_SPECIALS);
        }
    }
    inline(&mut kernels, &InlineOptions::default())?;
    remove_dead_code(&mut kernels);
    Ok(kernels)
}

fn check_entry(module: &Module, entry: &EntryPoint, options: &Options) -> Result {
    let (name, info) = (module.text(entry.name), &entry.info);
    if !matches!(entry.stage, Stage::Compute | Stage::Kernel) {
        return unsupported(format_args!("the {} stage, which {name:?} is for", entry.stage));
    }
    if let Some(size) = info.subgroup_size.filter(|&size| size != options.subgroup_size) {
        return unsupported(format_args!("the subgroups of {size} that {name:?} requires"));
    }
    info.workgroup_size.map_or(Ok(()), check_workgroup_size)
}

pub(super) fn check_workgroup_size(size: [u32; 3]) -> Result {
    match size.iter().try_fold(1_u32, |product, &n| product.checked_mul(n)) {
        Some(1..=MAX_INVOCATIONS) => Ok(()),
        _ => unsupported(format_args!(
            "the workgroup size {size:?}, which does not give 1 to {MAX_INVOCATIONS} invocations"
        )),
    }
}
