//! Bfloat16 and the floats of 8 bits or fewer, to integers and arithmetic on `f32`.
//!
//! A value becomes its bits, in an integer. What is lowered takes its operands [`unpacked`] and
//! gives its result [`packed`], and the two cancel wherever they meet.

mod convert;

use spv2ir_ir::{
    Builder, Class, Constant, Flags, FloatControls, InstBuf, InstRef, Module, Op, Properties,
    Scalar, Sign, Type, Value, Values,
};

use super::Alu;
use super::widen::{has_control, odd_sum};
use crate::Error;
use crate::rewrite::query::{moves_between_invocations, require_specialized};
use crate::rewrite::{Formula, Lowering, Splitting, Term, formula, lower_together, split_phis};
use crate::set::Set;
use convert::Target;

const NAME: &str = "lower-small-floats";

/// Holds `bf16` and the floats of 8 bits or fewer in integers, and converts them with integer and
/// `f32` arithmetic. Each conversion is rounded once, in the direction that it asks for.
///
/// Such a float remains, next to a `bitcast`, a `bits_to_f` or an `f_to_bits`, only where its type
/// is declared: in a typed `load` or `store`, an input or an output, a call and a cooperative matrix.
///
/// It writes composite ops and narrow integers, so run [`Alu`] and [`Widen`](super::Widen) after it.
#[derive(Clone, Debug)]
pub struct SmallFloats {
    formats: Set<Scalar>,
}

impl Default for SmallFloats {
    fn default() -> Self {
        Self::except([])
    }
}

impl SmallFloats {
    /// The formats that it can lower.
    pub fn formats() -> impl Iterator<Item = Scalar> {
        Scalar::ALL.iter().copied().filter(|it| it.is_small_float())
    }

    /// Lowers all but these formats, which a target has.
    pub fn except(formats: impl IntoIterator<Item = Scalar>) -> Self {
        let kept: Set<Scalar> = formats.into_iter().collect();
        Self { formats: Self::formats().filter(|&it| !kept.contains(it)).collect() }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, NAME)?;
        let has_phis = split_phis(module, self)?;
        Ok(lower_together(module, &mut [&mut self.clone()])? || has_phis)
    }

    fn lowers(&self, ty: Type) -> bool {
        ty.element().is_some_and(|it| self.formats.contains(it))
    }

    /// An instruction with other operands, and with another element for its result.
    fn redo<'f>(
        &self,
        f: Formula<'f>,
        inst: &InstBuf,
        operand: impl Fn(Term<'f>) -> Term<'f>,
        element: impl Fn(Type) -> Scalar,
    ) -> InstBuf {
        let mut new = inst.clone();
        for value in new.operands_mut().iter_mut().filter(|it| self.lowers(f.term(**it).ty())) {
            *value = operand(f.term(*value)).value;
        }
        for ty in new.types_mut().iter_mut().filter(|it| self.lowers(**it)) {
            *ty = ty.with_element(element(*ty));
        }
        new
    }

    fn moved(&self, f: Formula<'_>, inst: &InstBuf) -> Values {
        let new = self.redo(f, inst, unpacked, holder);
        if inst.op() == Op::Fence {
            return packed(f.term(new.operands()[0]), inst.ty()).value.into();
        }
        let results = f.builder().results(new.as_new());
        results.iter().map(|&it| packed(f.term(it), inst.ty()).value).collect()
    }

    fn bitcast<'f>(&self, a: Term<'f>, to: Type) -> Term<'f> {
        let bits = if self.lowers(a.ty()) { unpacked(a) } else { a };
        let bits = match a.ty().is_sub_byte() || to.is_sub_byte() {
            true => regrouped(unpacked(a), a.scalar().bits(), to),
            false if self.lowers(to) => bits.bitcast(to.with_element(holder(to))),
            false => return bits.bitcast(to),
        };
        packed(bits, to)
    }

    fn computed<'f>(&self, f: Formula<'f>, inst: &InstBuf) -> Term<'f> {
        let (op, ty, first) = (inst.op(), inst.ty(), f.term(inst.operands()[0]).exact());
        let mut new =
            self.redo(f, inst, |it| convert::decode(unpacked(it), it.scalar()), |_| Scalar::F32);
        let wide = |position: usize| f.term(new.operands()[position]);
        let saturates = inst.flags().contains(Flags::SATURATE);
        let rounds_to_nearest = inst.rounding().is_none();
        let is_cut = rounds_to_nearest
            && has_control(&f.module(), Scalar::F32, FloatControls::ROUND_TO_ZERO);
        let result = match op {
            Op::FConvert if ty.element() == Some(Scalar::F32) && !saturates => {
                return convert::flushed(wide(0));
            }
            _ if !self.lowers(ty) => return f.build(|b| b.fold(new.as_new())),
            Op::FConvert if self.lowers(first.ty()) => wide(0),
            Op::FConvert => convert::odd_of_float(first),
            Op::UToF => convert::odd_of_integer(first, Sign::Unsigned),
            Op::SToF => convert::odd_of_integer(first, Sign::Signed),
            Op::FAdd if is_cut => odd_sum(wide(0), wide(1)),
            Op::FSub if is_cut => odd_sum(wide(0), -wide(1)),
            Op::Fma if rounds_to_nearest => {
                let product = wide(0) * wide(1);
                let is_finite = product.abs().lt(f64::INFINITY);
                odd_sum(product, wide(2)).or_else(is_finite, wide(0).fma(wide(1), wide(2)))
            }
            _ => {
                new.set_flags(inst.flags() - Flags::RELAXED - Flags::SATURATE);
                f.build(|b| b.fold(new.as_new()))
            }
        };
        packed(Target::new(ty, inst.rounding(), saturates).encode(result), ty)
    }
}

