//! Checks one instruction against its op's signature, without looking at where it stands.
//!
//! The verifier and a frontend share this, so what a frontend accepts also verifies. A rule that reads
//! more of an operand than its type must be known to `verify::is_repeatable`.

use super::relations::Check;
use super::table::ROWS;
use crate::{
    Attr, AttrKey, Class, Module, NewInst, Op, OpInfo, Properties, Roles, Rule, Type, Value,
};

/// How an instruction departs from its op's signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SignatureError {
    /// It has too few or too many operands.
    #[error("it has the wrong number of operands")]
    OperandCount,
    /// It has too few or too many results.
    #[error("it has the wrong number of results")]
    ResultCount,
    /// An operand has the wrong type.
    #[error("operand {} must be {rule}", .position + 1)]
    #[non_exhaustive]
    Operand {
        /// Its place among the operands, from 0.
        position: usize,
        /// What it must be.
        rule: Rule,
    },
    /// A result has the wrong type.
    #[error("the result must be {0}")]
    Result(Rule),
    /// It lacks an attribute.
    #[error("it needs the attribute {}", .0.name())]
    MissingAttr(AttrKey),
    /// It has an attribute that its op does not take.
    #[error("it does not take the attribute {}", .0.name())]
    UnexpectedAttr(AttrKey),
    /// It has optional operands that its op does not take.
    #[error("it does not take the operand {0}")]
    UnexpectedRoles(Roles),
    /// It breaks a rule that is particular to its op.
    #[error("{0}")]
    Particular(&'static str),
}

pub(super) type Checked = Result<(), SignatureError>;

#[inline(always)]
pub(super) fn require(holds: bool, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(SignatureError::Particular(rule)) }
}

impl Module {
    /// Checks an instruction's operands, results and attributes. What a construct or a jump
    /// carries is left to [`Self::verify`].
    #[inline(always)]
    pub fn check_signature(&self, inst: &NewInst<'_>) -> Result<(), SignatureError> {
        // Each listed op gets a copy of the rules that is compiled for its row alone.
        macro_rules! commonest {
            ($($op:ident)*) => {
                match inst.op {
                    $(Op::$op => self.check_rules(Op::$op, &const { ROWS[Op::$op as usize] }, inst),)*
                    _ if self.is_plain_arithmetic(inst) => Ok(()),
                    op => self.check_any_op(op, inst.operands, inst.results, inst.attrs),
                }
            };
        }
        commonest!(
            Local Load Store Member Index Element Return
            Extract Insert Swizzle Splat Vector Select Bitcast Escape
        )
    }

    #[inline(always)]
    fn is_plain_arithmetic(&self, inst: &NewInst<'_>) -> bool {
        let ([first, rest @ ..], &[result], []) = (inst.operands, inst.results, inst.attrs) else {
            return false;
        };
        let ty = self.type_of(*first);
        inst.op.is_plain_for(&self.types, inst.operands.len(), ty, result)
            && rest.iter().all(|&other| self.type_of(other) == ty)
    }

    /// It takes the parts of an instruction, so that its callers need not put one in memory.
    #[inline(never)]
    fn check_any_op(
        &self,
        op: Op,
        operands: &[Value],
        results: &[Type],
        attrs: &[Attr],
    ) -> Checked {
        let mut types = operands.iter().map(|&it| self.type_of(it)).chain(results.iter().copied());
        require(
            types.all(|ty| !ty.is_microscaling() || takes_microscaling(op, ty)),
            "a microscaling format can only be moved and converted",
        )?;
        self.check_rules(op, op.info(), &NewInst::new(op, operands, results).attrs(attrs))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_rules(&self, op: Op, info: &OpInfo, inst: &NewInst<'_>) -> Checked {
        let mut roles = Roles::empty();
        if !(inst.attrs.is_empty() && info.needs.is_empty()) {
            roles = check_attrs(info, inst.attrs)?;
        }
        let first = inst.operands.first().map_or(Type::BOOL, |&value| self.type_of(value));
        let open_ended = info.operands.last().is_some_and(|last| last.rule == Rule::Many);
        let fixed = info.operands.len() - usize::from(open_ended);
        let extra = inst.operands.len().checked_sub(fixed);
        if extra.is_none_or(|extra| !open_ended && extra != roles.bits().count_ones() as usize) {
            return Err(SignatureError::OperandCount);
        }
        for (position, &value) in inst.operands.iter().enumerate() {
            let rule = info.operands.get(position).map_or(Rule::Any, |operand| operand.rule);
            if !self.allows(rule, self.type_of(value), first, inst) {
                return Err(SignatureError::Operand { position, rule });
            }
        }
        let count_fits = match info.results.last() {
            Some(Rule::Many) => true,
            Some(Rule::Residency) => matches!(inst.results.len(), 1 | 2),
            _ => inst.results.len() == info.results.len(),
        };
        if !count_fits {
            return Err(SignatureError::ResultCount);
        }
        for (position, &ty) in inst.results.iter().enumerate() {
            let rule = info.results.get(position).copied().unwrap_or(Rule::Any);
            if !self.allows(rule, ty, first, inst) || ty != ty.signless() {
                return Err(SignatureError::Result(rule));
            }
        }
        let result = inst.results.first().copied().unwrap_or(first);
        Check { module: self, inst, first, result, roles }.run(op, info.class)
    }

    #[inline(always)]
    fn allows(&self, rule: Rule, ty: Type, first: Type, inst: &NewInst<'_>) -> bool {
        match rule {
            Rule::SameAs(position) => ty == self.type_of(inst.operands[usize::from(position)]),
            _ => rule.allows(&self.types, ty, first),
        }
    }
}

/// Whether an op that is not among the commonest, which all do, takes such a type.
#[cold]
fn takes_microscaling(op: Op, ty: Type) -> bool {
    use Op::*;
    match op {
        FConvert | FToU | FToS | UToF | SToF | BitsToF | FToBits => true,
        ExtractDynamic | InsertDynamic | Fence => true,
        LoadAt | StoreAt | LoadIf | StoreIf => !ty.is_sub_byte(),
        _ => match op.info().class {
            Class::Stage => !op.is(Properties::COMPONENTWISE),
            class => matches!(class, Class::Control | Class::Other),
        },
    }
}

#[inline(always)]
fn check_attrs(info: &OpInfo, attrs: &[Attr]) -> Result<Roles, SignatureError> {
    let mut roles = Roles::empty();
    for &attr in attrs {
        let key = attr.key();
        match attr {
            Attr::Roles(present) if info.roles.contains(present) => roles = present,
            Attr::Roles(present) => {
                return Err(SignatureError::UnexpectedRoles(present - info.roles));
            }
            Attr::Rounding(_) | Attr::FastMath(_) if info.class == Class::Alu => {}
            // An intrinsic's declaration says which others it takes.
            _ if !info.needs.contains(&key)
                && !info.may.contains(&key)
                && info.needs != [AttrKey::Intrinsic] =>
            {
                return Err(SignatureError::UnexpectedAttr(key));
            }
            Attr::Align(n) | Attr::SourceAlign(n) => {
                require(n.is_power_of_two(), "an alignment must be a power of two")?;
            }
            Attr::Cluster(n) => {
                require(n.is_power_of_two(), "a cluster size must be a power of two")?
            }
            _ => {}
        }
    }
    match info.needs.iter().find(|&&key| !attrs.iter().any(|attr| attr.key() == key)) {
        Some(&key) => Err(SignatureError::MissingAttr(key)),
        None => Ok(roles),
    }
}
