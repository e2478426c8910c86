//! The short forms in which the generated tables write their rows.

pub(crate) use rspirv::grammar::OperandKind::{self, *};
use rspirv::grammar::{LogicalOperand, OperandQuantifier};

use crate::requirement::version;
use crate::{Enumerant, Requirement};
pub(crate) use crate::{Enumeration, OpcodeInfo};

type Operands = &'static [LogicalOperand];

pub(crate) const TYPE: LogicalOperand = one(IdResultType);
pub(crate) const RESULT: LogicalOperand = one(IdResult);
pub(crate) const ID: LogicalOperand = one(IdRef);

pub(crate) const fn one(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::One }
}

pub(crate) const fn optional(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::ZeroOrOne }
}

pub(crate) const fn many(kind: OperandKind) -> LogicalOperand {
    LogicalOperand { kind, quantifier: OperandQuantifier::ZeroOrMore }
}

/// What no version has in its core.
pub(crate) const NEVER: Requirement =
    Requirement { capabilities: &[], extensions: &[], since: u32::MAX, until: u32::MAX };

pub(crate) const fn since(major: u32, minor: u32) -> Requirement {
    Requirement { since: version(major, minor), ..NEVER }
}

impl Requirement {
    pub(crate) const fn until(self, major: u32, minor: u32) -> Self {
        Self { until: version(major, minor), ..self }
    }

    pub(crate) const fn with(self, capabilities: &'static [u32]) -> Self {
        Self { capabilities, ..self }
    }

    pub(crate) const fn by(self, extensions: &'static [&'static str]) -> Self {
        Self { extensions, ..self }
    }
}

pub(crate) const fn op(
    number: u16,
    name: &'static str,
    operands: Operands,
    requirement: Requirement,
) -> OpcodeInfo {
    let has_type = matches!(operands, [TYPE, ..]);
    let has_result = matches!(operands, [RESULT, ..] | [_, RESULT, ..]);
    OpcodeInfo { number, name, has_type, has_result, requirement, operands }
}

pub(crate) const fn value(
    value: u32,
    name: &'static str,
    parameters: Operands,
    requirement: Requirement,
) -> Enumerant {
    let sufficient = requirement.sufficient();
    Enumerant { name, aliases: &[], value, requirement, sufficient, parameters }
}

impl Enumerant {
    pub(crate) const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}
