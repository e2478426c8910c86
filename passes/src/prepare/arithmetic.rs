//! The steps for arithmetic and atomics.

use spv2ir_ir::{Class, Flags, InstRef, Module, Op, Properties, Scalar, Type, Value};

use super::Job;
use super::profile::Profile;
use crate::rewrite::Lowering;
use crate::set::Set;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    /// Gives a kernel the functions of libclc, if it is at hand.
    pub(super) fn link_math(&mut self) -> Result<(), Error> {
        let libraries = self.callbacks.libraries;
        let has_own =
            |op: &Op| self.profile.arithmetic.composite_ops.contains(*op) || *op == Op::Fma;
        if !libraries.is_empty() && self.module.environment().is_kernel() {
            let ops = lower::Libclc::ops().filter(|op| !has_own(op));
            let libclc = lower::Libclc::only(ops).libraries(libraries);
            self.step("lower-libclc", |it| libclc.run(it))?;
        }
        Ok(())
    }

    pub(super) fn lower_atomics(&mut self, may_ask_is_helper: bool) -> Result<(), Error> {
        let has = &self.profile.arithmetic.atomics;
        let atomics = lower::Atomics::except(|op, ty| has.has(op, ty)).is_helper(may_ask_is_helper);
        if self.module.has_op(Op::Atomic) || self.module.has_op(Op::AtomicAt) {
            self.step("lower-atomics", |it| atomics.run(it))?;
        }
        Ok(())
    }

    pub(super) fn lower_arithmetic(&mut self) -> Result<(), Error> {
        let Profile { arithmetic: has, floats, groups, .. } = self.profile;
        // Lowering memory may have written group ops and atomics of its own.
        if self.module.has_any_op(|op| groups.lacks(op)) {
            self.lower_group_ops()?;
        }
        self.lower_atomics(groups.demote)?;
        if groups.lacks(Op::IsHelper) && self.module.has_op(Op::IsHelper) {
            self.lower_helpers()?;
            self.lower_late_variables()?;
        }
        let (lanes, mut elements) = (&has.lanes, elements_of(self.module));
        let is_lacking = |it| elements.contains(it) && !floats.small_formats.contains(it);
        if lower::SmallFloats::formats().any(is_lacking) {
            let small = self.profile.small_floats();
            self.step("lower-small-floats", |it| small.run(it))?;
            elements = elements_of(self.module);
        }
        let mut scalars = lower::Scalars::default();
        let mut packed = lower::Packed::new(|scalar| lanes.of(scalar));
        if self.module.has_any_op(|op| op.is(Properties::CONSTRUCT)) {
            if lanes.is_scalar() {
                self.step("split-phis", lower::Scalars::phis_unswept)?;
            }
            if !has.int64 && elements.contains(Scalar::I64) {
                self.step("split-phis", lower::Int64::phis)?;
            }
        }
        // Splitting a dot product writes no vector product on the way.
        let splits_dots = lanes.is_scalar().then_some(Op::Dot);
        let mut alu = lower::Alu::except(has.composite_ops.iter().chain(splits_dots));
        if self.module.environment().is_kernel() && floats.c_library {
            alu = alu.with_c_library();
        }
        let mut division = match has.division {
            true => has.multiply_for_constant_divisors.then(lower::Division::by_constants),
            false => Some(lower::Division::default()),
        };
        let mut doubles = lower::Doubles::except(floats.double_ops.iter());
        let mut widen = lower::Widen::only(self.profile.narrow_types());
        let mut int64 = (!has.int64).then(lower::Int64::default);

        // A whole vector is expanded before it is split, so that what its components share is
        // written once.
        let mut own = std::mem::take(&mut self.callbacks.lowerings);
        let mut all: Vec<&mut dyn Lowering> = own.iter_mut().map(|it| &mut **it as _).collect();
        all.push(&mut alu);
        all.push(if lanes.is_scalar() { &mut scalars } else { &mut packed });
        all.extend(division.as_mut().map(|it| it as _));
        all.push(&mut doubles);
        // An expansion may compute on the bits of a float, but brings in no new narrow width.
        let is_met = |narrow: Scalar| elements.iter().any(|it| it.bits() == narrow.bits());
        if self.profile.narrow_types().any(is_met) {
            all.push(&mut widen);
        }
        all.extend(int64.as_mut().map(|it| it as _));
        let walked = self.walk("lower-arithmetic", &mut all);
        self.callbacks.lowerings = own;
        walked.map(drop)
    }

    /// It follows the arithmetic, whose expansions round too, and writes more of that.
    pub(super) fn lower_rounding(&mut self) -> Result<(), Error> {
        if !self.profile.floats.directed_rounding
            && self.step("lower-rounding", |it| lower::DirectedRounding::default().run(it))?
        {
            self.lower_arithmetic()?;
        }
        Ok(())
    }

    /// Splits the selects that flattening makes of phis, which a GPU with vectors keeps whole.
    pub(super) fn split_selects(&mut self) -> Result<(), Error> {
        let lanes = &self.profile.arithmetic.lanes;
        let mut packed = lower::Packed::new(|scalar| lanes.of(scalar));
        if !lanes.is_scalar() && self.walk("lower-packed", &mut [&mut packed])? {
            self.step("propagate-copies", |it| Ok(crate::propagate_copies(it)))?;
            self.step("dead-code", |it| Ok(crate::remove_dead_code(it)))?;
        }
        Ok(())
    }

    pub(super) fn fuse(&mut self) -> Result<(), Error> {
        let floats = &self.profile.floats;
        let fuse =
            lower::Fuse::only(floats.fuse.iter().filter(|&it| floats.float16 || it != Scalar::F16));
        if !floats.fuse.is_empty() {
            self.step("fuse-fma", |it| fuse.run(it))?;
        }
        Ok(())
    }
}

