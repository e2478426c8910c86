//! String literals, between text and words.
//!
//! As in spirv-as, a backslash stands for the character after it, so `\n` is an `n`. The one
//! addition is `\x{1b}`, a byte, with which any string can be shown safely on one line.

use std::fmt::{self, Write};

/// The bytes of a string, from the text between its quotes. In a file whose lines end in CRLF, a
/// line break inside a string is a plain newline.
pub(super) fn unescape(text: &str, crlf_file: bool) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    loop {
        let (byte, after) = match (escaped_byte(rest), rest) {
            (Some(escaped), _) => escaped,
            (_, [b'\\', b'\r', b'\n', after @ ..] | [b'\r', b'\n', after @ ..]) if crlf_file => {
                (b'\n', after)
            }
            (_, [b'\\', byte, after @ ..] | [byte, after @ ..]) => (*byte, after),
            (_, []) => return bytes,
        };
        bytes.push(byte);
        rest = after;
    }
}

fn escaped_byte(text: &[u8]) -> Option<(u8, &[u8])> {
    let [b'\\', b'x', b'{', high, low, b'}', after @ ..] = text else { return None };
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    Some(((digit(high)? << 4 | digit(low)?) as u8, after))
}

/// Appends the bytes, a terminator and padding.
pub(super) fn encode(mut bytes: Vec<u8>, words: &mut Vec<u32>) {
    bytes.resize(word_count(&bytes) * 4, 0);
    words.extend(bytes.as_chunks().0.iter().map(|&chunk| u32::from_le_bytes(chunk)));
}

/// The string at the start of `words`, if it is terminated and padded with zeros.
pub(super) fn decode(words: &[u32]) -> Option<Vec<u8>> {
    let last = words.iter().position(|word| word.to_le_bytes().contains(&0))?;
    let mut bytes: Vec<u8> = words[..=last].iter().flat_map(|word| word.to_le_bytes()).collect();
    while bytes.pop_if(|byte| *byte == 0).is_some() {}
    (!bytes.contains(&0)).then_some(bytes)
}

pub(super) fn word_count(bytes: &[u8]) -> usize {
    bytes.len() / 4 + 1
}

/// Displays a string in quotes, with all that is not printable UTF-8 escaped.
pub(super) struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn escape(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
            bytes.iter().try_for_each(|byte| write!(f, "\\x{{{byte:02x}}}"))
        }
        f.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '"' | '\\' => write!(f, "\\{character}")?,
                    _ if character == '\'' || character.escape_debug().len() == 1 => {
                        f.write_char(character)?;
                    }
                    _ => escape(f, character.encode_utf8(&mut [0; 4]).as_bytes())?,
                }
            }
            escape(f, chunk.invalid())?;
        }
        f.write_char('"')
    }
}
