//! Operands that may be plain numbers, and the types that the op table gives them.

use super::Builder;
use crate::{Op, Properties, Rule, Scalar, Type, Value, Values};

/// An operand for a [`Builder`]'s method: a value, or a number that becomes a constant.
///
/// A number has the type of the operands that it must match, or else the one that the op asks
/// for, or else 32 bits. A scalar that must match a vector is repeated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    /// A value.
    Value(Value),
    /// A whole number, which wraps to the width of an integer or a bool.
    Int(i64),
    /// A real number, which is rounded to the nearest float.
    Float(f64),
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for Argument {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<f64> for Argument {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

/// The position of the operand whose type the one at `position` has.
#[inline]
fn leader(op: Op, position: usize) -> usize {
    match rule(op, position) {
        Rule::Same => 0,
        Rule::SameAs(other) => other.into(),
        _ => position,
    }
}

#[inline]
fn rule(op: Op, position: usize) -> Rule {
    op.info().operands.get(position).map_or(Rule::Any, |operand| operand.rule)
}

impl Builder<'_> {
    /// The constant of a scalar or vector type whose every component is this number.
    #[inline]
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        match ty.is_float() {
            true => self.float(ty, number as f64),
            false => self.module.splat(ty, number as u64),
        }
    }

    /// As [`Self::int`], for a real number. An integer type drops its fraction.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let format = ty.element().filter(|scalar| scalar.is_float());
        self.module.splat(ty, format.map_or(number as i64 as u64, |it| it.encode_float(number)))
    }

    /// An argument as a value that can stand beside one of type `ty`.
    pub fn like(&mut self, argument: impl Into<Argument>, ty: Type) -> Value {
        match argument.into() {
            Argument::Int(number) => self.int(ty, number),
            Argument::Float(number) => self.float(ty, number),
            Argument::Value(value) => match self.module.type_of(value) {
                own if own.is_scalar() && ty.is_vector() => {
                    self.apply_with(Op::Splat, &[value], &[], own.with_count(ty.count()))
                }
                _ => value,
            },
        }
    }

    /// Folds or writes an op that is chosen at run time, as its own method would.
    ///
    /// # Panics
    /// When the result's type does not follow from the operands, as for a conversion.
    pub fn apply(&mut self, op: Op, arguments: &[Argument]) -> Value {
        let operands = self.operands(op, arguments);
        let ty = self.result_type(op, &operands);
        self.apply_with(op, &operands, &[], ty)
    }

    #[inline(always)]
    pub(super) fn operands(&mut self, op: Op, arguments: &[Argument]) -> Values {
        let pair = |a, b| std::array::from_fn(|position| if position == 0 { a } else { b });
        match *arguments {
            [Argument::Value(only)] => Values::from_buf_and_len(pair(only, only), 1),
            [Argument::Value(a), Argument::Value(b)]
                if self.module.type_of(a) == self.module.type_of(b) =>
            {
                Values::from_buf_and_len(pair(a, b), 2)
            }
            [Argument::Value(a), Argument::Int(number)] if leader(op, 1) == 0 => {
                Values::from_buf_and_len(pair(a, self.int(self.module.type_of(a), number)), 2)
            }
            _ => self.mixed_operands(op, arguments),
        }
    }

    fn mixed_operands(&mut self, op: Op, arguments: &[Argument]) -> Values {
        let is_vector = |b: &Self, argument: &Argument| matches!(*argument, Argument::Value(value) if b.module.type_of(value).is_vector());
        // Beside no vector, a value stands as it is.
        let has_vector =
            arguments.len() > 1 && arguments.iter().any(|argument| is_vector(self, argument));
        let mut operands = Values::new();
        for (position, &argument) in arguments.iter().enumerate() {
            operands.push(match argument {
                Argument::Value(value) if !has_vector || is_vector(self, &argument) => value,
                _ => self.like(argument, self.operand_type(op, arguments, position)),
            });
        }
        operands
    }

    /// The type that the argument at a position is made like.
    fn operand_type(&self, op: Op, arguments: &[Argument], position: usize) -> Type {
        let own = leader(op, position);
        let value_type = |at: usize| match arguments[at] {
            Argument::Value(value) => Some(self.module.type_of(value)),
            _ => None,
        };
        let matching = (0..arguments.len()).filter(|&at| leader(op, at) == own);
        let given =
            matching.filter_map(value_type).reduce(|a, b| if b.is_vector() { b } else { a });
        let first = || self.operand_type(op, arguments, 0);
        let plain = match arguments[position] {
            Argument::Float(_) => Type::F32,
            _ => Type::I32,
        };
        let has_counts = own == 0 && rule(op, 1) == Rule::Ints;
        let ty = match (rule(op, own), given) {
            (Rule::Ints, Some(ty)) if ty.is_scalar() => ty.with_count(first().count()),
            (_, Some(ty)) => ty,
            (Rule::Is(ty), _) => ty,
            (Rule::Ints, _) if first().is_int() => first(),
            (Rule::Ints, _) => first().with_element(Scalar::I32),
            (Rule::Bool, _) => Type::BOOL,
            (Rule::Float | Rule::FloatScalar, _) => Type::F32,
            (Rule::Any, _) if own > 0 && op.is(Properties::COMPONENTWISE) => {
                plain.with_count(first().count())
            }
            (rule, _) if own > 0 => rule.implied(&self.module.types, first()).unwrap_or(plain),
            _ => plain,
        };
        // A scalar is shifted by each of a vector of counts.
        let counts = has_counts.then(|| value_type(1)).flatten().filter(|_| ty.is_scalar());
        counts.map_or(ty, |counts| ty.with_count(counts.count()))
    }

    pub(super) fn result_type(&self, op: Op, operands: &[Value]) -> Type {
        let type_at = |position: usize| self.module.type_of(operands[position]);
        let ty = match op.info().results.first() {
            _ if op == Op::Vector => Some(match operands.len() as u32 {
                1 => type_at(0),
                count => type_at(0).with_count(count),
            }),
            rule => rule.and_then(|rule| rule.implied_by(self.module, operands)),
        };
        assert!(ty.is_some(), "the result type of {op} must be given");
        ty.unwrap_or(Type::I32)
    }
}
