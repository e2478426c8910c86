//! Reads a sampler's descriptor, and applies its state: levels, addressing and the depth test.

use spv2ir_ir::{Dim, LiteralSampler, Op, SamplerAddressing, Scalar, Sign, Type};

use super::code::{choose, four, has_bit, int};
use super::descriptor::{SamplerDescriptor, at, mode};
use super::image::Stored;
use crate::rewrite::Term;

/// The state of a sampler.
#[derive(Clone, Copy)]
pub(super) struct Sampler<'f> {
    mode: Term<'f>,
    pub is_normalized: Term<'f>,
    pub is_linear: Term<'f>,
    pub is_mip_linear: Term<'f>,
    pub bias: Term<'f>,
    min_lod: Term<'f>,
    max_lod: Term<'f>,
}

impl<'f> Sampler<'f> {
    /// The sampler with this handle, for an image of this shape.
    pub fn load(handle: Term<'f>, dim: Dim) -> Self {
        let (f, stored) = (handle.formula, || Stored(handle).words(at::SAMPLER));
        let literal = || {
            let any = LiteralSampler::new(SamplerAddressing::None, false, false);
            let defaults = SamplerDescriptor::new(any).words().map(|word| int(f, word));
            let mode = handle.resize(Sign::Unsigned, Scalar::I32);
            f.vector([mode].into_iter().chain(defaults[1..].iter().copied()))
        };
        let is_kernel = f.module().environment().is_kernel();
        let words = if is_kernel {
            choose(has_bit(handle, mode::LITERAL), literal, stored)
        } else {
            stored()
        };
        let [mode, levels @ ..] = four(words);
        let [bias, min_lod, max_lod] = levels.map(|it| it.bitcast(Type::F32));
        let normalized = if dim == Dim::Rect { 0 } else { mode::NORMALIZED };
        let [is_normalized, is_linear, is_mip_linear] =
            [normalized, mode::LINEAR, mode::MIP_LINEAR].map(|bit| has_bit(mode, bit));
        Self { mode, is_normalized, is_linear, is_mip_linear, bias, min_lod, max_lod }
    }

    /// The same sampler, reading only the nearest level.
    pub fn one_level(self) -> Self {
        Self { is_mip_linear: self.is_linear.constant(0), ..self }
    }

    fn field(self, shift: u32) -> Term<'f> {
        self.mode >> i64::from(shift) & i64::from(mode::FIELD_MASK)
    }

    /// The level that is read at a level of detail. A fraction blends in the next.
    pub fn level(self, image: Stored<'f>, lod: Term<'f>, min_lod: Term<'f>) -> Term<'f> {
        let last = image.last_level().or_else(self.is_normalized, 0).to(Op::UToF, Scalar::F32);
        let lod = (lod + self.bias).nmax(min_lod.nmax(self.min_lod)).nmin(self.max_lod);
        let level = lod.nmax(0.0).nmin(last);
        level.or_else(self.is_mip_linear, (level - 0.5).apply(Op::Ceil).abs())
    }

    /// Where a texel and the next one along an axis lie in the image. The border lies outside it.
    pub fn wrap(self, first: Term<'f>, size: Term<'f>) -> [Term<'f>; 2] {
        use SamplerAddressing::{Clamp, Repeat, RepeatMirrored};
        let (f, addressing) = (first.formula, self.field(mode::ADDRESSING_SHIFT));
        let repeated = || {
            let period = size.except(addressing.eq(RepeatMirrored as i64), size * 2).smax(1);
            let first = first.with(Op::SMod, period);
            let next = first + 1;
            let pair = [first, next.except(next.eq(period), 0)];
            // Without a mirror, this is never the smaller.
            f.vector(pair.map(|it| it.smin(size * 2 - 1 - it)))
        };
        let clamped = || {
            let has_border = addressing.eq(Clamp as i64);
            f.vector([first, first + 1].map(|it| it.or_else(has_border, it.smin(size - 1).smax(0))))
        };
        let pair = choose(addressing.ult(Repeat as i64), clamped, repeated);
        [pair.get(0), pair.get(1)]
    }

    /// 1 where the reference passes the test against a depth, and 0 elsewhere.
    ///
    /// A test has a bit each for less, equal and greater. A NaN passes where both ends do.
    pub fn compare(self, reference: Term<'f>, depth: Term<'f>) -> Term<'f> {
        let outcome = (self.mode.constant(0b101).except(reference.lt(depth), 0b001))
            .except(reference.eq(depth), 0b010)
            .except(depth.lt(reference), 0b100);
        let passes = (self.field(mode::COMPARE_SHIFT) & outcome).eq(outcome);
        depth.constant(1.0).or_else(passes, 0.0)
    }
}
