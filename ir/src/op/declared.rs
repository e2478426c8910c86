//! Checks a use of an intrinsic against its declaration.

use super::check::{Checked, require};
use super::relations::{Check, attr};
use crate::{Attr, AttrKey, Rule, SignatureError, Type};

impl Check<'_> {
    #[cold]
    pub(super) fn intrinsic(&self) -> Checked {
        let Self { module, inst, .. } = *self;
        let Some(def) = attr!(inst, Intrinsic).map(|id| module.intrinsic(id)) else {
            return Ok(());
        };
        let allows = |rule: Rule, ty: Type| match rule {
            Rule::SameAs(_) => rule.implied_by(module, inst.operands) == Some(ty),
            _ => rule.allows(&module.types, ty, self.first),
        };
        // Only the declaration can spell a type that is not numeric.
        let is_spelt = |rule: Rule| rule.as_type().is_none_or(Type::is_numeric);
        if inst.operands.len() != def.param_rules().len() {
            return Err(SignatureError::OperandCount);
        }
        for (position, (ty, &rule)) in self.operand_types().zip(def.param_rules()).enumerate() {
            if !allows(rule, ty) {
                require(is_spelt(rule), "the arguments must match the parameters")?;
                return Err(SignatureError::Operand { position, rule });
            }
        }
        if inst.results.len() != def.result_rules().len() {
            return Err(SignatureError::ResultCount);
        }
        for (&ty, &rule) in inst.results.iter().zip(def.result_rules()) {
            if !allows(rule, ty) {
                require(is_spelt(rule), "the results must match the declaration")?;
                return Err(SignatureError::Result(rule));
            }
        }
        let mut immediates = 0;
        for key in inst.attrs.iter().map(|attr| attr.key()) {
            match key {
                AttrKey::Intrinsic | AttrKey::Index => {}
                AttrKey::Immediate => immediates += 1,
                _ if def.attrs.contains(&key) => {}
                _ => return Err(SignatureError::UnexpectedAttr(key)),
            }
        }
        require(immediates == def.immediates.len(), "it must have each declared immediate once")
    }
}
