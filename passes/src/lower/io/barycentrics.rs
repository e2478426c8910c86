//! Interpolation as two steps: finding the weights, and applying them.

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, BuiltIn, InstBuf, InstRef, Module, Op, QualifierFlags as Flags, Stage, Type,
    Value,
};

use super::bodies_only_of;
use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::require_specialized;

/// Replaces each interpolated read of a fragment shader's input with `barycentric_input`, whose
/// weights are a read of the built-in `bary_coord` or `bary_coord_no_persp` at the same point. It
/// applies to what [`Io`](super::Io) has lowered.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Barycentrics;

impl Barycentrics {
    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-barycentrics")?;
        let bodies = bodies_only_of(module, |stage| stage == Stage::Fragment);
        Rewriter::only(&is_interpolated)
            .within(&bodies)
            .run(module, |b, inst| Ok(Some(weigh(b, inst))))
    }
}

fn is_interpolated(module: &Module, inst: InstRef<'_>) -> bool {
    let fixed =
        Flags::FLAT | Flags::PER_VERTEX | Flags::PER_PRIMITIVE | Flags::EXPLICIT_INTERPOLATION;
    matches!(inst.op(), Op::LoadInput | Op::InterpolateInput)
        && module
            .type_of(inst.result())
            .element()
            .is_some_and(|it| it.is_float() && it.bits() <= 32)
        && !inst.qualifiers().unwrap_or_default().intersects(fixed)
        && inst
            .builtin()
            .is_none_or(|it| matches!(it, BuiltIn::ClipDistance | BuiltIn::CullDistance))
}

fn weigh(b: &mut Builder<'_>, inst: &InstBuf) -> Value {
    let flags = inst.qualifiers().unwrap_or_default();
    let qualifiers = |flags: Flags| (!flags.is_empty()).then_some(Attr::Qualifiers(flags));
    let point = flags & (Flags::CENTROID | Flags::SAMPLE);
    let builtin = match flags.contains(Flags::NO_PERSPECTIVE) {
        true => BuiltIn::BaryCoordNoPersp,
        false => BuiltIn::BaryCoord,
    };
    let attrs: SmallVec<[Attr; 2]> =
        [Attr::BuiltIn(builtin)].into_iter().chain(qualifiers(point)).collect();
    let (zero, ty) = (b.int(Type::I32, 0), Type::F32.with_count(3));
    let weights = match inst.op() {
        Op::LoadInput => b.value(Op::SystemValue, &[zero], &attrs, ty),
        _ => b.value(Op::InterpolateInput, &[inst.operands()[0], zero], &attrs, ty),
    };
    let place = inst.attrs().iter().filter_map(|&attr| match attr {
        Attr::Qualifiers(_) => qualifiers(flags - point - Flags::NO_PERSPECTIVE),
        _ => Some(attr),
    });
    let place: SmallVec<[Attr; 4]> = place.collect();
    b.value(Op::BarycentricInput, &[weights, inst.operands()[1]], &place, inst.ty())
}
