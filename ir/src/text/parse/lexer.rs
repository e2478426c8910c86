//! Splits IR text into tokens, on demand. A copy of the lexer is a bookmark.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::text::is_name_char;

/// A message quotes at most this many characters of a token.
const MAX_QUOTED: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a number, or flags joined by `|`.
    Word,
    /// A string, with its quotes.
    Quoted,
    /// A name behind this sigil.
    Symbol(char),
    /// `->`, or any one other character.
    Mark,
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub start: usize,
}

impl<'t> Token<'t> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The source name in a word, a string or a symbol; none when a string is malformed.
    pub fn name(self) -> Option<Cow<'t, str>> {
        let text = if matches!(self.kind, Kind::Symbol(_)) { &self.text[1..] } else { self.text };
        if let Some(quoted) = text.strip_prefix('"') {
            return unescape(quoted).map(Cow::Owned);
        }
        let name = text.split('#').next().unwrap_or(text);
        let is_unnamed = name == "_" || name.bytes().all(|byte| byte.is_ascii_digit());
        Some(Cow::Borrowed(if is_unnamed { "" } else { name }))
    }
}

/// As a message quotes it.
impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Newline => return f.write_str("the end of the line"),
            Kind::End => return f.write_str("the end of the text"),
            _ => f.write_str("`")?,
        }
        for letter in self.text.chars().take(MAX_QUOTED) {
            match letter {
                ' '..='~' => write!(f, "{letter}")?,
                _ => write!(f, "{}", letter.escape_debug())?,
            }
        }
        f.write_str(if self.text.chars().nth(MAX_QUOTED).is_some() { "...`" } else { "`" })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'t> {
    text: &'t str,
    /// The token that comes next.
    pub token: Token<'t>,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        let start = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, token: scan(text, start) }
    }

    pub fn next(&mut self) -> Token<'t> {
        let following = self.second();
        std::mem::replace(&mut self.token, following)
    }

    /// The token after the next.
    pub fn second(&self) -> Token<'t> {
        scan(self.text, self.token.span().end)
    }
}

fn scan(text: &str, from: usize) -> Token<'_> {
    let mut rest =
        text[from..].trim_start_matches(|letter: char| letter.is_whitespace() && letter != '\n');
    if rest.starts_with(';') {
        rest = &rest[run(rest, |letter| letter != '\n')..];
    }
    let is_word_char = |letter| is_name_char(letter) || matches!(letter, '|' | '+' | '-');
    let (kind, length) = match rest.chars().next() {
        None => (Kind::End, 0),
        Some('\n') => (Kind::Newline, 1),
        Some('"') => (Kind::Quoted, quoted_length(rest)),
        Some('-') if rest.starts_with("->") => (Kind::Mark, 2),
        Some(sigil @ ('%' | '@' | '$' | '&' | '^')) => match symbol_length(&rest[1..]) {
            0 => (Kind::Mark, 1),
            length => (Kind::Symbol(sigil), 1 + length),
        },
        Some(letter) if is_word_char(letter) => (Kind::Word, run(rest, is_word_char)),
        Some(other) => (Kind::Mark, other.len_utf8()),
    };
    Token { kind, text: &rest[..length], start: text.len() - rest.len() }
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !belongs(letter)).unwrap_or(text.len())
}

fn symbol_length(text: &str) -> usize {
    let name = if text.starts_with('"') { quoted_length(text) } else { run(text, is_name_char) };
    match text[name..].strip_prefix('#') {
        Some(count) => name + 1 + run(count, |letter| letter.is_ascii_digit()),
        None => name,
    }
}

/// To the closing quote, or else to the end of the line.
fn quoted_length(text: &str) -> usize {
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => return at,
            b'"' if !escaped => return at + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    text.len()
}

/// The content of a string, given the text after its opening quote.
fn unescape(text: &str) -> Option<String> {
    let (mut content, mut letters) = (String::new(), text.chars());
    loop {
        content.push(match letters.next()? {
            '"' => return Some(content),
            '\\' => match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let (digits, rest) = letters.as_str().strip_prefix('{')?.split_once('}')?;
                    letters = rest.chars();
                    char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
                }
                literal @ ('"' | '\'' | '\\') => literal,
                _ => return None,
            },
            letter => letter,
        });
    }
}
