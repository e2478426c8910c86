//! The expansions of the ops that mix a vector's components: geometry, dot products and packing.

use spv2ir_ir::Sign::{Signed, Unsigned};
use spv2ir_ir::{Attr, Op, Scalar, Sign, Type};

use super::{Expansion, Wanted};
use crate::rewrite::Term;

pub(super) fn expansion(op: Op) -> Option<Expansion> {
    geometry(op).or_else(|| packing(op))
}

fn geometry(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::Any => |[a, ..], _| a.reduce(Op::Or),
        Op::All => |[a, ..], _| a.reduce(Op::And),
        Op::ExtractDynamic => |[a, index, ..], _| {
            (1..a.ty().count())
                .fold(a.get(0), |it, at| it.except(index.eq(i64::from(at)), a.get(at)))
        },
        Op::InsertDynamic => |[a, b, index, _], _| {
            let component = |at: u32| a.get(at).except(index.eq(i64::from(at)), b);
            a.formula.vector((0..a.ty().count()).map(component))
        },
        Op::Dot => |[a, b, ..], _| (a * b).reduce(Op::FAdd),
        Op::Cross => |[a, b, ..], to| {
            let term = |i: u32, j: u32| a.get(i % 3) * b.get(j % 3);
            let three = (0..3).map(|i| term(i + 1, i + 2) - term(i + 2, i + 1));
            let zero = a.formula.constant(to.ty.with_count(1), 0);
            a.formula.vector(three.chain([zero]).take(to.ty.count() as usize))
        },
        Op::Reflect => |[a, normal, ..], _| a - normal.dot(a) * 2.0 * normal,
        Op::FaceForward => |[a, b, c, _], _| a.or_else(c.dot(b).lt(0.0), -a),
        Op::Refract => |[a, normal, eta, _], _| {
            let (one, cosine) = (eta.constant(1.0), normal.dot(a));
            let k = one - eta * eta * (one - cosine * cosine);
            (eta * a - (eta * cosine + k.apply(Op::Sqrt)) * normal).except(k.lt(0.0), 0.0)
        },
        Op::CubeFace => |[a, ..], _| {
            let axis = a.get(0);
            let first = by_major_axis(a, [0.0, 2.0, 4.0].map(|face| axis.constant(face)));
            first.except(major(a).lt(0.0), first + 1.0)
        },
        Op::CubeCoord => |[a, ..], _| {
            let ([x, y, z], major) = ([0, 1, 2].map(|axis| a.get(axis)), major(a));
            let is_back = major.lt(0.0);
            let s = by_major_axis(a, [z.or_else(is_back, -z), x, x.except(is_back, -x)]);
            let t = by_major_axis(a, [-y, z.except(is_back, -z), -y]);
            a.formula.vector([s, t]) / major.abs() * 0.5 + 0.5
        },
        _ => return None,
    })
}

/// The choice for the longest of a direction's axes. A tie goes to z, and then to y.
fn by_major_axis<'e>(direction: Term<'e>, choices: [Term<'e>; 3]) -> Term<'e> {
    let [x, y, z] = [0, 1, 2].map(|axis| direction.get(axis).abs());
    choices[0].except(x.fle(y), choices[1]).except(x.nmax(y).fle(z), choices[2])
}

fn major(direction: Term<'_>) -> Term<'_> {
    by_major_axis(direction, [0, 1, 2].map(|axis| direction.get(axis)))
}

fn packing(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::UDot => |[a, b, ..], to| dot((a, Unsigned), (b, Unsigned), to),
        Op::SDot => |[a, b, ..], to| dot((a, Signed), (b, Signed), to),
        Op::SUDot => |[a, b, ..], to| dot((a, Signed), (b, Unsigned), to),
        Op::UDotAddSat => {
            |[a, b, c, _], to| dot((a, Unsigned), (b, Unsigned), to).with(Op::UAddSat, c)
        }
        Op::SDotAddSat => |[a, b, c, _], to| dot((a, Signed), (b, Signed), to).with(Op::SAddSat, c),
        Op::SUDotAddSat => {
            |[a, b, c, _], to| dot((a, Signed), (b, Unsigned), to).with(Op::SAddSat, c)
        }
        Op::PackSnorm4x8 | Op::PackSnorm2x16 => |[a, ..], _| pack_norm(a, Signed),
        Op::PackUnorm4x8 | Op::PackUnorm2x16 => |[a, ..], _| pack_norm(a, Unsigned),
        Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16 => {
            |[a, ..], to| unpack_norm(a, Signed, to).nmax(-1.0)
        }
        Op::UnpackUnorm4x8 | Op::UnpackUnorm2x16 => |[a, ..], to| unpack_norm(a, Unsigned, to),
        Op::PackHalf2x16 => |[a, ..], to| {
            let rounding = to.rounding.map(Attr::Rounding);
            let halves = Type::vector(Scalar::F16, 2);
            a.formula
                .build(|b| b.apply_with(Op::FConvert, &[a.value], rounding.as_slice(), halves))
                .bitcast(to.ty)
        },
        Op::UnpackHalf2x16 => {
            |[a, ..], to| a.bitcast(Type::vector(Scalar::F16, 2)).to(Op::FConvert, to.scalar)
        }
        _ => return None,
    })
}

/// The `count` equal fields of a 32-bit word, each widened to 32 bits.
fn fields(word: Term<'_>, count: u32, sign: Sign) -> Term<'_> {
    let width = i64::from(32 / count);
    word.formula.vector((0..i64::from(count)).map(|field| match sign {
        Signed => (word << (32 - width * (field + 1))).sshr(32 - width),
        _ => word >> (width * field) & ((1 << width) - 1),
    }))
}

fn dot<'e>(a: (Term<'e>, Sign), b: (Term<'e>, Sign), to: Wanted) -> Term<'e> {
    let widen = |(operand, sign): (Term<'e>, Sign)| {
        if operand.ty().is_scalar() { fields(operand, 4, sign) } else { operand }
            .resize(sign, to.scalar)
    };
    (widen(a) * widen(b)).reduce(Op::IAdd)
}

/// The integer that stands for 1 in one of `count` fields of a word.
fn norm_scale(count: u32, sign: Sign) -> f64 {
    f64::from((1_u32 << (32 / count - u32::from(sign == Signed))) - 1)
}

fn pack_norm(a: Term<'_>, sign: Sign) -> Term<'_> {
    let count = a.ty().count();
    let clamped = a.nmax(if sign == Signed { -1.0 } else { 0.0 }).nmin(1.0);
    let whole = (clamped * norm_scale(count, sign)).apply(Op::RoundEven).to(Op::FToS, Scalar::I32);
    let width = i64::from(32 / count);
    let placed =
        (whole & ((1 << width) - 1)).components().zip(0..).map(|(it, at)| it << (width * at));
    a.formula.vector(placed).reduce(Op::Or)
}

fn unpack_norm(word: Term<'_>, sign: Sign, to: Wanted) -> Term<'_> {
    fields(word, to.ty.count(), sign).to(Op::SToF, to.scalar) / norm_scale(to.ty.count(), sign)
}
