//! Decodes and encodes a texel.
//!
//! One formula serves every format. The fields of a declared format are constants, which fold its
//! branches away; those of an unknown one come from the descriptor.

use spv2ir_ir::{ImageFormat, Op, Scalar, Sign, Type};

use super::code::{Manner, branch, choose, four, has_bit, int};
use super::descriptor::{Fields, at, kind};
use super::image::Stored;
use crate::rewrite::{Formula, Term};

/// The sizes that a texel can have, the commonest first.
const TEXEL_BYTES: [u32; 5] = [4, 8, 16, 2, 1];
const GREATEST_HALF: f64 = 65504.0;
/// A sum with this has a whole number in its low bits.
const ROUNDER: f64 = (3 << 22) as f64;

/// How a texel is encoded.
#[derive(Clone, Copy)]
pub(super) struct Format<'f> {
    bytes: Term<'f>,
    is_normalized: Term<'f>,
    components: [Component<'f>; 4],
}

#[derive(Clone, Copy)]
struct Component<'f> {
    width: Term<'f>,
    start: Term<'f>,
    is_signed: Term<'f>,
}

impl<'f> Format<'f> {
    pub fn declared(f: Formula<'f>, format: ImageFormat) -> Self {
        let Fields { kind, widths, starts } = Fields::of(format);
        let [widths, starts] = [widths, starts].map(|all| all.map(|it| int(f, it)));
        Self::new(int(f, format.texel_bytes()), int(f, kind), widths, starts)
    }

    pub fn stored(image: Stored<'f>) -> Self {
        let [widths, starts] = [at::WIDTHS, at::STARTS].map(|it| four(image.words(it)));
        Self::new(image.texel_bytes(), image.kind(), widths, starts)
    }

    fn new(bytes: Term<'f>, kind: Term<'f>, widths: [Term<'f>; 4], starts: [Term<'f>; 4]) -> Self {
        let is_signed = has_bit(kind, kind::SIGNED);
        let components =
            [0, 1, 2, 3].map(|at| Component { width: widths[at], start: starts[at], is_signed });
        // Nothing may regroup the steps that round.
        Self { bytes: bytes.exact(), is_normalized: has_bit(kind, kind::NORMALIZED), components }
    }

