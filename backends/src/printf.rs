//! The formats of OpenCL's `printf`, which Vulkan's debug printf shares.

use spv2ir_ir::{Module, Scalar, Value};

/// The most characters that a width or a precision can ask for.
const MAX_WIDTH: usize = 1024;

/// A part of a format.
pub(crate) enum Piece<'a> {
    Text(&'a str),
    Argument(Conversion<'a>, Value),
}

/// Splits a format. A conversion that is malformed or has no argument stays as it is written.
pub(crate) fn pieces<'a>(mut format: &'a str, arguments: &[Value]) -> Vec<Piece<'a>> {
    let (mut pieces, mut arguments) = (Vec::new(), arguments.iter());
    while let Some((plain, after)) = format.split_once('%') {
        let found = Conversion::parse(after).and_then(|parsed| Some((parsed, *arguments.next()?)));
        let piece;
        (piece, format) = match found {
            Some(((conversion, rest), argument)) => (Piece::Argument(conversion, argument), rest),
            None => (Piece::Text("%"), after.strip_prefix('%').unwrap_or(after)),
        };
        pieces.extend([Piece::Text(plain), piece]);
    }
    pieces.push(Piece::Text(format));
    pieces
}

/// What stands between the components of a vector.
pub(crate) fn separator(module: &Module) -> &'static str {
    if module.environment().is_kernel() { "," } else { ", " }
}

/// Printed text with its control characters escaped, so that a module cannot drive a terminal.
pub(crate) fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if crate::terminal::is_active(letter) && letter != '\n' {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// What follows a `%`.
pub(crate) struct Conversion<'a> {
    pub flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    /// The integer type that `hh` or `h` cuts the argument to.
    pub length: Option<Scalar>,
    pub letter: char,
}

/// Takes the characters of a kind from the start of `text`.
fn take<'a>(text: &mut &'a str, kind: &str) -> &'a str {
    let (taken, rest) =
        text.split_at(text.len() - text.trim_start_matches(|letter| kind.contains(letter)).len());
    *text = rest;
    taken
}

fn take_number(text: &mut &str) -> usize {
    let digits = take(text, "0123456789").bytes();
    digits.fold(0, |number, digit| (10 * number + usize::from(digit - b'0')).min(MAX_WIDTH))
}

impl<'a> Conversion<'a> {
    fn parse(mut text: &'a str) -> Option<(Self, &'a str)> {
        let (flags, width) = (take(&mut text, "-+ #0"), take_number(&mut text));
        let precision = (!take(&mut text, ".").is_empty()).then(|| take_number(&mut text));
        // The argument's own type tells how long a vector is.
        if !take(&mut text, "v").is_empty() {
            take_number(&mut text);
        }
        let length = match take(&mut text, "hl") {
            "hh" => Some(Scalar::I8),
            "h" => Some(Scalar::I16),
            _ => None,
        };
        let letter = text.chars().next().filter(|&letter| "diouxXfFeEgGaAcsp".contains(letter))?;
        Some((Self { flags, width, precision, length, letter }, &text[1..]))
    }

    /// The text that `%s` makes of a string.
    pub fn string(&self, string: &str) -> String {
        let kept: String = string.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        self.pad("", &kept, false)
    }

    pub fn pad(&self, prefix: &str, body: &str, allows_zeros: bool) -> String {
        let room = self.width.saturating_sub(prefix.len() + body.chars().count());
        if self.flags.contains('-') {
            format!("{prefix}{body}{:room$}", "")
        } else if allows_zeros && self.flags.contains('0') {
            format!("{prefix}{:0>room$}{body}", "")
        } else {
            format!("{:room$}{prefix}{body}", "")
        }
    }
}
