//! The bounds of floats, by which a clamp, an absolute value or a product with zero can go.

use spv2ir_ir::{InstRef, Module, Op, TypeKind, Value};

use crate::analysis::freedom::{Freedom, Freedoms};

/// How many instructions deep bounds are looked for.
const DEPTH: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nan {
    Never,
    /// Only where `fmin` and `fmax` may give their NaN operand, which shaders count on them not to.
    Filtered,
    Possible,
}

/// The bounds of a float, where it is not NaN.
#[derive(Clone, Copy)]
struct Interval {
    least: f64,
    most: f64,
    nan: Nan,
}

impl Interval {
    const ANY: Self = Self { least: f64::NEG_INFINITY, most: f64::INFINITY, nan: Nan::Possible };
    const NON_NEGATIVE: Self = Self { least: 0.0, ..Self::ANY };
    const FRACTION: Self = Self { most: 1.0, ..Self::NON_NEGATIVE };

    fn or(self, other: Self) -> Self {
        let nan = self.nan.max(other.nan);
        Self { least: self.least.min(other.least), most: self.most.max(other.most), nan }
    }

    /// Only bounds that no rounding can cross are worked out.
    fn of(module: &Module, value: Value, depth: u32) -> Self {
        if let Some((bits, scalar)) = module.as_bits(value).zip(module.type_of(value).element()) {
            let point = |&bits| match scalar.decode_float(bits) {
                number if number.is_nan() => Self::ANY,
                number => Self { least: number, most: number, nan: Nan::Never },
            };
            return bits.iter().map(point).reduce(Self::or).unwrap_or(Self::ANY);
        }
        let Some(inst) = module.producer(value).filter(|_| depth > 0) else { return Self::ANY };
        let of = |value| Self::of(module, value, depth - 1);
        match (inst.op(), inst.operands()) {
            (Op::FAbs | Op::Exp2 | Op::Exp | Op::Sqrt | Op::Length | Op::Distance, _) => {
                Self::NON_NEGATIVE
            }
            (Op::UToF, _) => Self { nan: Nan::Filtered, ..Self::NON_NEGATIVE },
            (Op::Fract, _) => Self::FRACTION,
            (Op::Select, &[_, a, b]) => of(a).or(of(b)),
            (Op::Splat | Op::Escape, &[a]) => of(a),
            (op @ (Op::FMul | Op::FAdd), &[a, b]) => {
                let is_square = op == Op::FMul && a == b;
                let both = Some(of(b)).filter(|it| it.least >= 0.0).map(|it| it.or(of(a)));
                match both.filter(|both| both.least >= 0.0) {
                    Some(both) if op == Op::FAdd => Self { nan: both.nan, ..Self::NON_NEGATIVE },
                    Some(both) if both.most <= 1.0 => Self { nan: both.nan, ..Self::FRACTION },
                    Some(_) => Self::NON_NEGATIVE,
                    None if is_square => Self::NON_NEGATIVE,
                    None => Self::ANY,
                }
            }
            (op @ (Op::FMax | Op::NMax), &[a, b]) => of(a).greater(of(b), op == Op::NMax),
            (op @ (Op::FMin | Op::NMin), &[a, b]) => {
                of(a).negated().greater(of(b).negated(), op == Op::NMin).negated()
            }
            _ => Self::ANY,
        }
    }

    fn negated(self) -> Self {
        Self { least: -self.most, most: -self.least, ..self }
    }

    /// A NaN may let the other operand through, whatever that is.
    fn greater(self, other: Self, drops_nan: bool) -> Self {
        let floor = |it: Self| if it.nan == Nan::Never { it.least } else { f64::NEG_INFINITY };
        let (both, surer) = (self.or(other), self.nan.min(other.nan));
        let nan = if drops_nan { surer } else { surer.max(both.nan.min(Nan::Filtered)) };
        Self { least: both.least.max(floor(self)).max(floor(other)), nan, ..both }
    }
}

/// The operand that a minimum, a maximum or an absolute value always gives.
pub(super) fn idle_operand(
    module: &Module,
    inst: InstRef<'_>,
    freedoms: &Freedoms,
) -> Option<Value> {
    let (x, y) = (inst.operands()[0], *inst.operands().last()?);
    let (x, y) = if module.is_constant(x) { (y, x) } else { (x, y) };
    let (a, bound) = (Interval::of(module, x, DEPTH), Interval::of(module, y, 0));
    let (is_idle, tolerated) = match inst.op() {
        Op::FAbs => (a.least >= 0.0, Nan::Possible),
        Op::FMax => (a.least >= bound.most, Nan::Filtered),
        Op::FMin => (a.most <= bound.least, Nan::Filtered),
        Op::NMax => (a.least >= bound.most, Nan::Never),
        Op::NMin => (a.most <= bound.least, Nan::Never),
        _ => return None,
    };
    is_idle.then_some(())?;
    let freedom = freedoms.of_inst(module, inst);
    let is_free = freedom.contains(Freedom::ANY_ZERO | Freedom::KEEP_DENORMS);
    (is_free && (a.nan <= tolerated || freedom.contains(Freedom::FINITE))).then_some(x)
}

/// Whether a float is sure to be neither infinite nor NaN.
pub(super) fn is_finite(module: &Module, value: Value) -> bool {
    magnitude(module, value, &mut 24).is_some()
}

/// A bound on a finite float's magnitude, found within a budget of instructions.
fn magnitude(module: &Module, value: Value, budget: &mut u32) -> Option<f64> {
    // What is converted to a microscaling format may grow by more than any margin.
    let scalar =
        module.type_of(value).element().filter(|it| it.is_float() && !it.is_microscaling())?;
    let bound = match (module.as_bits(value), module.producer(value)) {
        (Some(bits), _) => bits.iter().map(|&bits| scalar.decode_float(bits).abs()).sum(),
        (None, inst) => {
            *budget = budget.checked_sub(1)?;
            result_magnitude(module, inst?, budget)?
        }
    };
    // The margin covers all the rounding on the way.
    scalar.decode_float(scalar.encode_float(2.0 * bound)).is_finite().then_some(bound)
}

fn result_magnitude(module: &Module, inst: InstRef<'_>, budget: &mut u32) -> Option<f64> {
    let mut of = |value| magnitude(module, value, budget);
    match (inst.op(), inst.operands()) {
        (Op::FAdd | Op::FSub | Op::FMin | Op::FMax, &[a, b]) | (Op::Select, &[_, a, b]) => {
            Some(of(a)? + of(b)?)
        }
        (Op::FMul, &[a, b]) => Some(of(a)? * of(b)?),
        (Op::FNeg | Op::FAbs | Op::FConvert | Op::Extract | Op::Splat | Op::Swizzle, &[a]) => of(a),
        (Op::UToF | Op::SToF, &[a]) => Some(module.type_of(a).element()?.mask() as f64),
        (Op::ImageLoad, &[image, ..]) => match module.types.kind(module.type_of(image)) {
            TypeKind::Image(image) => image.format.is_normalized().then_some(1.0),
            _ => None,
        },
        _ => None,
    }
}
