//! Splits assembly text into tokens.

use super::{AssemblyError, Result, TextPosition};

/// A word, a string with its quotes, or a punctuation mark.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub position: TextPosition,
}

impl<'a> Token<'a> {
    /// What follows the `%` of an id.
    pub fn id(&self) -> Option<&'a str> {
        self.text.strip_prefix('%')
    }

    /// What follows the `!` of a raw word.
    pub fn raw(&self) -> Option<&'a str> {
        self.text.strip_prefix('!')
    }

    /// What follows the `Op` of an opcode. The capital tells it from `OpenCL` or `OptNoneEXT`.
    pub fn opcode(&self) -> Option<&'a str> {
        self.text
            .strip_prefix("Op")
            .filter(|name| name.starts_with(|c: char| c.is_ascii_uppercase()))
    }

    /// What lies between a string's quotes.
    pub fn string(&self) -> Option<&'a str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }

    pub fn error(&self, message: impl Into<String>) -> AssemblyError {
        AssemblyError::new(self.position, message)
    }

    pub fn expected(&self, what: &str) -> AssemblyError {
        self.error(format!("expected {what}, found {}", quoted(self.text)))
    }
}

/// Text from the input, made fit for a message.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 64;
    let cut = text.char_indices().nth(LONGEST).map_or(text.len(), |(at, _)| at);
    let shown = text[..cut].escape_debug().to_string().replace("\\\"", "\"");
    format!("`{shown}{}`", if cut < text.len() { "…" } else { "" })
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let offset = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, offset, line: 1, column: 1 }
    }

    /// Skips white space and comments, and returns them.
    pub fn skip_blanks(&mut self) -> &'a str {
        let mut in_comment = false;
        let length = self.rest().iter().position(|&byte| {
            in_comment = (in_comment || byte == b';') && !matches!(byte, b'\n' | b'\r');
            !in_comment && !byte.is_ascii_whitespace()
        });
        self.take(length.unwrap_or(self.rest().len())).text
    }

    pub fn next_token(&mut self) -> Result<Option<Token<'a>>> {
        self.skip_blanks();
        let rest = self.rest();
        let length = match rest {
            [] => return Ok(None),
            [b'"', body @ ..] => match closing_quote(body) {
                Some(at) => at + 2,
                None => return Err(self.take(1).error("this string has no closing quote")),
            },
            [first, ..] if is_punctuation(*first) => 1,
            _ => rest.iter().position(|&byte| ends_word(byte)).unwrap_or(rest.len()),
        };
        Ok(Some(self.take(length)))
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    fn take(&mut self, length: usize) -> Token<'a> {
        let (start, end) = (self.offset, self.offset + length);
        let position = TextPosition { line: self.line, column: self.column, start, end };
        let text = &self.text[start..end];
        for character in text.chars() {
            if character == '\n' {
                (self.line, self.column) = (self.line + 1, 1);
            } else {
                self.column += 1;
            }
        }
        self.offset = end;
        Token { text, position }
    }
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b'=' | b'(' | b',' | b')')
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || is_punctuation(byte) || matches!(byte, b';' | b'"')
}

fn closing_quote(body: &[u8]) -> Option<usize> {
    let mut escaped = false;
    body.iter().position(|&byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })
}
