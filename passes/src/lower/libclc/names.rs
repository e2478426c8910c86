//! The function of libclc that computes each op, and its name under the Itanium C++ ABI.

use spv2ir_ir::{Op, Scalar, Sign, Type};

/// How a function's signature follows from its op's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// It takes the op's operands and gives its result. An integer among floats is an `int`.
    Plain,
    /// The same, on integers of this sign.
    Integer(Sign),
    /// It also writes a value of the operand's type through a last parameter, which is not needed.
    SparesFloat,
    /// It also writes an `int` in that way.
    SparesInt,
    /// The `int` that it writes in that way is the op's result.
    WritesInt,
}

/// The name and the form of an op's function.
pub(super) fn function(op: Op) -> Option<(&'static str, Form)> {
    use Op::*;
    Some(match op {
        Acos | Acosh | AcosPi | Asin | Asinh | AsinPi | Atan | Atan2 | Atan2Pi | Atanh | AtanPi
        | Cbrt | Cos | Cosh | CosPi | Erf | Erfc | Exp | Exp2 | Exp10 | Expm1 | Hypot | Ilogb
        | Ldexp | Log | Log2 | Log10 | Log1p | Logb | Pow | Pown | Powr | Remainder | Rootn
        | Sin | Sinh | SinPi | Tan | Tanh | TanPi | Tgamma | Degrees | Radians | Mix
        | SmoothStep | Step | Cross | Distance | Length | Normalize => {
            (op.info().name, Form::Plain)
        }
        FRem => ("fmod", Form::Plain),
        FSign => ("sign", Form::Plain),
        // libclc's `fma` would use the op itself.
        Fma => ("__clc_sw_fma", Form::Plain),
        FractClamped => ("fract", Form::SparesFloat),
        ModfFraction => ("modf", Form::SparesFloat),
        FrexpFraction => ("frexp", Form::SparesInt),
        FrexpExponent => ("frexp", Form::WritesInt),
        // libclc's `lgamma` would use the op itself.
        Lgamma => ("lgamma_r", Form::SparesInt),
        LgammaSign => ("lgamma_r", Form::WritesInt),
        RemquoQuotient => ("remquo", Form::WritesInt),
        Rotate => ("rotate", Form::Integer(Sign::Unsigned)),
        UMadSat => ("mad_sat", Form::Integer(Sign::Unsigned)),
        SMadSat => ("mad_sat", Form::Integer(Sign::Signed)),
        _ => return None,
    })
}

/// The symbol of a function that takes `params` and then, if there is one, a pointer to the scalar
/// `written` in function memory. Its vectors are all of one type.
pub(super) fn mangle(
    name: &str,
    form: Form,
    params: &[Type],
    written: Option<Type>,
) -> Option<String> {
    let mut symbol = format!("_Z{}{name}", name.len());
    for (position, &ty) in params.iter().enumerate() {
        match ty.count() {
            1 => symbol += letter(ty, form)?,
            _ if params[..position].contains(&ty) => symbol += "S_",
            count => symbol += &format!("Dv{count}_{}", letter(ty, form)?),
        }
    }
    match written {
        Some(ty) => Some(format!("{symbol}P{}", letter(ty, form)?)),
        None => Some(symbol),
    }
}

fn letter(ty: Type, form: Form) -> Option<&'static str> {
    let [signed, unsigned] = match ty.element()? {
        Scalar::I8 => ["c", "h"],
        Scalar::I16 => ["s", "t"],
        Scalar::I32 => ["i", "j"],
        Scalar::I64 => ["l", "m"],
        Scalar::F32 => ["f", "f"],
        Scalar::F64 => ["d", "d"],
        _ => return None,
    };
    Some(if form == Form::Integer(Sign::Unsigned) { unsigned } else { signed })
}
