//! Matches instructions against the rules in [`rules`](super::rules), and rewrites them in place.

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Cursor, FastMath, Flags, Inst, InstRef, Module, NewInst, Op, Properties, Scalar, Type,
    Value,
};

use super::Change;
use super::intervals::is_finite;
use super::rules::{Pattern, Rule, for_sole_uses};
use super::traits::Traits;
use crate::analysis::freedom::{Freedom, Freedoms};
use crate::rewrite::SideTable;
use crate::rewrite::query::first_after;

/// The value that each variable of a rule stands for.
pub(super) type Bindings = [Option<Value>; 4];

pub(super) fn rewrite(
    module: &mut Module,
    inst: Inst,
    rules: &[Rule],
    traits: Traits,
    freedoms: &Freedoms,
) -> Option<Change> {
    let mut promising = rules.iter().filter(|rule| traits.contains(rule.traits));
    promising.find_map(|rule| apply(module, inst, rule, freedoms, None))
}

/// Whether an instruction matches a rule that needs its inner ops to have no other use.
pub(in crate::opt) fn sole_use_candidate(
    module: &Module,
    inst: InstRef<'_>,
    freedoms: &Freedoms,
) -> bool {
    // Each such rule has a constant beside an op, or two products that share a factor.
    let &[a, b] = inst.operands() else { return false };
    let operands_of =
        |value, op| module.producer(value).filter(|it| it.op() == op).map(InstRef::operands);
    let shares_factor = |factors: &[Value]| {
        let lasts = [Some(a), operands_of(a, Op::FAdd).map(|terms| terms[1])];
        lasts
            .into_iter()
            .flatten()
            .filter_map(|it| operands_of(it, Op::FMul))
            .flatten()
            .any(|it| factors.contains(it))
    };
    let has_constant = || module.is_constant(a) || module.is_constant(b);
    (operands_of(b, Op::FMul).is_some_and(shares_factor) || has_constant())
        && for_sole_uses(inst.op())
            .iter()
            .any(|rule| Matcher::new(module, freedoms, None, rule).inst(inst, rule.operands))
}

/// Applies such a rule, and returns whether there was one. The values that it writes have one use.
pub(in crate::opt) fn rewrite_sole_uses(
    module: &mut Module,
    inst: Inst,
    freedoms: &Freedoms,
    uses: &SideTable<Value, u32>,
) -> bool {
    let mut rules = for_sole_uses(module.inst(inst).op()).iter();
    rules.any(|rule| apply(module, inst, rule, freedoms, Some(uses)).is_some())
}

#[inline(never)]
fn apply(
    module: &mut Module,
    inst: Inst,
    rule: &Rule,
    freedoms: &Freedoms,
    uses: Option<&SideTable<Value, u32>>,
) -> Option<Change> {
    let mut matcher = Matcher::new(module, freedoms, uses, rule);
    matcher.inst(module.inst(inst), rule.operands).then_some(())?;
    let Matcher { bindings, precision, needs, .. } = matcher;
    let mut writer = Writer { bindings, precision, needs, before: None };
    let ty = module.type_of(module.inst(inst).result());
    writer.holds(module, rule, ty).then_some(())?;
    writer.before = Some(inst);
    writer.replace(module, inst, &rule.replacement, ty)
}

struct Matcher<'m> {
    module: &'m Module,
    freedoms: &'m Freedoms,
    /// With these counts, an inner op matches only if nothing else uses it.
    uses: Option<&'m SideTable<Value, u32>>,
    needs: Freedom,
    bindings: Bindings,
    precision: Precision,
}

