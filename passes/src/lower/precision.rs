//! What the steps of an expansion may not take over from the op that they replace.

use spv2ir_ir::{Builder, EntryPoint, FastMath, Flags, Scalar};

/// For steps that pass the range of medium precision where their op does not.
pub(super) fn allow_large_steps(b: &mut Builder<'_>) {
    b.float_flags -= Flags::RELAXED;
}

/// For steps that make or name an infinity or a NaN where their op meets none.
pub(super) fn allow_special_steps(b: &mut Builder<'_>) {
    let finite = FastMath::NO_NAN | FastMath::NO_INF;
    let assumes_finite = |entry: &EntryPoint| {
        let defaults = [Scalar::F16, Scalar::F32, Scalar::F64].map(|it| entry.info.fast_math(it));
        defaults.into_iter().flatten().any(|it| it.intersects(finite))
    };
    b.fast_math = match b.fast_math {
        Some(own) => Some(own - finite),
        None => b.module.entry_points.iter().any(assumes_finite).then(FastMath::empty),
    };
}

/// For steps that need their full precision, whatever their op may get away with.
pub(super) fn forget_freedoms(b: &mut Builder<'_>) {
    (b.float_flags, b.fast_math) = Default::default();
    allow_special_steps(b);
}
