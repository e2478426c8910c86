//! Binary arithmetic that is wide enough to round only once, to any format in any direction.

/// `mantissa * 2^exponent`. An inexact result has over 60 bits with the lowest one set, so it
/// rounds to a narrower format just as the exact one would.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Wide {
    pub negative: bool,
    pub mantissa: u128,
    pub exponent: i32,
}

impl Wide {
    /// A finite float.
    pub fn new(x: f64) -> Self {
        let (field, fraction) = ((x.to_bits() >> 52) as i32 & 0x7ff, x.to_bits() & ((1 << 52) - 1));
        Self {
            negative: x.is_sign_negative(),
            mantissa: u128::from(fraction | u64::from(field != 0) << 52),
            exponent: field.max(1) - 1075,
        }
    }

    pub fn integer(n: i128) -> Self {
        Self { negative: n < 0, mantissa: n.unsigned_abs(), exponent: 0 }
    }

    /// The same number with its highest bit at `top`.
    fn raised(self, top: u32) -> Self {
        let shift = self.mantissa.leading_zeros() + top - 127;
        Self { mantissa: self.mantissa << shift, exponent: self.exponent - shift as i32, ..self }
    }

    /// Both come from [`Self::new`].
    pub fn times(self, other: Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            mantissa: self.mantissa * other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }

    /// Both come from [`Self::new`], and `other` is not zero.
    pub fn over(self, other: Self) -> Self {
        let Self { negative, mantissa, exponent } = self.raised(126);
        Self {
            negative: negative != other.negative,
            mantissa: (mantissa / other.mantissa) | u128::from(mantissa % other.mantissa != 0),
            exponent: exponent - other.exponent,
        }
    }

    /// It comes from [`Self::new`].
    pub fn sqrt(self) -> Self {
        let raised = self.raised(125);
        let even = if raised.exponent % 2 == 0 { raised } else { self.raised(126) };
        let root = even.mantissa.isqrt();
        let mantissa = root | u128::from(root * root != even.mantissa);
        Self { mantissa, exponent: even.exponent / 2, ..self }
    }

    /// Both are exact. Opposites cancel to a zero whose sign is `cancels_to_negative`.
    pub fn plus(self, other: Self, cancels_to_negative: bool) -> Self {
        let order = |x: Self| (x.mantissa != 0, x.exponent, x.mantissa);
        let (a, b) = (self.raised(125), other.raised(125));
        let (large, small) = if order(a) >= order(b) { (a, b) } else { (b, a) };
        let shift = (large.exponent - small.exponent).clamp(0, 127);
        let kept = small.mantissa >> shift;
        let aligned = kept | u128::from(kept << shift != small.mantissa);
        if large.negative == small.negative {
            return Self { mantissa: large.mantissa + aligned, ..large };
        }
        let mantissa = large.mantissa - aligned;
        let negative = if mantissa == 0 { cancels_to_negative } else { large.negative };
        Self { negative, mantissa, ..large }
    }
}