/// It leaves phis to [`SmallFloats::run`].
impl Lowering for SmallFloats {
    fn wants(&self, op: Op) -> bool {
        matches!(op.info().class, Class::Alu | Class::Group) && op != Op::BitsToF || only_moves(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let is_lowered = |&value: &Value| self.lowers(module.type_of(value));
        if !inst.operands().iter().chain(inst.results()).any(is_lowered) {
            return false;
        }
        let ends = || [inst.operands()[0], inst.result()].map(|it| module.type_of(it));
        let is_cast = match inst.op() {
            Op::Bitcast if is_packing(module, inst) => return false,
            Op::Bitcast => ends()[1] == ends()[0].with_element(holder(ends()[0])),
            op => op == Op::FToBits,
        };
        !is_cast || packed_bits(module, inst.operands()[0]).is_some()
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        use Op::*;
        let op = inst.op();
        if matches!(op, NextAfter | Nan | IsNormal | FractClamped) {
            let reason = format!("`{op}` is lowered only for IEEE 754's floats");
            return Err(Error::Unsupported { pass: NAME, reason });
        }
        // These are defined by formulas, of which each step is rounded.
        let has_steps = matches!(op, FMad | Mix | SmoothStep)
            || op.info().class == Class::Alu && !op.is(Properties::COMPONENTWISE);
        if let Some(expanded) =
            (has_steps && !only_moves(op)).then(|| Alu::expand(b, inst)).flatten()
        {
            return Ok(Some(expanded.into()));
        }
        super::precision::forget_freedoms(b);
        Ok(Some(formula(b, |f| {
            let first = f.term(inst.operands()[0]);
            match op {
                _ if only_moves(op) => return self.moved(f, inst),
                Bitcast => self.bitcast(first, inst.ty()),
                FToBits => unpacked(first).resize(Sign::Unsigned, holder(inst.ty())),
                _ => self.computed(f, inst),
            }
            .value
            .into()
        })))
    }
}

impl Splitting for SmallFloats {
    fn parts(&self, ty: Type) -> Option<(Type, u32)> {
        self.lowers(ty).then(|| (ty.with_element(holder(ty)), 1))
    }

    fn split(&self, b: &mut Builder<'_>, whole: Value) -> Values {
        formula(b, |f| unpacked(f.term(whole)).value.into())
    }

    fn join(&self, b: &mut Builder<'_>, parts: &[Value], ty: Type) -> Value {
        formula(b, |f| packed(f.term(parts[0]), ty).value)
    }
}

fn only_moves(op: Op) -> bool {
    use Op::*;
    matches!(op, Vector | Splat | Swizzle | Extract | Insert | ExtractDynamic | InsertDynamic)
        || matches!(op, Select | Fence | Freeze | LoadAt | StoreAt | LoadIf | StoreIf)
        || moves_between_invocations(op)
}

/// The integer that holds the bits of a component.
fn holder(ty: Type) -> Scalar {
    ty.element().and_then(|it| Scalar::int(it.bits())).unwrap_or(Scalar::I32)
}

/// Whether an instruction is what [`packed`] writes.
fn is_packing(module: &Module, inst: InstRef<'_>) -> bool {
    let ends = || [inst.operands()[0], inst.result()].map(|it| module.type_of(it));
    match inst.op() {
        Op::Bitcast => ends()[0] == ends()[1].with_element(holder(ends()[1])),
        op => op == Op::BitsToF,
    }
}

/// The integer that a float was packed from.
fn packed_bits(module: &Module, float: Value) -> Option<Value> {
    module.producer(float).filter(|&it| is_packing(module, it)).map(|it| it.operands()[0])
}

/// The number whose bits are the lowest of an integer.
fn packed(bits: Term<'_>, ty: Type) -> Term<'_> {
    match ty.element() {
        Some(scalar) if ty.is_sub_byte() => bits.to(Op::BitsToF, scalar),
        _ => bits.resize(Sign::Unsigned, holder(ty)).bitcast(ty),
    }
}

/// The bits of a number, in its [`holder`].
fn unpacked(a: Term<'_>) -> Term<'_> {
    let (f, ty) = (a.formula, a.ty().with_element(holder(a.ty())));
    let source = packed_bits(&f.module(), a.value);
    match source {
        _ if f.module().as_constant(a.value) == Some(Constant::Undef) => f.constant(ty, 0),
        _ if !a.ty().is_sub_byte() => a.bitcast(ty),
        Some(bits) => f.term(bits).resize(Sign::Unsigned, Scalar::I32) & a.scalar().mask() as i64,
        None => a.to(Op::FToBits, Scalar::I32),
    }
}

/// Components of `width` bits, laid end to end and cut into the components of `to`. Each of those
/// may have other bits above its own.
fn regrouped(bits: Term<'_>, width: u32, to: Type) -> Term<'_> {
    let (size, word) = (to.element().map_or(1, Scalar::bits), holder(to).max(Scalar::I32));
    let piece = |start: u32, index: u32| {
        let (part, at) = (bits.get(index), index * width);
        let part = part.resize(Sign::Unsigned, part.scalar().max(word));
        let distance = i64::from(at.abs_diff(start));
        if at < start { part >> distance } else { part << distance }.resize(Sign::Unsigned, word)
    };
    bits.formula.vector((0..to.count()).map(|index| index * size).filter_map(|start| {
        let sources = start / width..(start + size).div_ceil(width);
        sources.map(|index| piece(start, index)).reduce(|low, high| low | high)
    }))
}
