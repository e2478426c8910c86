//! The evaluator, which defines every ALU op for constant folding and for the interpreter.
//!
//! An [`Evaluator`] picks its code once and then works on many lanes at a time. It is total: where
//! an op may give any value it gives a fixed one, and every NaN that it computes is the same.

mod fold;
mod format;
mod integer;
mod real;
mod shape;
#[cfg(test)]
mod tests;
mod vector;
mod wide;

use crate::{
    Attr, Environment, Flags, FloatControls, Lanes, Op, Rounding, Scalar, ShaderInfo, Type,
};
pub use format::Format;
pub use wide::Wide;

/// What the surroundings of an instruction add to its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EvalMode {
    is_kernel: bool,
    /// For 16, 32 and 64 bits, and only those that change a result.
    controls: [FloatControls; 3],
}

impl EvalMode {
    /// The mode of an entry point that has no float controls.
    pub fn new(environment: Environment) -> Self {
        Self { is_kernel: environment.is_kernel(), controls: Default::default() }
    }

    /// The same with an entry point's float controls.
    pub fn float_controls(self, info: &ShaderInfo) -> Self {
        let effective = FloatControls::FLUSH_DENORMS | FloatControls::ROUND_TO_ZERO;
        let widths = [Scalar::F16, Scalar::F32, Scalar::F64];
        Self { controls: widths.map(|scalar| info.float_controls(scalar) & effective), ..self }
    }

    fn format(self, scalar: Scalar) -> Format {
        let controls = match scalar {
            Scalar::F16 => self.controls[0],
            Scalar::F32 => self.controls[1],
            Scalar::F64 => self.controls[2],
            _ => FloatControls::empty(),
        };
        let mut format = Format::new(scalar);
        format.flushes = controls.contains(FloatControls::FLUSH_DENORMS);
        if controls.contains(FloatControls::ROUND_TO_ZERO) {
            format.rounding = Rounding::TowardZero;
        }
        format
    }
}

/// One ALU op at fixed types, ready to run.
///
/// A value is a slice with a row for each component and, in a row, a zero-extended word for each
/// lane. With one lane, that is the form of [`Constant::Bits`](crate::Constant::Bits).
#[derive(Clone, Copy, Debug)]
pub struct Evaluator {
    code: Code,
    context: Context,
}

/// The components of one lane's value.
type Components = [u64; Type::MAX_COMPONENTS as usize];

/// The forms in which an op can be written, fastest first.
#[derive(Clone, Copy, Debug)]
enum Code {
    /// From whole values to a whole value.
    Rows(fn(&Context, &[&[u64]], &mut [u64])),
    /// From one component of each operand to one of the result.
    Component(fn(&Context, [u64; 4]) -> u64),
    /// The same for floats, which are widened before it and rounded after it.
    Real(fn(Format, [f64; 3]) -> f64),
    /// From one lane's operands to that lane's result.
    Lane(fn(&Context, &[Components; 3]) -> Components),
}

/// What an op's code knows of its instruction.
#[derive(Clone, Copy, Debug)]
struct Context {
    /// The element of the first operand.
    from: Format,
    /// The element of the second operand.
    second: Scalar,
    /// The element of the result.
    to: Format,
    /// The components of the first operand.
    count: usize,
    result_count: usize,
    /// The rounding that the instruction asks for.
    rounding: Option<Rounding>,
    index: usize,
    lanes: Lanes,
    mode: EvalMode,
}

impl Evaluator {
    /// The evaluator of an instruction that meets its signature. There is none for an op that is
    /// not ALU, nor for a `select` of pointers or handles.
    pub fn new(
        op: Op,
        operands: &[Type],
        result: Type,
        attrs: &[Attr],
        flags: Flags,
        mode: EvalMode,
    ) -> Option<Self> {
        let first = *operands.first()?;
        let mut context = Context {
            from: mode.format(first.element()?),
            second: operands.get(1).unwrap_or(&first).element()?,
            to: mode.format(result.element()?),
            count: first.count() as usize,
            result_count: result.count() as usize,
            rounding: None,
            index: 0,
            lanes: Lanes::default(),
            mode,
        };
        for attr in attrs {
            match *attr {
                Attr::Rounding(rounding) => context.rounding = Some(rounding),
                Attr::Index(index) => context.index = index as usize,
                Attr::Lanes(lanes) => context.lanes = lanes,
                _ => {}
            }
        }
        context.to.rounding = context.rounding.unwrap_or(context.to.rounding);
        context.to.saturates = flags.contains(Flags::SATURATE);
        let code = integer::code(op, &context)
            .or_else(|| real::code(op, &context))
            .or_else(|| shape::code(op))
            .or_else(|| vector::code(op))?;
        Some(Self { code, context })
    }

    /// Computes every lane of `result`.
    ///
    /// # Panics
    /// It may, when the slices do not hold equally many lanes of the types that it was made for.
    #[inline]
    pub fn run(&self, operands: &[&[u64]], result: &mut [u64]) {
        let context = &self.context;
        match self.code {
            Code::Rows(code) => code(context, operands, result),
            Code::Component(code) => by_component(operands, result, |bits| code(context, bits)),
            Code::Real(code) => by_component(operands, result, |[a, b, c, _]| {
                context.to.encode(code(context.to, [a, b, c].map(|x| context.from.decode(x))))
            }),
            Code::Lane(code) => by_lane(context, operands, result, code),
        }
    }
}

/// A scalar operand beside vectors serves every component.
#[inline(never)]
fn by_component(operands: &[&[u64]], result: &mut [u64], code: impl Fn([u64; 4]) -> u64) {
    for (position, slot) in result.iter_mut().enumerate() {
        let mut bits = [0; 4];
        for (bits, operand) in bits.iter_mut().zip(operands) {
            *bits =
                operand.get(position).copied().unwrap_or_else(|| operand[position % operand.len()]);
        }
        *slot = code(bits);
    }
}

#[inline(never)]
fn by_lane(
    context: &Context,
    operands: &[&[u64]],
    result: &mut [u64],
    code: fn(&Context, &[Components; 3]) -> Components,
) {
    let lanes = result.len() / context.result_count;
    let mut values = [Components::default(); 3];
    for lane in 0..lanes {
        for (value, operand) in values.iter_mut().zip(operands) {
            value.iter_mut().zip(operand.chunks_exact(lanes)).for_each(|(to, row)| *to = row[lane]);
        }
        let computed = code(context, &values);
        result.chunks_exact_mut(lanes).zip(computed).for_each(|(row, bits)| row[lane] = bits);
    }
}

/// [`Code::Rows`] for a componentwise expression. Its loop is compiled for that op alone, so the
/// compiler can vectorize it.
macro_rules! rows {
    (|$context:pat_param, $a:ident| $body:expr) => {
        Code::Rows(|&$context, operands, result| {
            for (slot, &$a) in result.iter_mut().zip(operands[0]) {
                *slot = $body;
            }
        })
    };
    (|$context:pat_param, $a:ident, $b:ident| $body:expr) => {
        Code::Rows(|&$context, operands, result| {
            for ((slot, &$a), &$b) in result.iter_mut().zip(operands[0]).zip(operands[1]) {
                *slot = $body;
            }
        })
    };
    (|$context:pat_param, $a:ident, $b:ident, $c:ident| $body:expr) => {
        Code::Rows(|&$context, operands, result| {
            let triples = operands[0].iter().zip(operands[1]).zip(operands[2]);
            for (slot, ((&$a, &$b), &$c)) in result.iter_mut().zip(triples) {
                *slot = $body;
            }
        })
    };
}
use rows;
