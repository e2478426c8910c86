//! Tells what an input is by its content, and names the things that people give by mistake.

use std::borrow::Cow;
use std::path::Path;

use super::has_extension;
use crate::ir::BINARY_MAGIC;
use crate::message::{Message, Result};

pub const SPIRV_MAGIC: u32 = 0x0723_0203;
/// A file with a zero among this many bytes at its start is not text.
const OPENING_BYTES: usize = 512;
const EXPECTED: &str = "expected a SPIR-V binary, SPIR-V assembly or IR text";

/// Text of the other languages: what it is, what to do about it, and words that give it away.
const LANGUAGES: &[(&str, &str, &[&str])] = &[
    ("DXIL text", "compile its HLSL with `dxc -spirv`", &["triple = \"dxil", "!dx.version"]),
    ("LLVM IR", "translate it with `llvm-spirv`", &["target triple =", "target datalayout ="]),
    ("GLSL source", "compile it with `glslang -V`", &["#version", "gl_", "layout(", "layout ("]),
    (
        "HLSL source",
        "compile it with `dxc -spirv`",
        &["SV_", "[numthreads", "cbuffer", "register(", "float4"],
    ),
    ("WGSL source", "compile it with `naga`", &["@vertex", "@fragment", "@compute"]),
    (
        "OpenCL C source",
        "compile it with `clang --target=spirv64`",
        &["kernel void", "get_global_id"],
    ),
    ("SPIR-V spelt as numbers in text", "write it as a binary", &["0x07230203"]),
    ("a job", "give it to `spv2ir run`", &["\"module\""]),
];

/// How each line that can open IR text starts.
const IR_OPENINGS: &[&str] = &[
    "spv2ir",
    "module shader",
    "module kernel",
    "descriptor_sizes ",
    "file ",
    "string 0",
    "spec ",
    "struct $",
    "type $",
    "const &",
    "var @",
    "intrinsic @",
    "entry ",
    "fn @",
];

pub enum Content<'b> {
    Binary,
    Assembly(Cow<'b, str>),
    Ir(Cow<'b, str>),
    BinaryIr,
}

pub fn sniff<'b>(path: &Path, bytes: &'b [u8]) -> Result<Content<'b>> {
    match *bytes {
        [a, b, c, d, ..]
            if [SPIRV_MAGIC.to_le_bytes(), SPIRV_MAGIC.to_be_bytes()].contains(&[a, b, c, d]) =>
        {
            Ok(Content::Binary)
        }
        _ if bytes.starts_with(&BINARY_MAGIC) => Ok(Content::BinaryIr),
        [0x89, b'I', b'R', b'B', ..] | [0xef, 0xbf, 0xbd, b'I', b'R', b'B', ..] => Err(mistaken(
            "binary IR that was cut short or copied as text",
            "write it again with `--emit binary -o FILE`",
        )),
        [] => Err(Message::error("malformed", format_args!("the input is empty; {EXPECTED}"))),
        [b'D', b'X', b'B', b'C', ..] | [b'D', b'X', b'I', b'L', ..] => {
            Err(mistaken("DXIL or DXBC", "compile its HLSL with `dxc -spirv`"))
        }
        [b'B', b'C', 0xc0, 0xde, ..] => {
            Err(mistaken("LLVM bitcode", "translate it with `llvm-spirv`"))
        }
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..]
        | [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..] => {
            Err(mistaken("UTF-16 text", "save it as UTF-8"))
        }
        _ => text(path, String::from_utf8_lossy(bytes)),
    }
}

fn text<'b>(path: &Path, text: Cow<'b, str>) -> Result<Content<'b>> {
    let is_text = !text.bytes().take(OPENING_BYTES).any(|byte| byte == 0);
    if is_text && !text.contains('\n') && text.trim_end().contains('\r') {
        return Err(mistaken("text whose lines end in CR alone", "save it with LF or CRLF"));
    }
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_start);
    let Some(first) = lines.find(|line| !line.is_empty() && !line.starts_with(';')) else {
        return Err(Message::error(
            "malformed",
            format_args!("the input has only comments and blank lines; {EXPECTED}"),
        ));
    };
    let first = first.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
    let opens_with = |starts: &[&str]| starts.iter().any(|start| first.starts_with(start));
    if opens_with(IR_OPENINGS) {
        return Ok(Content::Ir(text));
    }
    if is_text && opens_with(&["Op", "%", "!"]) {
        return Ok(Content::Assembly(text));
    }
    let unknown = || {
        let message = format!(
            "the input does not start with SPIR-V's magic number {SPIRV_MAGIC:#010x}; {EXPECTED}"
        );
        Message::error("malformed", message)
    };
    if !is_text {
        let is_assembly = text.lines().any(|line| line.trim_start().starts_with("OpCapability"));
        return Err(match is_assembly {
            true => mistaken("assembly with a NUL byte in it", "remove that byte"),
            false => unknown(),
        });
    }
    // The text opens badly. Where it is likely ours, its parser tells best what is wrong.
    let language = language(&text);
    match language {
        _ if has_extension(path, &["ir"]) && (language.is_none() || text.contains("fn @")) => {
            Ok(Content::Ir(text))
        }
        _ if text.contains("OpCapability") => Ok(Content::Assembly(text)),
        Some((name, advice)) => Err(mistaken(name, advice)),
        None if has_extension(path, &["spvasm"]) => Ok(Content::Assembly(text)),
        None => Err(unknown()),
    }
}

/// The name of the source language that a text seems to be in, and what to do with it.
fn language(text: &str) -> Option<(&'static str, &'static str)> {
    let found = LANGUAGES.iter().find(|(_, _, signs)| signs.iter().any(|it| text.contains(it)));
    found.map(|&(name, advice, _)| (name, advice))
}

/// Whether a file seems to be a module, or the source of one, rather than a job.
#[cfg(feature = "cli")]
pub fn is_shader(path: &Path, bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    // A job may use a shader's words in its names and comments.
    let is_job = text.starts_with('{') || text.contains("\"module\"");
    !is_job && (sniff(path, bytes).is_ok() || language(&text).is_some())
}

fn mistaken(what: &str, advice: &str) -> Box<Message> {
    Message::error("malformed", format_args!("{EXPECTED}, but this looks like {what}: {advice}"))
}
