//! Turns any words into assembly text. What the grammar cannot explain is shown as numbers.

use rspirv::grammar::OperandKind;

use super::context::Context;
use super::ids::is_possible_id;
use super::number::NumberType;
use super::pattern::{Pattern, bits, is_id, opcode_operand};
use super::string::{self, Quoted};
use super::{HEADER_WORDS, opcode_of, version, word_count_of};
use crate::grammar::{self, Enumeration, OpcodeInfo};

/// Disassembles a module: a few comments for the header, then one line for each instruction.
/// The words are in the host's byte order, as [`words_from_bytes`](crate::words_from_bytes) gives them.
///
/// [`assemble`](super::assemble) reads the text back to the same version and the same
/// instructions, malformed ones included. Ids are numbers, and control characters are escaped.
pub fn disassemble(words: &[u32]) -> String {
    let (header, body) = words.split_at(words.len().min(HEADER_WORDS));
    let mut text = header_comments(header);
    let mut disassembler = Disassembler::default();
    for instruction in instructions(body) {
        let line = disassembler.line(instruction);
        // Opcodes line up, with the results to their left.
        let opcode_column = line.text.find("Op").filter(|_| line.reads_back).unwrap_or(0);
        text.extend(std::iter::repeat_n(' ', 10_usize.saturating_sub(opcode_column)));
        if !line.reads_back {
            text += &as_numbers(instruction);
            text += " ; ";
        }
        text += &line.text;
        text.push('\n');
        disassembler.context.observe(instruction);
    }
    text
}

/// Disassembles the instruction of a module that holds the word at `word_offset`, as one line.
///
/// In the header or past the end, the line is a comment that says so. Each call reads the module
/// up to that word, for the types of literals.
pub fn disassemble_instruction(words: &[u32], word_offset: usize) -> String {
    let Some(mut distance) = word_offset.checked_sub(HEADER_WORDS) else {
        return format!("; header:{}", hexadecimal(&words[..words.len().min(HEADER_WORDS)]));
    };
    let mut disassembler = Disassembler::default();
    for instruction in instructions(words.get(HEADER_WORDS..).unwrap_or_default()) {
        if distance < instruction.len() {
            return disassembler.line(instruction).text;
        }
        distance -= instruction.len();
        disassembler.context.observe(instruction);
    }
    "; end of module".to_owned()
}

fn header_comments(header: &[u32]) -> String {
    let &[spirv::MAGIC_NUMBER, version, generator, bound, schema] = header else {
        return format!("; not a SPIR-V header:{}\n", hexadecimal(header));
    };
    let (major, minor) = version::parts(version);
    format!(
        "; SPIR-V\n; Version: {major}.{minor}\n; Generator: {generator:#010x}\n\
         ; Bound: {bound}\n; Schema: {schema}\n"
    )
}

fn hexadecimal(words: &[u32]) -> String {
    words.iter().map(|word| format!(" {word:#010x}")).collect()
}

/// Never yields an empty slice: a word count of zero counts as one. The last may be cut short.
fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || {
        let length = word_count_of(*words.first()?).clamp(1, words.len());
        words.split_off(..length)
    })
}

fn as_numbers(instruction: &[u32]) -> String {
    let first = instruction[0];
    let operands: String = instruction[1..].iter().map(|word| format!(" {word}")).collect();
    format!("OpUnknown({}, {}){operands}", opcode_of(first), word_count_of(first))
}

struct Line {
    text: String,
    /// False where the assembler would refuse the text, or make other words of it.
    reads_back: bool,
}

impl Line {
    fn push(&mut self, operand: &str) {
        self.text.push(' ');
        self.text += operand;
    }
}

#[derive(Default)]
struct Disassembler {
    context: Context,
    pattern: Pattern,
}

impl Disassembler {
    fn line(&mut self, instruction: &[u32]) -> Line {
        let Some(info) = grammar::opcode(opcode_of(instruction[0])) else {
            return Line { text: as_numbers(instruction), reads_back: true };
        };
        let reads_back = word_count_of(instruction[0]) == instruction.len();
        let mut line = Line { text: String::new(), reads_back };
        let operands_start = head(info, instruction, &mut line);
        self.pattern.start(info);
        self.operands(instruction, operands_start, &mut line);
        line
    }

    fn operands(&mut self, instruction: &[u32], mut at: usize, line: &mut Line) {
        while let Some(&word) = instruction.get(at) {
            let kind = self.pattern.take();
            let operand = kind.and_then(|kind| self.operand(kind, instruction.split_at(at)));
            let (Some(kind), Some((text, length))) = (kind, operand) else {
                line.reads_back &= kind.is_some();
                instruction[at..].iter().for_each(|word| line.push(&format!("!{word}")));
                return;
            };
            line.reads_back &= !is_id(kind) || is_possible_id(word);
            line.push(&text);
            at += length;
            self.pattern.follow(kind, &instruction[..at], &self.context);
        }
        line.reads_back &= self.pattern.missing().is_none();
    }

    /// The text and the word count of the operand at the start of `rest`, if it is well formed.
    fn operand(
        &self,
        kind: OperandKind,
        (before, rest): (&[u32], &[u32]),
    ) -> Option<(String, usize)> {
        let number = |ty: NumberType| Some((ty.format(rest)?, ty.word_count()));
        let word = *rest.first()?;
        let text = match kind {
            OperandKind::LiteralString => {
                let bytes = string::decode(rest)?;
                return Some((Quoted(&bytes).to_string(), string::word_count(&bytes)));
            }
            OperandKind::LiteralInteger => word.to_string(),
            OperandKind::LiteralFloat => return number(NumberType::SINGLE),
            OperandKind::LiteralContextDependentNumber => {
                return number(self.context.literal_type(before)?);
            }
            OperandKind::LiteralExtInstInteger => {
                let name = self.context.set(before).and_then(|set| set.name(word));
                name.map_or_else(|| word.to_string(), str::to_owned)
            }
            OperandKind::LiteralSpecConstantOpInteger => opcode_operand(word)?.name.to_owned(),
            _ if is_id(kind) => format!("%{word}"),
            _ => enumerant(grammar::enumeration(kind)?, word)?,
        };
        Some((text, 1))
    }
}

/// Writes `%result = OpName %type`, and returns the number of words that this stands for.
fn head(info: &OpcodeInfo, instruction: &[u32], line: &mut Line) -> usize {
    let mut words = instruction[1..].iter();
    let mut id_if = |present: bool| {
        let id = present.then(|| words.next())?;
        line.reads_back &= id.is_some_and(|&id| is_possible_id(id));
        id
    };
    let (ty, result) = (id_if(info.has_type), id_if(info.has_result));
    line.text = match result {
        Some(result) => format!("%{result} = Op{}", info.name),
        None => format!("Op{}", info.name),
    };
    if let Some(ty) = ty {
        line.push(&format!("%{ty}"));
    }
    instruction.len() - words.len()
}

fn enumerant(enumeration: &Enumeration, value: u32) -> Option<String> {
    let name = |value| enumeration.get(value).map(|enumerant| enumerant.name);
    match (enumeration.is_mask(), value) {
        (false, _) => name(value).map(str::to_owned),
        (true, 0) => Some(name(0).unwrap_or("None").to_owned()),
        (true, _) => Some(bits(value).map(name).collect::<Option<Vec<_>>>()?.join("|")),
    }
}
