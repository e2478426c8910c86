//! The search back from a value through the instructions that compute it.

use spv2ir_ir::{BuiltIn, Class, Def, Flags, InstRef, Module, Op, Scalar, Value};

use super::{Known, loses_all};

/// The most instructions that one question looks at.
const BUDGET: u32 = 12;

impl Known {
    /// What the code that computes `value` shows.
    pub fn of(module: &Module, value: Value) -> Self {
        Search { module, facts: &[], budget: BUDGET, memo: None }.value(value)
    }

    /// Whether anything can follow for the result of this op.
    pub(crate) fn follows(op: Op) -> bool {
        op.info().class == Class::Alu && !matches!(op, Op::Bitcast | Op::FToU | Op::FToS)
            || matches!(op, Op::Escape | Op::Load | Op::SystemValue)
    }
}

/// The latest answers, since the instructions of a formula ask about the same values in turn.
#[derive(Default)]
pub(crate) struct Memo {
    entries: Vec<Option<(Value, u32, Known)>>,
    /// It stands for the facts of the current question.
    context: u32,
}

impl Memo {
    const LEN: usize = 32;

    /// As [`Known::of`], where `facts` say more of some values. Questions with the same `context`
    /// must have the same facts.
    pub(crate) fn known(
        &mut self,
        module: &Module,
        value: Value,
        facts: &[(Value, Known)],
        context: u32,
    ) -> Known {
        self.context = context;
        Search { module, facts, budget: BUDGET, memo: Some(self) }.value(value)
    }

    #[inline]
    fn get(&self, value: Value) -> Option<Known> {
        let (asked, context, known) = self.entries.get(value.index() % Self::LEN)?.as_ref()?;
        ((*asked, *context) == (value, self.context)).then_some(*known)
    }

    #[inline]
    fn set(&mut self, value: Value, known: Known) {
        if self.entries.is_empty() {
            self.entries.resize(Self::LEN, None);
        }
        self.entries[value.index() % Self::LEN] = Some((value, self.context, known));
    }
}

struct Search<'m> {
    module: &'m Module,
    facts: &'m [(Value, Known)],
    budget: u32,
    memo: Option<&'m mut Memo>,
}

impl Search<'_> {
    fn value(&mut self, value: Value) -> Known {
        let module = self.module;
        let scalar = module.type_of(value).element().filter(|it| !it.is_float());
        let Some(scalar) = scalar else { return Known::any(Scalar::I64) };
        if let Some(bits) = module.as_scalar(value) {
            return Known::exactly(scalar, bits);
        } else if let Some(components) = module.as_bits(value) {
            let each = components.iter().map(|&bits| Known::exactly(scalar, bits));
            return each.reduce(Known::or).unwrap_or(Known::any(scalar));
        }
        let (mut known, is_asked) = (Known::any(scalar), self.budget == BUDGET);
        let producer = module.producer(value).filter(|it| Known::follows(it.op()));
        if let Some(inst) = producer {
            if let Some(known) = self.memo.as_ref().and_then(|memo| memo.get(value)) {
                return known;
            } else if self.budget > 0 {
                self.budget -= 1;
                known = self.result(inst, known);
            }
        }
        let facts = self.facts.iter().filter(|fact| fact.0 == value);
        let known = facts.fold(known, |known, fact| known.and(fact.1).tightened());
        // An answer that was cut short could be bettered by a question of its own.
        let is_whole = is_asked || self.budget > 0;
        if let Some(memo) = self.memo.as_mut().filter(|_| producer.is_some() && is_whole) {
            memo.set(value, known);
        }
        known
    }

    fn result(&mut self, inst: InstRef<'_>, any: Known) -> Known {
        use Op::*;
        let below = |end: u64| any.within_unsigned([0, i128::from(end) - 1]).tightened();
        match (inst.op(), inst.operands()) {
            _ if inst.flags().contains(Flags::SATURATE) => any,
            (
                op @ (And | Or | Xor | IAdd | ISub | IMul | Shl | UShr | SShr | UDiv | URem | SMod
                | UMin | UMax | SMin | SMax),
                &[a, b],
            ) => {
                let b = self.value(b);
                if b == any && loses_all(inst.op()) {
                    return any;
                }
                Known::after(op, self.value(a), b)
            }
            (Not, &[a]) => {
                Known::after(Xor, self.value(a), Known::exactly(any.scalar, any.possible))
            }
            (BitReverse, &[a]) => {
                let (a, unused) = (self.value(a), 64 - any.scalar.bits());
                any.with_bits(a.possible.reverse_bits() >> unused, a.ones.reverse_bits() >> unused)
                    .tightened()
            }
            (Select, &[_, a, b]) => self.value(a).or(self.value(b)),
            (Escape | Splat | Swizzle, &[a]) => self.value(a),
            (Extract, &[vector]) => match self.local_size(vector, inst.index()) {
                Some(size) => below(size.into()),
                None => self.value(vector),
            },
            (UConvert, &[a]) => {
                let a = self.value(a);
                let bits = any.with_bits(a.possible, a.ones);
                bits.within_unsigned(a.unsigned.map(i128::from)).tightened()
            }
            (SConvert, &[a]) => any.within_signed(self.value(a).signed.map(i128::from)).tightened(),
            (BitCount | Clz | Ctz, &[a]) => below(u64::from(self.value(a).scalar.bits()) + 1),
            (UBitfieldExtract, &[_, offset, count]) => {
                let [offset, count] = [offset, count].map(|it| self.value(it).unsigned[1]);
                let is_defined = offset.saturating_add(count) <= any.scalar.bits().into();
                if is_defined && count < 64 { below(1 << count) } else { any }
            }
            (Load | SystemValue, _) => {
                self.local_size(inst.result(), None).map_or(any, |size| below(size.into()))
            }
            _ => any,
        }
    }

    /// The bound on a component of the local invocation id, or on the local index.
    fn local_size(&self, value: Value, component: Option<u32>) -> Option<u32> {
        let (module, read) = (self.module, self.module.producer(value)?);
        let builtin = match (read.op(), read.operands().first().map(|&it| module.def(it))) {
            (Op::SystemValue, _) => read.builtin()?,
            (Op::Load, Some(Def::Variable(it))) => module.variable(it).qualifiers.builtin?,
            _ => return None,
        };
        let [entry] = &module.entry_points[..] else { return None };
        // An export may be linked to an entry point of any size.
        module
            .functions()
            .take(2)
            .all(|(it, def)| it == entry.function && !def.linkage.is_exported())
            .then_some(())?;
        let size = entry.info.workgroup_size.filter(|_| entry.open_workgroup_size.is_none())?;
        match builtin {
            BuiltIn::LocalInvocationIndex => size.into_iter().try_fold(1, u32::checked_mul),
            BuiltIn::LocalInvocationId => size.get(component? as usize).copied(),
            _ => None,
        }
    }
}
