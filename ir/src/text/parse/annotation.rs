//! Reading the `spirv` line and the `annotate` lines.

use super::lexer::Kind;
use super::{Parser, Result, fail};
use crate::{Annotated, Features};

impl Parser<'_> {
    pub(super) fn features(&mut self) -> Result<()> {
        self.module.features.version = self.eat_with(|word| word.parse().ok());
        while let Some(name) = self.eat_kind(Kind::Word).or_else(|| self.eat_kind(Kind::Quoted)) {
            if self.module.features.names().len() >= Features::MAX_NAMES {
                return fail(name, "there are too many capabilities and extensions");
            }
            self.module.features.add(Self::text_in(name)?.into_owned());
        }
        Ok(())
    }

    pub(super) fn annotation(&mut self) -> Result<()> {
        let subject = self.annotated()?;
        let mut annotation = std::mem::take(self.module.annotation_mut(subject));
        while let Some(key) = self.eat_kind(Kind::Word) {
            self.expect("=")?;
            match (key.text, subject) {
                ("semantic", _) => annotation.semantics.push(self.string("a string in quotes")?),
                ("user_type", _) => annotation.user_type = self.string("a string in quotes")?,
                ("counter", _) => annotation.counter = Some(self.variable_name()?),
                ("pointee", Annotated::Member(..)) => annotation.pointee = Some(self.ty()?),
                _ => return fail(key, format_args!("{key} is not an annotation of this")),
            }
        }
        *self.module.annotation_mut(subject) = annotation;
        Ok(())
    }

    fn annotated(&mut self) -> Result<Annotated> {
        if self.peek().kind != Kind::Symbol('$') {
            return self.variable_name().map(Annotated::Variable);
        }
        let (holder, token) = (self.ty()?, self.peek());
        let position: u32 = self.word("a member's position, from 0")?;
        if position as usize >= self.module.types.members(holder).len() {
            return fail(token, format_args!("the struct has no member {position}"));
        }
        Ok(Annotated::Member(holder, position))
    }
}
