//! Matches instructions against the rules in [`rules`](super::rules), and rewrites them in place.

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, EntryPoint, FastMath, Flags, FloatControls, Inst, InstRef, Module, NewInst, Op,
    Properties, Scalar, Type, Value,
};

use super::Change;
use super::rules::{Freedom, Pattern, Rule};
use super::traits::Traits;

/// The value that each variable of a rule stands for.
pub(super) type Bindings = [Option<Value>; 3];

pub(super) fn rewrite(
    module: &mut Module,
    inst: Inst,
    rules: &[Rule],
    traits: Traits,
) -> Option<Change> {
    rules.iter().filter(|it| traits.contains(it.traits)).find_map(|it| apply(module, inst, it))
}

#[inline(never)]
fn apply(module: &mut Module, inst: Inst, rule: &Rule) -> Option<Change> {
    let mut matcher = Matcher { module, needs: rule.needs, bindings: Bindings::default() };
    matcher.inst(module.inst(inst), rule.operands).then_some(())?;
    let bindings = matcher.bindings;
    replace(module, inst, &rule.replacement, &bindings)
}

struct Matcher<'m> {
    module: &'m Module,
    needs: Freedom,
    bindings: Bindings,
}

impl Matcher<'_> {
    fn inst(&mut self, inst: InstRef<'_>, patterns: &[Pattern]) -> bool {
        let before = self.bindings;
        let matches = match (inst.operands(), patterns) {
            (&[a, b], [first, second]) if inst.op().is(Properties::COMMUTATIVE) => {
                self.value(b, second) && self.value(a, first) || {
                    self.bindings = before;
                    self.value(a, second) && self.value(b, first)
                }
            }
            (operands, _) => operands
                .iter()
                .zip(patterns)
                .rev()
                .all(|(&value, pattern)| self.value(value, pattern)),
        };
        matches
            && inst.rounding().is_none()
            && !inst.flags().contains(Flags::SATURATE)
            && (self.needs.is_empty() || freedom(self.module, inst).contains(self.needs))
    }

    fn value(&mut self, value: Value, pattern: &Pattern) -> bool {
        let module = self.module;
        let components = || module.as_bits(value).map(<[u64]>::iter);
        match *pattern {
            Pattern::Any(name) => self.bind(name, value),
            Pattern::Constant(name) => components().is_some() && self.bind(name, value),
            Pattern::PowerOfTwo(name) => {
                components().is_some_and(|mut it| it.all(|bits| bits.is_power_of_two()))
                    && self.bind(name, value)
            }
            Pattern::Number(number) => components().is_some_and(|mut components| {
                let expected = encode(module.type_of(value), number);
                components.all(|&bits| Some(bits) == expected)
            }),
            Pattern::Op(op, patterns) => module
                .producer(value)
                .is_some_and(|inner| inner.op() == op && self.inst(inner, patterns)),
        }
    }

    fn bind(&mut self, name: usize, value: Value) -> bool {
        *self.bindings[name].get_or_insert(value) == value
    }
}

fn replace(
    module: &mut Module,
    inst: Inst,
    replacement: &Pattern,
    bindings: &Bindings,
) -> Option<Change> {
    let ty = module.type_of(module.inst(inst).result());
    let &Pattern::Op(op, patterns) = replacement else {
        let value = build(module, replacement, bindings, ty)?;
        return (module.type_of(value) == ty).then_some(Change::Equals(value));
    };
    let operands = build_operands(module, patterns, bindings, ty)?;
    let view = module.inst(inst);
    let flags = view.flags() & (Flags::EXACT | Flags::RELAXED);
    let fast_math = view.fast_math().map(Attr::FastMath);
    module.check_signature(&NewInst::new(op, &operands, &[ty])).ok()?;
    module.rewrite(inst, op, &operands, fast_math.as_slice());
    module.set_flags(inst, flags);
    Some(Change::Revisit(inst))
}

/// The value of a pattern in which every op has constant operands. A number has the type `ty`.
pub(super) fn build(
    module: &mut Module,
    pattern: &Pattern,
    bindings: &Bindings,
    ty: Type,
) -> Option<Value> {
    match *pattern {
        Pattern::Any(name) | Pattern::Constant(name) | Pattern::PowerOfTwo(name) => bindings[name],
        Pattern::Number(number) => Some(module.splat(ty, encode(ty, number)?)),
        Pattern::Op(op, patterns) => {
            let operands = build_operands(module, patterns, bindings, ty)?;
            let first = module.type_of(operands[0]);
            let ty = match op {
                Op::Select => module.type_of(operands[1]),
                _ => op.info().results[0].implied(&module.types, first)?,
            };
            module.fold(&NewInst::new(op, &operands, &[ty]))
        }
    }
}

/// A number among operands has the type of the operand before it.
fn build_operands(
    module: &mut Module,
    patterns: &[Pattern],
    bindings: &Bindings,
    mut ty: Type,
) -> Option<SmallVec<[Value; 3]>> {
    let build = |pattern| {
        let value = build(module, pattern, bindings, ty)?;
        ty = module.type_of(value);
        Some(value)
    };
    patterns.iter().map(build).collect()
}

/// The bits of one component that equals `number`, which is 0 or a power of two, with either sign.
pub(super) fn encode(ty: Type, number: f32) -> Option<u64> {
    Some(match ty.element()? {
        Scalar::E4M3 | Scalar::E5M2 => return None,
        float if float.is_float() => float.encode_float(number.into()),
        integer => number as i64 as u64 & integer.mask(),
    })
}

/// What a float op is free to do under every entry point.
fn freedom(module: &Module, inst: InstRef<'_>) -> Freedom {
    let scalar = module.type_of(inst.operands()[0]).element().unwrap_or(Scalar::F32);
    let under = |entry: Option<&EntryPoint>| {
        let controls = entry.map(|entry| entry.info.float_controls(scalar)).unwrap_or_default();
        let default = entry.and_then(|entry| entry.info.fast_math(scalar));
        // A shader need not keep NaNs either, but real ones test for them with `x - x` and `x * 0`.
        let is_strict =
            module.environment().is_kernel() || controls.contains(FloatControls::PRESERVE_SPECIALS);
        let implied = if is_strict { FastMath::empty() } else { FastMath::NO_SIGNED_ZERO };
        let fast = inst.fast_math().or(default).unwrap_or(implied);
        let fast = if inst.flags().contains(Flags::EXACT) { FastMath::empty() } else { fast };
        let mut freedom = Freedom::empty();
        freedom.set(Freedom::KEEP_DENORMS, !controls.contains(FloatControls::FLUSH_DENORMS));
        freedom.set(Freedom::ANY_ZERO, fast.contains(FastMath::NO_SIGNED_ZERO));
        freedom.set(Freedom::FINITE, fast.contains(FastMath::NO_NAN | FastMath::NO_INF));
        freedom
    };
    let entries = module.entry_points.iter().map(|entry| under(Some(entry)));
    entries.reduce(Freedom::intersection).unwrap_or_else(|| under(None))
}
