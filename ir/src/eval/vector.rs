//! The ops that combine the components of a vector: geometry, dot products and packing.

use super::real::max;
use super::{Code, Components, Context, Format};
use crate::{Op, Scalar, Sign, Type};

type Reals = [f64; Type::MAX_COMPONENTS as usize];

pub(super) fn code(op: Op) -> Option<Code> {
    use Sign::{Signed, Unsigned};
    Some(Code::Lane(match op {
        Op::Any => |t, [a, ..]| scalar(a[..t.count].contains(&1).into()),
        Op::All => |t, [a, ..]| scalar((!a[..t.count].contains(&0)).into()),
        Op::Dot => |t, [a, b, _]| t.floats(|_| t.dot(a, b)),
        Op::Length => |t, [a, ..]| t.floats(|_| length(&t.reals(a))),
        Op::Distance => |t, [a, b, _]| {
            let (a, b) = (t.reals(a), t.reals(b));
            t.floats(|_| length(&std::array::from_fn(|i| a[i] - b[i])))
        },
        Op::Normalize => normalize,
        Op::Cross => cross,
        Op::Reflect => |t, [a, b, _]| {
            let twice = t.to.mul(2.0, t.dot(b, a));
            t.floats(|i| t.to.sub(t.real(a[i]), t.to.mul(twice, t.real(b[i]))))
        },
        Op::FaceForward => |t, [a, b, c]| {
            let sign = if t.dot(c, b) < 0.0 { 1.0 } else { -1.0 };
            t.floats(|i| sign * t.real(a[i]))
        },
        Op::Refract => refract,
        Op::UDot => |t, [a, b, _]| scalar(t.wrap(t.int_dot((a, Unsigned), (b, Unsigned)) as u64)),
        Op::SDot => |t, [a, b, _]| scalar(t.wrap(t.int_dot((a, Signed), (b, Signed)) as u64)),
        Op::SUDot => |t, [a, b, _]| scalar(t.wrap(t.int_dot((a, Signed), (b, Unsigned)) as u64)),
        Op::UDotAddSat => |t, [a, b, sum]| {
            let product = t.int_dot((a, Unsigned), (b, Unsigned));
            scalar(t.clamp_unsigned(product.saturating_add(sum[0].into())))
        },
        Op::SDotAddSat => |t, [a, b, sum]| t.add_signed(t.int_dot((a, Signed), (b, Signed)), sum),
        Op::SUDotAddSat => {
            |t, [a, b, sum]| t.add_signed(t.int_dot((a, Signed), (b, Unsigned)), sum)
        }
        Op::PackSnorm4x8 | Op::PackSnorm2x16 => |t, [a, ..]| t.pack_norm(a, Signed),
        Op::PackUnorm4x8 | Op::PackUnorm2x16 => |t, [a, ..]| t.pack_norm(a, Unsigned),
        Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16 => |t, [a, ..]| t.unpack_norm(a[0], Signed),
        Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16 => |t, [a, ..]| t.unpack_norm(a[0], Unsigned),
        Op::PackHalf2x16 => |t, [a, ..]| {
            let mut half = t.mode.format(Scalar::F16);
            half.rounding = t.rounding.unwrap_or(half.rounding);
            scalar(half.encode(t.real(a[0])) | half.encode(t.real(a[1])) << 16)
        },
        Op::UnpackHalf2x16 => {
            |t, [a, ..]| t.floats(|i| t.mode.format(Scalar::F16).decode(a[0] >> (16 * i) & 0xffff))
        }
        Op::CubeFace => |t, [a, ..]| t.floats(|_| cube(t, a).0),
        Op::CubeCoord => |t, [a, ..]| t.floats(|i| cube(t, a).1[i]),
        _ => return None,
    }))
}

fn scalar(bits: u64) -> Components {
    [bits; Type::MAX_COMPONENTS as usize]
}

impl Context {
    /// Those past the operand's end are 0.
    fn reals(&self, bits: &Components) -> Reals {
        std::array::from_fn(|i| if i < self.count { self.real(bits[i]) } else { 0.0 })
    }

    /// The result, from each of its components.
    fn floats(&self, component: impl Fn(usize) -> f64) -> Components {
        std::array::from_fn(
            |i| if i < self.result_count { self.to.encode(component(i)) } else { 0 },
        )
    }

    fn dot(&self, a: &Components, b: &Components) -> f64 {
        let products = (0..self.count).map(|i| self.to.mul(self.real(a[i]), self.real(b[i])));
        products.reduce(|sum, product| self.to.add(sum, product)).unwrap_or(0.0)
    }