    /// The four components of the texel at an address, as `f32` or `i32`.
    pub fn load(self, address: Term<'f>, manner: Manner, scalar: Scalar) -> Term<'f> {
        let words = self.by_size(&TEXEL_BYTES, &|ty| {
            let words = manner.load(address, 0, ty).resize(Sign::Unsigned, Scalar::I32);
            Some(self.each(|at, component| match ty.count() {
                1 => words,
                2 => words.get(0).or_else(component.start.ult(32), words.get(1)),
                _ => words.get(at),
            }))
        });
        let words = words.unwrap_or(address);
        let bits = self.each(|at, component| component.extract(words.get(at)));
        let values = match scalar {
            Scalar::I32 => bits,
            _ => choose(
                self.is_normalized,
                || self.each(|at, component| component.decode_fraction(bits.get(at))),
                || self.each(|at, component| component.decode_float(bits.get(at))),
            ),
        };
        self.each(|at, component| values.get(at).except(component.width.eq(0), i64::from(at == 3)))
    }

    /// Writes the texel that is nearest to four components.
    pub fn store(self, address: Term<'f>, manner: Manner, texel: Term<'f>) {
        let single = |at| texel.get(at).convert(Scalar::F32);
        let bits = match texel.ty().is_float() {
            true => choose(
                self.is_normalized,
                || self.each(|at, component| component.encode_fraction(single(at))),
                || self.each(|at, component| component.encode_float(single(at))),
            ),
            false => self.each(|at, component| component.encode_integer(texel.get(at))),
        };
        let placed = self.each(|at, component| component.place(bits.get(at)));
        self.by_size(&TEXEL_BYTES, &|ty| {
            let half = |is_low: bool| {
                let parts = self.each(|at, component| {
                    let is_first = component.start.ult(32);
                    placed.get(at).or_else(if is_low { is_first } else { !is_first }, 0)
                });
                parts.reduce(Op::Or)
            };
            let words = match ty.count() {
                1 => placed.reduce(Op::Or),
                2 => address.formula.vector([half(true), half(false)]),
                _ => placed,
            };
            manner.store(address, words.resize(Sign::Unsigned, ty.element()?));
            None
        });
    }

    /// The vector of what `compute` gives for each component.
    fn each(self, compute: impl Fn(u32, Component<'f>) -> Term<'f>) -> Term<'f> {
        self.bytes.formula.vector([0, 1, 2, 3].map(|at| compute(at, self.components[at as usize])))
    }

    /// Runs `access` with the type that is just as large as the texel, so that it touches no other.
    fn by_size(self, sizes: &[u32], access: &dyn Fn(Type) -> Option<Term<'f>>) -> Option<Term<'f>> {
        let (&bytes, others) = sizes.split_first()?;
        let ty = Type::scalar(Scalar::int(8 * bytes.min(4))?).with_count(bytes.div_ceil(4));
        if others.is_empty() {
            return access(ty);
        }
        branch(self.bytes.eq(i64::from(bytes)), || access(ty), || self.by_size(others, access))
    }
}

impl<'f> Component<'f> {
    fn is_whole_word(self) -> bool {
        self.width.as_scalar() == Some(32)
    }

    fn ones(width: Term<'f>) -> Term<'f> {
        width.formula.build(|b| b.ubitfield_extract(-1, 0, width))
    }

    /// Its greatest value as an integer. One that the format lacks gets any but zero.
    fn greatest(self) -> Term<'f> {
        let width = self.width.umax(2);
        Self::ones(width.except(self.is_signed, width - 1))
    }

    fn extract(self, word: Term<'f>) -> Term<'f> {
        if self.is_whole_word() {
            return word;
        }
        let (f, shift) = (word.formula, self.start & 31);
        let signed = f.build(|b| b.sbitfield_extract(word, shift, self.width));
        signed.or_else(self.is_signed, f.build(|b| b.ubitfield_extract(word, shift, self.width)))
    }

    fn place(self, bits: Term<'f>) -> Term<'f> {
        if self.is_whole_word() {
            bits
        } else {
            (bits & Self::ones(self.width)) << (self.start & 31)
        }
    }

    /// One step of Newton's method makes the quotient exact, even where division is not.
    fn decode_fraction(self, bits: Term<'f>) -> Term<'f> {
        let [number, divisor] = [bits, self.greatest()].map(|it| it.to(Op::SToF, Scalar::F32));
        let reciprocal = divisor.constant(1.0) / divisor;
        let estimate = number * reciprocal;
        let quotient = estimate.fma(-divisor, number).fma(reciprocal, estimate);
        quotient.except(self.is_signed, quotient.nmax(-1.0))
    }

    /// The product is rounded only once, straight to a whole number.
    fn encode_fraction(self, real: Term<'f>) -> Term<'f> {
        let signed = real.or_else(real.eq(real), 0.0).nmax(-1.0);
        let fraction = signed.or_else(self.is_signed, real.nmax(0.0)).nmin(1.0);
        fraction.fma(self.greatest().to(Op::SToF, Scalar::F32), ROUNDER).bits()
    }

    /// The unsigned floats of 10 and 11 bits are the top of a half float, less its sign.
    fn dropped_bits(self) -> Term<'f> {
        self.width.constant(15) - self.width.umin(15)
    }

    fn decode_float(self, bits: Term<'f>) -> Term<'f> {
        let half = (bits << self.dropped_bits()).apply(Op::UnpackHalf2x16).get(0);
        bits.bitcast(Type::F32).or_else(self.width.eq(32), half)
    }

    /// A finite number stays finite in an unsigned float.
    fn encode_float(self, real: Term<'f>) -> Term<'f> {
        let unsigned =
            real.nmax(0.0).nmin(GREATEST_HALF).abs().or_else(real.lt(f64::INFINITY), real);
        let pair = [unsigned.or_else(self.width.ult(16), real), real.constant(0.0)];
        let half = real.formula.vector(pair).apply(Op::PackHalf2x16);
        real.bits().or_else(self.width.eq(32), half >> self.dropped_bits())
    }

    fn encode_integer(self, number: Term<'f>) -> Term<'f> {
        let [mut signed, mut unsigned] =
            [Sign::Signed, Sign::Unsigned].map(|sign| number.resize(sign, Scalar::I32));
        if !self.is_whole_word() {
            let greatest = self.greatest();
            (signed, unsigned) = (signed.smin(greatest).smax(!greatest), unsigned.umin(greatest));
        }
        signed.or_else(self.is_signed, unsigned)
    }
}
