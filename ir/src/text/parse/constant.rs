//! Reading operands and constants.

use super::lexer::Kind;
use super::{Global, Parser, Result, fail};
use crate::text::number;
use crate::{Constant, LiteralSampler, Scalar, Type, Value};

impl Parser<'_> {
    /// A value. A constant may leave out its type where one is `expected`.
    pub(super) fn operand(&mut self, expected: Option<Type>) -> Result<Value> {
        let token = self.peek();
        match token.kind {
            Kind::Symbol('%') => self.values.find(self.lexer.next(), "value"),
            Kind::Symbol('&') => self.constants.find(self.lexer.next(), "constant"),
            Kind::Symbol('@') => match self.globals.find(self.lexer.next(), "variable")? {
                Global::Variable(variable) => Ok(self.module.variable(variable).pointer()),
                _ => fail(token, format_args!("{token} is not a variable")),
            },
            _ if self.at_end_of_line() => self.expected("a value"),
            _ => {
                let ty = match (token.text, expected) {
                    ("true" | "false", _) => Type::BOOL,
                    (text, _) if !starts_content(text) => self.ty()?,
                    (_, Some(ty)) => self.module.types.value_type(ty).unwrap_or(ty),
                    (_, None) => return fail(token, "this constant needs its type, as in `i32 1`"),
                };
                self.nested(|parser| parser.content(ty.signless()))
            }
        }
    }

    fn content(&mut self, ty: Type) -> Result<Value> {
        if self.eat("undef") {
            return Ok(self.module.undef(ty));
        }
        if self.eat("zero") || self.eat("null") {
            return Ok(self.module.zero(ty));
        }
        if ty.is_numeric() && self.peek().text != "address" {
            return self.components(ty);
        }
        let child = move |parser: &mut Self, position: usize| {
            let expected = parser.module.types.child(ty, position as u32).map(|(child, _)| child);
            parser.operand(expected)
        };
        if let Some(string) = self.eat_kind(Kind::Quoted) {
            let byte = |byte: u8| self.module.splat(Type::scalar(Scalar::I8), byte.into());
            let children: Vec<Value> = Self::text_in(string)?.bytes().map(byte).collect();
            return Ok(self.module.constant(ty, Constant::Aggregate(&children)));
        }
        if self.eat("{") {
            let children = self.list("}", child)?;
            return Ok(self.module.constant(ty, Constant::Aggregate(&children)));
        }
        let keyword = self.lexer.next();
        let content = match keyword.text {
            "repeat" if self.eat("(") => Constant::Repeat(child(self, 0)?),
            "address" if self.eat("(") => self.address()?,
            "absolute" if self.eat("(") => Constant::Absolute(self.scalar(Type::I64)?),
            "literal" if self.eat("(") => self.literal_sampler()?,
            _ => return fail(keyword, format_args!("expected a constant, found {keyword}")),
        };
        self.expect(")")?;
        Ok(self.module.constant(ty, content))
    }

    fn components(&mut self, ty: Type) -> Result<Value> {
        let start = self.peek();
        if !self.eat("(") {
            let bits = self.scalar(ty)?;
            return Ok(self.module.splat(ty, bits));
        }
        let components = self.list(")", |parser, _| parser.scalar(ty))?;
        if components.len() != ty.count() as usize {
            let found = components.len();
            return fail(start, format_args!("{ty} has {} components, not {found}", ty.count()));
        }
        Ok(self.module.constant(ty, Constant::Bits(&components)))
    }

    /// The bits of one component of `ty`.
    pub(super) fn scalar(&mut self, ty: Type) -> Result<u64> {
        let bits = self.eat_with(|word| number::parse(ty.element()?, word));
        bits.map_or_else(
            || self.expected(&format!("a value that fits in {}", ty.with_count(1))),
            Ok,
        )
    }

    fn address(&mut self) -> Result<Constant<'static>> {
        let base = self.operand(None)?;
        self.expect(",")?;
        match self.eat_with(|word| word.parse().ok()) {
            Some(offset) => Ok(Constant::Address(base, offset)),
            None => self.expected("an offset in bytes"),
        }
    }

    fn literal_sampler(&mut self) -> Result<Constant<'static>> {
        let addressing = self.word("an addressing mode")?;
        let mut choose = |yes: &str, no: &str| {
            self.expect(",")?;
            let choice = self.eat_with(|word| (word == yes || word == no).then_some(word == yes));
            choice.map_or_else(|| self.expected(&format!("`{yes}` or `{no}`")), Ok)
        };
        let (normalized, linear) =
            (choose("normalized", "unnormalized")?, choose("linear", "nearest")?);
        Ok(Constant::Sampler(LiteralSampler { addressing, normalized, linear }))
    }

    pub(super) fn constant_declaration(&mut self) -> Result<()> {
        let symbol = self.take(Kind::Symbol('&'), "a `&` name")?;
        self.expect("=")?;
        let value = self.operand(None)?;
        self.constants.define(symbol, value)
    }
}

/// Whether a token starts a constant's content, not its type.
fn starts_content(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '"'))
        || matches!(text, "(" | "{" | "undef" | "zero" | "null" | "repeat" | "inf" | "nan")
        || text.starts_with("nan.")
}