    /// It is exact in its low 64 bits, and in all of them while no product passes 127 bits.
    fn int_dot(&self, a: (&Components, Sign), b: (&Components, Sign)) -> i128 {
        let is_packed = self.count == 1;
        let component = |(bits, sign): (&Components, Sign), i: usize| {
            if is_packed {
                extend(bits[0] >> (8 * i), Scalar::I8, sign)
            } else {
                extend(bits[i], self.from.scalar, sign)
            }
        };
        let products = (0..if is_packed { 4 } else { self.count })
            .map(|i| component(a, i).wrapping_mul(component(b, i)));
        products.fold(0, i128::wrapping_add)
    }

    fn add_signed(&self, product: i128, sum: &Components) -> Components {
        scalar(self.clamp_signed(product.saturating_add(extend(
            sum[0],
            self.to.scalar,
            Sign::Signed,
        ))))
    }

    fn pack_norm(&self, a: &Components, sign: Sign) -> Components {
        let (field, scale) = norm_field(self.count, sign);
        let least = if sign == Sign::Signed { -1.0 } else { 0.0 };
        let pack = |i: usize| {
            let scaled = Format::new(Scalar::F32).mul(self.real(a[i]).clamp(least, 1.0), scale);
            (scaled.round_ties_even() as i64 as u64 & field.mask()) << (i as u32 * field.bits())
        };
        scalar((0..self.count).map(pack).sum())
    }

    fn unpack_norm(&self, packed: u64, sign: Sign) -> Components {
        let (field, scale) = norm_field(self.result_count, sign);
        self.floats(|i| {
            let n = extend(packed >> (i as u32 * field.bits()), field, sign);
            self.to.div(n as f64, scale).max(-1.0)
        })
    }
}

fn extend(bits: u64, scalar: Scalar, sign: Sign) -> i128 {
    match sign {
        Sign::Signed => scalar.sign_extend(bits).into(),
        Sign::Unsigned => (bits & scalar.mask()).into(),
    }
}

/// One of `count` fields in 32 bits, and the integer that stands for 1.
fn norm_field(count: usize, sign: Sign) -> (Scalar, f64) {
    let field = if count == 4 { Scalar::I8 } else { Scalar::I16 };
    (field, (field.mask() >> u32::from(sign == Sign::Signed)) as f64)
}

/// OpenCL allows no overflow or underflow on the way, so it works at the scale of the largest.
fn scaled(a: &Reals) -> (Reals, i32) {
    let exponent = libm::frexp(a.iter().fold(0.0, |largest, x| max(largest, x.abs()))).1;
    (a.map(|x| if x == 0.0 { x } else { libm::scalbn(x, -exponent) }), exponent)
}

fn norm(a: &Reals) -> f64 {
    a.iter().map(|x| x * x).sum::<f64>().sqrt()
}

fn length(a: &Reals) -> f64 {
    let (a, exponent) = scaled(a);
    libm::scalbn(norm(&a), exponent)
}

fn normalize(t: &Context, [bits, ..]: &[Components; 3]) -> Components {
    let mut a = t.reals(bits);
    if t.mode.is_kernel && a.iter().all(|&x| x == 0.0) {
        return *bits;
    }
    if t.mode.is_kernel && a.iter().any(|x| x.is_infinite()) {
        a = a.map(|x| if x.is_infinite() { x.signum() } else { 0.0 * x });
    }
    let (a, _) = scaled(&a);
    let length = norm(&a);
    t.floats(|i| a[i] / length)
}

fn cross(t: &Context, [a, b, _]: &[Components; 3]) -> Components {
    let term = |i: usize, j: usize| t.to.mul(t.real(a[i % 3]), t.real(b[j % 3]));
    t.floats(|i| if i < 3 { t.to.sub(term(i + 1, i + 2), term(i + 2, i + 1)) } else { 0.0 })
}

fn refract(t: &Context, [a, normal, eta]: &[Components; 3]) -> Components {
    let (f, eta, cosine) = (t.to, t.real(eta[0]), t.dot(normal, a));
    let k = f.sub(1.0, f.mul(f.mul(eta, eta), f.sub(1.0, f.mul(cosine, cosine))));
    if k < 0.0 {
        return scalar(0);
    }
    let bend = f.add(f.mul(eta, cosine), f.sqrt(k));
    t.floats(|i| f.sub(f.mul(eta, t.real(a[i])), f.mul(bend, t.real(normal[i]))))
}

/// The face that a direction points to, and the place on it. A tie goes to z, and then to y.
fn cube(t: &Context, direction: &Components) -> (f64, [f64; 2]) {
    let [x, y, z, ..] = t.reals(direction);
    let (axis, major, place) = if z.abs() >= max(x.abs(), y.abs()) {
        (2.0, z, [if z < 0.0 { -x } else { x }, -y])
    } else if y.abs() >= x.abs() {
        (1.0, y, [x, if y < 0.0 { -z } else { z }])
    } else {
        (0.0, x, [if x < 0.0 { z } else { -z }, -y])
    };
    (2.0 * axis + f64::from(major < 0.0), place.map(|s| s / (2.0 * major.abs()) + 0.5))
}