impl<'m> Matcher<'m> {
    fn new(
        module: &'m Module,
        freedoms: &'m Freedoms,
        uses: Option<&'m SideTable<Value, u32>>,
        rule: &Rule,
    ) -> Self {
        let (bindings, precision) = Default::default();
        Self { module, freedoms, uses, needs: rule.needs, bindings, precision }
    }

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
        let matches = matches
            && inst.rounding().is_none()
            && !inst.flags().contains(Flags::SATURATE)
            && (self.needs.is_empty() || inst.op() == Op::Select || self.is_free(inst));
        if matches {
            self.precision.meet(self.module, inst);
        }
        matches
    }

    fn is_free(&self, inst: InstRef<'_>) -> bool {
        let lacking = self.needs - self.freedoms.of_inst(self.module, inst);
        lacking.is_empty()
            || lacking == Freedom::FINITE
                && inst.operands().iter().all(|&it| is_finite(self.module, it))
    }

    fn value(&mut self, value: Value, pattern: &Pattern) -> bool {
        let module = self.module;
        let components = || module.as_bits(value).map(<[u64]>::iter);
        match *pattern {
            Pattern::Any(name) => self.bind(name, value),
            Pattern::Constant(name) => components().is_some() && self.bind(name, value),
            Pattern::PowerOfTwo(name) => is_power_of_two(module, value) && self.bind(name, value),
            Pattern::Number(number) => components().is_some_and(|mut components| {
                let expected = encode(module.type_of(value), number);
                components.all(|&bits| Some(bits) == expected)
            }),
            Pattern::Width => false,
            Pattern::Op(..) if self.uses.is_some_and(|uses| uses[value] > 1) => false,
            Pattern::Op(op, patterns) => module
                .producer(value)
                .is_some_and(|inner| inner.op() == op && self.inst(inner, patterns)),
        }
    }

    fn bind(&mut self, name: usize, value: Value) -> bool {
        *self.bindings[name].get_or_insert(value) == value
    }
}

fn all_components(module: &Module, value: Value, test: impl Fn(Scalar, u64) -> bool) -> bool {
    let constant = module.as_bits(value).zip(module.type_of(value).element());
    constant.is_some_and(|(all, scalar)| all.iter().all(|&bits| test(scalar, bits)))
}

fn is_normal(scalar: Scalar, number: f64) -> bool {
    spv2ir_ir::Format::new(scalar).is_normal(scalar.encode_float(number))
}

pub(super) fn is_power_of_two(module: &Module, value: Value) -> bool {
    all_components(module, value, |scalar, bits| {
        if !scalar.is_float() {
            return bits.is_power_of_two();
        }
        let number = scalar.decode_float(bits);
        let has_one_digit = number.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
        has_one_digit && is_normal(scalar, number) && is_normal(scalar, number.recip())
    })
}

/// Makes the value of a pattern.
pub(super) struct Writer {
    pub bindings: Bindings,
    pub needs: Freedom,
    pub precision: Precision,
    /// Where ops that do not fold go. Without it, they fail.
    pub before: Option<Inst>,
}

impl Writer {
    pub(super) fn holds(&self, module: &mut Module, rule: &Rule, ty: Type) -> bool {
        rule.condition.as_ref().is_none_or(|condition| {
            // A shift's count may be narrower than its result, which a condition's numbers are not.
            let truth = self.build(module, condition, ty);
            let has_one_type = self.bindings.iter().flatten().all(|&it| module.type_of(it) == ty);
            has_one_type && truth.is_some_and(|it| all_components(module, it, |_, bits| bits != 0))
        })
    }

    fn replace(&self, module: &mut Module, inst: Inst, with: &Pattern, ty: Type) -> Option<Change> {
        let &Pattern::Op(op, patterns) = with else {
            let value = self.build(module, with, ty)?;
            return (module.type_of(value) == ty).then_some(Change::Equals(value));
        };
        let before = module.inst(inst).prev();
        let operands = self
            .operands(module, op, patterns, ty)
            .filter(|operands| module.check_signature(&NewInst::new(op, operands, &[ty])).is_ok());
        let Some(operands) = operands else {
            while let Some(written) = module.inst(inst).prev().filter(|&it| Some(it) != before) {
                module.remove(written);
            }
            return None;
        };
        let (flags, fast_math) = self.precision.of_op(module.type_of(operands[0]));
        module.rewrite(inst, op, &operands, fast_math.as_slice());
        module.set_flags(inst, flags);
        Some(Change::Revisit(first_after(module, before, inst)))
    }