/// The elements of the values that a module has, or once had.
fn elements_of(module: &Module) -> Set<Scalar> {
    let mut is_seen = [false; Scalar::ALL.len()];
    module.value_types().filter_map(Type::element).for_each(|it| is_seen[it as usize] = true);
    Scalar::ALL.iter().copied().filter(|&it| is_seen[it as usize]).collect()
}

/// The ops that every GPU has, on scalars at least.
const BASIC: &[Op] = {
    use Op::*;
    &[
        INeg, BitReverse, UFindMsb, IAdd, IMul, UMin, UMax, SMin, SMax, UMulHigh, SMulHigh, ISub,
        Not, And, Or, Xor, Shl, UShr, SShr, BitCount, UConvert, SConvert, UToF, SToF, FToU, FToS,
        FConvert, Bitcast, IEq, INe, ULt, ULe, SLt, SLe, FEq, FNeU, FLt, FLe, FNeg, FAbs, Floor,
        Ceil, Trunc, RoundEven, Sqrt, Rsqrt, Exp2, Log2, Sin, Cos, Fence, FAdd, FMul, FMin, FMax,
        NMin, NMax, FSub, FDiv, Fma, Vector, Extract, Select,
    ]
};

/// The other ops that are functions of C's math library.
const IN_C_LIBRARY: &[Op] = {
    use Op::*;
    &[
        Cbrt, Exp, Expm1, Log, Log10, Log1p, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh,
        Atanh, Erf, Erfc, Lgamma, Tgamma, Hypot, FRem, Remainder, Pow, Atan2,
    ]
};

impl Profile {
    /// The types of under 32 bits that it does not compute on.
    fn narrow_types(&self) -> impl Iterator<Item = Scalar> + use<> {
        let has = [self.arithmetic.int8, self.arithmetic.int16, self.floats.float16];
        lower::Widen::TYPES
            .into_iter()
            .zip(has)
            .filter_map(|(scalar, has)| (!has).then_some(scalar))
    }

    fn small_floats(&self) -> lower::SmallFloats {
        lower::SmallFloats::except(self.floats.small_formats.iter())
    }

    /// Whether it lacks every form of an arithmetic op.
    pub(super) fn lacks_arithmetic(&self, op: Op, is_kernel: bool) -> bool {
        let has = &self.arithmetic;
        match op {
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => !has.division,
            Op::Splat | Op::Swizzle | Op::Insert => has.lanes.is_scalar(),
            Op::BitsToF | Op::FToBits => self.floats.small_formats.iter().all(|it| it.bits() >= 8),
            _ if has.composite_ops.contains(op) || BASIC.contains(&op) => false,
            _ if is_kernel && self.floats.c_library && IN_C_LIBRARY.contains(&op) => false,
            _ => op.info().class == Class::Alu || lower::Alu::can_expand(op),
        }
    }

    /// What it lacks of an instruction whose op it has.
    pub(super) fn lacks_arithmetic_form(
        &self,
        module: &Module,
        inst: InstRef<'_>,
    ) -> Option<&'static str> {
        let (has, op) = (&self.arithmetic, inst.op());
        let is_lacking = |it: Scalar| self.narrow_types().any(|narrow| narrow == it);
        let scalars = || {
            let values = inst.operands().iter().chain(inst.results());
            values.filter_map(|&it: &Value| module.type_of(it).element())
        };
        match op {
            Op::Atomic | Op::AtomicAt => {
                let is_had = has.atomics.has(inst.atomic()?, module.type_of(inst.result()));
                return (!is_had).then_some("with this operation on this type");
            }
            Op::Vector | Op::Extract | Op::Bitcast | Op::Splat | Op::Swizzle | Op::Insert => {
                return None;
            }
            _ if !lower::computes(op) => return None,
            _ => {}
        }
        let widen = || lower::Widen::only(self.narrow_types());
        let is_qualified = inst.flags().contains(Flags::SATURATE) && op != Op::FConvert
            || inst.rounding().is_some() && matches!(op, Op::FToU | Op::FToS);
        if lower::Packed::new(|it| has.lanes.of(it)).accepts(module, inst) {
            Some("on this many components")
        } else if scalars().any(is_lacking) && widen().wants(op) && widen().accepts(module, inst) {
            Some("on under 32 bits")
        } else if scalars().any(Scalar::is_small_float) && self.small_floats().accepts(module, inst)
        {
            Some("on floats of this format")
        } else if !has.int64
            && op.info().class == Class::Alu
            && scalars().any(|it| it == Scalar::I64)
        {
            Some("on 64-bit integers")
        } else if lower::Doubles::OPS.contains(&op)
            && !self.floats.double_ops.contains(op)
            && scalars().any(|it| it == Scalar::F64)
        {
            Some("on doubles")
        } else {
            (is_qualified && !has.composite_ops.contains(op)).then_some("that saturates or rounds")
        }
    }
}

/// Whether it is arithmetic of the plainest form, which a GPU has if it has the op.
#[inline(always)]
pub(super) fn is_plain(module: &Module, inst: InstRef<'_>) -> bool {
    let is_word = |&it: &Value| matches!(module.type_of(it), Type::I32 | Type::F32 | Type::BOOL);
    inst.info().class == Class::Alu
        && (matches!(inst.op(), Op::Extract | Op::Vector)
            || inst.attrs().is_empty()
                && inst.flags().is_empty()
                && is_word(&inst.result())
                && inst.operands().iter().all(is_word))
}
