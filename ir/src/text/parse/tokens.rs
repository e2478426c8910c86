//! The small steps that the rest of the parser is made of.

use std::borrow::Cow;

use super::lexer::{Kind, Token};
use super::{Deferred, Parser, Result, fail};
use crate::Name;
use crate::vocabulary::{Field, Word};

/// The parser recurses over a type or constant that is spelt out in place.
const MAX_NESTING: u32 = 64;

impl<'t> Parser<'t> {
    pub(super) fn peek(&self) -> Token<'t> {
        self.lexer.token
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        fail(self.peek(), format_args!("expected {what}, found {}", self.peek()))
    }

    /// Takes the next token if it is this word or mark.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.lexer.next();
        }
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub(super) fn eat_kind(&mut self, kind: Kind) -> Option<Token<'t>> {
        (self.peek().kind == kind).then(|| self.lexer.next())
    }

    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'t>> {
        self.eat_kind(kind).map_or_else(|| self.expected(what), Ok)
    }

    /// Takes the next token if `read` makes something of it.
    pub(super) fn eat_with<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let meaning = read(self.peek().text)?;
        self.lexer.next();
        Some(meaning)
    }

    pub(super) fn word<T: Word>(&mut self, what: &str) -> Result<T> {
        self.eat_with(T::parse).map_or_else(|| self.expected(what), Ok)
    }

    /// Takes the next token if it is one of a set's flags.
    pub(super) fn eat_flag(&mut self, flags: &mut impl Field) -> bool {
        self.eat_with(|word| flags.read("", word, None).then_some(())).is_some()
    }

    pub(super) fn flags<F: Field + Default>(&mut self) -> F {
        let mut flags = F::default();
        while self.eat_flag(&mut flags) {}
        flags
    }

    /// Gives `read` each `flag` and `key=value` that follows, up to a `key="string"`.
    pub(super) fn fields(
        &mut self,
        what: &str,
        mut read: impl FnMut(&str, Option<&str>) -> bool,
    ) -> Result<()> {
        while self.peek().kind == Kind::Word {
            let mut ahead = self.lexer;
            let key = ahead.next();
            // An initializer's `=` stands apart, and a field's does not.
            let has_value = ahead.token.text == "=" && ahead.token.start == key.span().end;
            let value = has_value.then(|| (ahead.next(), ahead.next()).1);
            match value {
                Some(value) if value.kind == Kind::Quoted => break,
                _ if read(key.text, value.map(|value| value.text)) => self.lexer = ahead,
                Some(value) => return fail(key, format_args!("{key} with {value} is not {what}")),
                None => return fail(key, format_args!("{key} is not {what}")),
            }
        }
        Ok(())
    }

    /// The source name that a token holds.
    pub(super) fn text_in(token: Token<'t>) -> Result<Cow<'t, str>> {
        token.name().map_or_else(
            || fail(token, "this string has an unknown escape or no closing quote"),
            Ok,
        )
    }

    pub(super) fn name_in(&mut self, token: Token<'t>) -> Result<Name> {
        Ok(self.module.add_name(&Self::text_in(token)?))
    }

    pub(super) fn string(&mut self, what: &str) -> Result<Name> {
        let token = self.take(Kind::Quoted, what)?;
        self.name_in(token)
    }

    /// A name with no sigil.
    pub(super) fn identifier(&mut self, what: &str) -> Result<Name> {
        let token = self.eat_kind(Kind::Word).map_or_else(|| self.take(Kind::Quoted, what), Ok)?;
        self.name_in(token)
    }

    /// Items with commas between, up to `close`. Lines may break around the items.
    pub(super) fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            self.skip_blank_lines();
            if self.eat(close) {
                return Ok(items);
            }
            items.push(item(self, items.len())?);
            self.skip_blank_lines();
            if !self.eat(",") && self.peek().text != close {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            let message =
                format!("this nests over {MAX_NESTING} deep; declare a part of it by name");
            return fail(self.peek(), message);
        }
        self.nesting += 1;
        let inner = read(self);
        self.nesting -= 1;
        inner
    }

    /// Tells whether any text is left.
    pub(super) fn skip_blank_lines(&mut self) -> bool {
        while self.eat_kind(Kind::Newline).is_some() {}
        self.peek().kind != Kind::End
    }

    pub(super) fn at_end_of_line(&self) -> bool {
        matches!(self.peek().kind, Kind::Newline | Kind::End)
    }

    pub(super) fn end_of_line(&self) -> Result<()> {
        if self.at_end_of_line() { Ok(()) } else { self.expected("the end of the line") }
    }

    /// Bookmarks the rest of a declaration for the second pass, and skips it.
    pub(super) fn defer(&mut self, deferred: Deferred<'t>) {
        self.deferred.push((self.lexer, deferred));
        let mut depth = 0usize;
        while self.peek().kind != Kind::End && (depth > 0 || !self.at_end_of_line()) {
            match self.lexer.next().text {
                "{" | "(" => depth += 1,
                "}" | ")" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}
