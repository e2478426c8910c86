//! Names what happened to a module on its way here. It is asked only about inputs that are refused.

use super::sniff::SPIRV_MAGIC;
use crate::message::Message;

const HEADER_BYTES: usize = 20;
const COPY_AS_BYTES: &str = "write it with the compiler's own -o, and copy it as a binary file";

/// A message that names the cause, where the parser could only name a symptom.
pub fn explain(bytes: &[u8]) -> Option<Box<Message>> {
    let cause = if bytes.starts_with(&crate::ir::BINARY_MAGIC) {
        None
    } else if is_binary(bytes) {
        in_binary(bytes)
    } else if is_binary_behind_encoding(bytes) {
        Some(saved_as_text("re-encoded, as PowerShell's `>` does"))
    } else {
        in_text(&String::from_utf8_lossy(bytes))
    };
    cause.map(|cause| Message::error("malformed", cause))
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&SPIRV_MAGIC.to_le_bytes()) || bytes.starts_with(&SPIRV_MAGIC.to_be_bytes())
}

/// Whether the magic number follows a byte-order mark, or has been widened to UTF-16.
fn is_binary_behind_encoding(bytes: &[u8]) -> bool {
    let is_content = |byte: &u8| byte.is_ascii() && *byte != 0;
    is_binary(&bytes.iter().copied().take(12).filter(is_content).collect::<Vec<_>>())
}

fn saved_as_text(how: &str) -> String {
    format!("this SPIR-V binary was saved as text and {how}; {COPY_AS_BYTES}")
}

/// What follows the last whole instruction of a binary, or of its first module.
fn remainder(bytes: &[u8]) -> Option<&[u8]> {
    let is_little_endian = bytes.starts_with(&SPIRV_MAGIC.to_le_bytes());
    let decode = if is_little_endian { u32::from_le_bytes } else { u32::from_be_bytes };
    // A shell may put a line's end between two modules.
    let is_seam = |rest: &[u8]| (0..=2).any(|gap| rest.get(gap..).is_some_and(is_binary));
    let mut rest = bytes.get(HEADER_BYTES..)?;
    while let Some(&first) = rest.first_chunk().filter(|_| !is_seam(rest)) {
        let length = 4 * (decode(first) >> 16) as usize;
        let Some(next) = rest.get(length..).filter(|_| length > 0) else { break };
        rest = next;
    }
    Some(rest)
}

fn in_binary(bytes: &[u8]) -> Option<String> {
    // A header has several NUL bytes.
    if !bytes.contains(&0) && bytes.len() >= HEADER_BYTES {
        return Some(saved_as_text("lost its NUL bytes, as in a shell's `$(...)`"));
    }
    let rest = remainder(bytes).filter(|rest| !rest.is_empty())?;
    let (count, end) = (rest.len(), bytes.len() - rest.len());
    let text = str::from_utf8(bytes).ok();
    let gap = rest.iter().take_while(|&&byte| byte == 0 || byte.is_ascii_whitespace()).count();
    Some(if is_binary(&rest[gap..]) {
        format!("a second module starts at byte {}; give each module a file of its own", end + gap)
    } else if text.is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER)) {
        saved_as_text("has UTF-8 replacement characters in place of some bytes")
    } else if is_whole_with_lf_for_crlf(bytes) {
        saved_as_text("its LF bytes were converted to CRLF")
    } else if rest.iter().all(|&byte| byte == 0) {
        format!("the module is padded with trailing zeros; keep only its first {end} bytes")
    } else if rest.iter().all(|&byte| byte == 0xff) {
        format!("the module is padded with 0xff bytes; keep only its first {end} bytes")
    } else if gap == count {
        format!("a stray newline or space follows the module; keep only its first {end} bytes")
    } else if text.is_some_and(|text| !text.is_ascii()) {
        saved_as_text("re-encoded as UTF-8")
    } else {
        return None;
    })
}

fn is_whole_with_lf_for_crlf(bytes: &[u8]) -> bool {
    let mut restored = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line {
            [start @ .., b'\r', b'\n'] => restored.extend(start.iter().chain(b"\n")),
            [.., b'\n'] => return false,
            last => restored.extend(last),
        }
    }
    remainder(&restored).is_some_and(<[u8]>::is_empty)
}

fn in_text(text: &str) -> Option<String> {
    let text = text.trim_start_matches('\u{feff}');
    if text.starts_with("version https://git-lfs.") {
        return Some(
            "this is a Git LFS pointer, not the module; fetch it with `git lfs pull`".into(),
        );
    }
    if text.lines().any(has_colour) {
        return Some("the text has ANSI colour codes; disassemble with `--no-color`".into());
    }
    let line = second_module(text)?;
    Some(format!("a second module starts at line {line}; give each module a file of its own"))
}

/// Whether a terminal's code for a colour comes before any string or comment.
fn has_colour(line: &str) -> bool {
    let code = line.find(['"', ';', '\u{1b}']).and_then(|at| line[at..].strip_prefix("\u{1b}["));
    let is_parameter = |letter: char| letter.is_ascii_digit() || letter == ';';
    code.is_some_and(|code| code.trim_start_matches(is_parameter).starts_with('m'))
}

/// The line at which IR text has a second header, or assembly a second preamble.
fn second_module(text: &str) -> Option<usize> {
    let starting = |word: &'static str| {
        let lines = (1..).zip(text.lines());
        lines.filter(move |(_, line)| line.split_whitespace().next() == Some(word)).map(|it| it.0)
    };
    starting("spv2ir").nth(1).or_else(|| {
        let mut models = starting("OpMemoryModel");
        let between = models.next()?..models.next()?;
        starting("OpCapability").find(|line| between.contains(line))
    })
}