    /// A number has the type `ty`.
    pub(super) fn build(&self, module: &mut Module, pattern: &Pattern, ty: Type) -> Option<Value> {
        match *pattern {
            Pattern::Any(name) | Pattern::Constant(name) | Pattern::PowerOfTwo(name) => {
                self.bindings[name]
            }
            Pattern::Number(number) => Some(module.splat(ty, encode(ty, number)?)),
            Pattern::Width => Some(module.splat(ty, ty.element()?.bits().into())),
            Pattern::Op(op, patterns) => self.op(module, op, patterns, ty),
        }
    }

    fn op(&self, module: &mut Module, op: Op, patterns: &[Pattern], ty: Type) -> Option<Value> {
        let operands = self.operands(module, op, patterns, ty)?;
        let ty = match op {
            Op::Select => module.type_of(operands[1]),
            _ => op.info().results[0].implied(&module.types, module.type_of(operands[0]))?,
        };
        let new = NewInst::new(op, &operands, std::slice::from_ref(&ty));
        module.check_signature(&new).ok()?;
        if operands.iter().all(|&operand| module.is_constant(operand)) {
            return module.fold(&new).filter(|&folded| self.is_tame(module, op, folded));
        }
        let before = self.before?;
        let (flags, fast_math) = self.precision.of_op(module.type_of(operands[0]));
        let (new, origin) =
            (new.flags(flags).attrs(fast_math.as_slice()), module.inst(before).origin());
        let written = module.insert(Cursor::Before(before), new, origin);
        Some(module.inst(written).result())
    }

    /// Regrouping is not worth a constant that overflows or loses its digits.
    fn is_tame(&self, module: &Module, op: Op, folded: Value) -> bool {
        !self.needs.intersects(Freedom::ROUNDING)
            || all_components(module, folded, |scalar, bits| {
                let number = || scalar.decode_float(bits);
                !scalar.is_float()
                    || is_normal(scalar, number())
                    || number() == 0.0 && matches!(op, Op::FAdd | Op::FSub)
            })
    }

    /// A number among operands has the type of the operand before it, unless that is a condition.
    fn operands(
        &self,
        module: &mut Module,
        op: Op,
        patterns: &[Pattern],
        mut ty: Type,
    ) -> Option<SmallVec<[Value; 3]>> {
        let mut operands = SmallVec::new();
        for (position, pattern) in patterns.iter().enumerate() {
            let value = self.build(module, pattern, ty)?;
            if (op, position) != (Op::Select, 0) {
                ty = module.type_of(value);
            }
            operands.push(value);
        }
        Some(operands)
    }
}

/// What all the ops that a rule has matched allow. The new ops take it over, since they compute with
/// the operands of the inner ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Precision {
    is_exact: bool,
    is_full: bool,
    /// The attribute of the float ops, once there has been one.
    fast_math: Option<Option<FastMath>>,
}

impl Precision {
    fn meet(&mut self, module: &Module, inst: InstRef<'_>) {
        self.is_exact |= inst.flags().contains(Flags::EXACT);
        self.is_full |= !inst.flags().contains(Flags::RELAXED);
        if module.type_of(inst.operands()[0]).is_float() {
            self.fast_math = Some(match (self.fast_math, inst.fast_math()) {
                (None, own) | (Some(None), own @ None) => own,
                (Some(others), own) => Some(others.unwrap_or_default() & own.unwrap_or_default()),
            });
        }
    }

    /// The qualifiers of an op whose first operand has this type.
    fn of_op(self, ty: Type) -> (Flags, Option<Attr>) {
        let mut flags = Flags::empty();
        flags.set(Flags::EXACT, self.is_exact && !ty.is_bool());
        flags.set(Flags::RELAXED, !self.is_full && !ty.is_bool());
        (flags, self.fast_math.flatten().filter(|_| ty.is_float()).map(Attr::FastMath))
    }
}

/// The bits of one component that equals `number`, which every format that it is asked of can hold.
pub(super) fn encode(ty: Type, number: f32) -> Option<u64> {
    Some(match ty.element()? {
        float if float.is_float() && float.bits() <= 8 => return None,
        float if float.is_float() => float.encode_float(number.into()),
        integer => number as i64 as u64 & integer.mask(),
    })
}
