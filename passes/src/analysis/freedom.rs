//! What a pass may do to a float op, by the op's flags, the entry points' modes and the target's wish.

use spv2ir_ir::{EntryPoint, FastMath, Flags, FloatControls, InstRef, Modes, Module, Scalar};

bitflags::bitflags! {
    /// The ways in which a rewrite may change the result of a float op.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Freedom: u8 {
        /// It need not flush a denormal.
        const KEEP_DENORMS = 1;
        /// The sign of a zero does not matter.
        const ANY_ZERO = 1 << 1;
        /// It meets no NaN and no infinity.
        const FINITE = 1 << 2;
        /// A division may multiply by the reciprocal.
        const RECIPROCAL = 1 << 3;
        /// It may be fused with another op.
        const CONTRACT = 1 << 4;
        /// It may be regrouped with other ops.
        const REGROUP = 1 << 5;
        /// It may be rewritten by the rules of real numbers.
        const TRANSFORM = 1 << 6;
        /// Those that change how a result is rounded.
        const ROUNDING = Self::RECIPROCAL.bits()
            | Self::CONTRACT.bits()
            | Self::REGROUP.bits()
            | Self::TRANSFORM.bits();
    }
}

impl From<FastMath> for Freedom {
    fn from(flags: FastMath) -> Self {
        let granted_by = [
            (Self::ANY_ZERO, FastMath::NO_SIGNED_ZERO),
            (Self::FINITE, FastMath::NO_NAN | FastMath::NO_INF),
            (Self::RECIPROCAL, FastMath::RECIPROCAL),
            (Self::CONTRACT, FastMath::CONTRACT),
            (Self::REGROUP, FastMath::REASSOCIATE),
            (Self::TRANSFORM, FastMath::TRANSFORM),
        ];
        granted_by.into_iter().filter(|it| flags.contains(it.1)).map(|it| it.0).collect()
    }
}

const WIDTHS: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

/// The freedoms that hold under every entry point of a module.
#[derive(Clone, Copy, Default)]
pub(crate) struct Freedoms {
    /// For each of [`WIDTHS`], those of an op with no flags.
    defaults: [Freedom; 3],
    /// Those that are used where an op's flags grant them.
    usable: Freedom,
}

impl Freedoms {
    /// `wanted` has the freedoms that are used where Vulkan merely implies them. Without it, those
    /// that change rounding are never used, and "finite" only where a flag grants it.
    pub(crate) fn of(module: &Module, wanted: Freedom) -> Self {
        let is_kernel = module.environment().is_kernel();
        let under = |entry: Option<&EntryPoint>, scalar| {
            let controls = entry.map(|entry| entry.info.float_controls(scalar)).unwrap_or_default();
            let mut freedom = match entry.and_then(|entry| entry.info.fast_math(scalar)) {
                Some(flags) => flags.into(),
                None if is_kernel => Freedom::CONTRACT,
                None if controls.contains(FloatControls::PRESERVE_SPECIALS) => Freedom::ROUNDING,
                None => Freedom::ROUNDING | Freedom::ANY_ZERO | wanted & Freedom::FINITE,
            };
            freedom.set(Freedom::KEEP_DENORMS, !controls.contains(FloatControls::FLUSH_DENORMS));
            freedom
        };
        let defaults = WIDTHS.map(|scalar| {
            let entries = module.entry_points.iter().map(|entry| under(Some(entry), scalar));
            entries.reduce(Freedom::intersection).unwrap_or_else(|| under(None, scalar))
        });
        let may_round = |entry: &EntryPoint| !entry.info.modes.contains(Modes::CONTRACTION_OFF);
        let wanted =
            if module.entry_points.iter().all(may_round) { wanted } else { Freedom::empty() };
        Self { defaults, usable: !Freedom::ROUNDING | wanted }
    }

    /// Those of an op whose first operand is a float.
    #[inline]
    pub(crate) fn of_inst(&self, module: &Module, inst: InstRef<'_>) -> Freedom {
        let scalar = module.type_of(inst.operands()[0]).element();
        let is_plain = inst.attrs().is_empty() && !inst.flags().contains(Flags::EXACT);
        match scalar {
            Some(Scalar::F32) if is_plain => self.defaults[1] & self.usable,
            _ => self.of_any_inst(inst, scalar),
        }
    }

    fn of_any_inst(&self, inst: InstRef<'_>, scalar: Option<Scalar>) -> Freedom {
        let default = match WIDTHS.iter().position(|&width| Some(width) == scalar) {
            Some(width) => self.defaults[width],
            // The narrow formats have no modes, and too few bits to regroup in.
            None => Freedom::KEEP_DENORMS,
        };
        let denorms = default & Freedom::KEEP_DENORMS;
        if inst.flags().contains(Flags::EXACT) || inst.rounding().is_some() {
            return denorms;
        }
        let freedom =
            inst.fast_math().map_or(default, |flags| denorms | flags.into()) & self.usable;
        // Whoever pays for doubles wants their last bits.
        let is_double = scalar == Some(Scalar::F64);
        if is_double { freedom - (Freedom::ROUNDING - Freedom::CONTRACT) } else { freedom }
    }
}
