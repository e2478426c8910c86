//! Turns assembly text into words.

use rspirv::grammar::OperandKind;

use super::context::{Context, is_switch};
use super::ids::Ids;
use super::lexer::{Lexer, Token, quoted};
use super::number::{NumberError, NumberType};
use super::pattern::{Pattern, is_id};
use super::{
    Assembly, AssemblyError, HEADER_WORDS, Result, TextPosition, first_word, string, version,
};
use crate::grammar::{self, Enumeration, OpcodeInfo};

/// Assembles text in the syntax of spirv-as. Only the syntax is checked, not the module.
///
/// - An id such as `%731` keeps its number, and names take the numbers left free.
/// - The version comes from a comment before the first instruction: `; Version: 1.3`, or one that
///   holds `--target-env spv1.3` or `--target-env vulkan1.1`. Without one it is the newest
///   version that suits the module, and 1.6 if none does.
/// - Floats are rounded to nearest, where spirv-as truncates hexadecimal and narrow ones.
/// - In a string, `\x{1b}` is a byte, which spirv-as has no way to write.
///
/// ```
/// let assembly = spv2ir_frontend::assemble("; Version: 1.3\n%void = OpTypeVoid")?;
/// assert_eq!(assembly.words(), [0x0723_0203, 0x1_0300, 0, 2, 0, 0x2_0013, 1]);
/// # Ok::<(), spv2ir_frontend::AssemblyError>(())
/// ```
pub fn assemble(text: &str) -> Result<Assembly> {
    let mut lexer = Lexer::new(text);
    let version = version::from_comments(lexer.skip_blanks());
    let mut assembler = Assembler {
        ids: Ids::new(lexer.clone()),
        upcoming: [lexer.next_token()?, lexer.next_token()?],
        lexer,
        crlf_file: text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')),
        context: Context::default(),
        pattern: Pattern::default(),
        instruction: Vec::new(),
        position: TextPosition { line: 1, column: 1, start: 0, end: 0 },
    };
    let mut assembly = Assembly { words: vec![0; HEADER_WORDS], instructions: Vec::new() };
    while let Some(first) = assembler.advance()? {
        assembler.instruction(first)?;
        assembly.instructions.push((assembly.words.len(), assembler.position));
        assembly.words.append(&mut assembler.instruction);
    }
    let (generator, bound, schema) = (0, assembler.ids.bound(), 0);
    let header = [spirv::MAGIC_NUMBER, version.unwrap_or_default(), generator, bound, schema];
    assembly.words[..HEADER_WORDS].copy_from_slice(&header);
    if version.is_none() {
        version::choose(&mut assembly.words);
    }
    Ok(assembly)
}

struct Assembler<'a> {
    lexer: Lexer<'a>,
    /// Two tokens tell an operand from the `%result =` of the next instruction.
    upcoming: [Option<Token<'a>>; 2],
    crlf_file: bool,
    ids: Ids<'a>,
    context: Context,
    pattern: Pattern,
    /// The words of the current instruction so far.
    instruction: Vec<u32>,
    /// The text of the current instruction so far.
    position: TextPosition,
}

impl<'a> Assembler<'a> {
    fn advance(&mut self) -> Result<Option<Token<'a>>> {
        let [next, after] = self.upcoming;
        self.upcoming = [after, self.lexer.next_token()?];
        if let Some(token) = next {
            self.position.end = token.position.end;
        }
        Ok(next)
    }

    /// The next token, unless it starts an instruction. Line breaks mean nothing.
    fn next_operand(&mut self) -> Result<Option<Token<'a>>> {
        match self.upcoming {
            [Some(next), _] if next.opcode().is_some() => Ok(None),
            [Some(next), Some(after)] if next.id().is_some() && after.text == "=" => Ok(None),
            _ => self.advance(),
        }
    }

    fn require(&mut self, what: &str) -> Result<Token<'a>> {
        self.advance()?.ok_or_else(|| self.error(format!("expected {what}, but the text ends")))
    }

    fn punctuation(&mut self, mark: &str) -> Result<()> {
        if self.upcoming[0].is_some_and(|token| token.text == mark) {
            return self.advance().map(drop);
        }
        let what = quoted(mark);
        Err(self.require(&what)?.expected(&what))
    }

    fn error(&self, message: String) -> AssemblyError {
        AssemblyError::new(self.position, message)
    }

    fn instruction(&mut self, first: Token<'a>) -> Result<()> {
        self.position = first.position;
        let assigns = self.upcoming[0].is_some_and(|next| next.text == "=");
        if first.raw().is_some() {
            self.untyped_operand(first)?;
            self.untyped_operands()?;
        } else if first.text == "OpUnknown" {
            self.unknown_instruction()?;
        } else if first.id().is_some() && assigns {
            let result = self.ids.number(first)?;
            self.punctuation("=")?;
            let opcode = self.require("an opcode")?;
            self.known_instruction(opcode, Some(result))?;
        } else if first.opcode().is_some() {
            self.known_instruction(first, None)?;
        } else {
            return Err(first.expected("an instruction, which starts with `Op…` or `%id =`"));
        }
        self.context.observe(&self.instruction);
        Ok(())
    }

    /// `OpUnknown(opcode, word count) operands`. The count is written as given, right or wrong.
    fn unknown_instruction(&mut self) -> Result<()> {
        let mut field_after = |mark| {
            self.punctuation(mark)?;
            let token = self.require("a number")?;
            let ty = NumberType::Integer { width: 16, signed: false };
            Ok(parse_number(token, token.text, ty)? as u16)
        };
        let first = first_word(field_after("(")?, field_after(",")?);
        self.punctuation(")")?;
        self.instruction.push(first);
        self.untyped_operands()
    }

    fn known_instruction(&mut self, token: Token<'a>, result: Option<u32>) -> Result<()> {
        let name = token.opcode().ok_or_else(|| token.expected("an opcode"))?;
        let info = grammar::opcode_named(name).ok_or_else(|| match name {
            "Unknown" => token.error("OpUnknown takes its result as an operand, not before `=`"),
            _ => token.error(format!("unknown opcode {}", quoted(token.text))),
        })?;
        match (info.has_result, result) {
            (true, None) => return Err(token.error(format!("Op{name} needs `%id =` before it"))),
            (false, Some(_)) => return Err(self.error(format!("Op{name} has no result"))),
            _ => {}
        }
        self.instruction.push(first_word(info.number, 0));
        self.operands(info, result)?;
        let length = self.instruction.len();
        let word_count = u16::try_from(length).map_err(|_| {
            self.error(format!("Op{name} takes {length} words, and the limit is {}", u16::MAX))
        })?;
        self.instruction[0] = first_word(info.number, word_count);
        Ok(())
    }

    /// After a raw word the grammar no longer applies, so that any instruction can be written.
    fn operands(&mut self, info: &OpcodeInfo, result: Option<u32>) -> Result<()> {
        let mut is_raw = false;
        if info.has_type {
            let token = self.next_operand()?;
            let token = token.ok_or_else(|| self.missing(info, OperandKind::IdResultType))?;
            is_raw = token.raw().is_some();
            self.operand(OperandKind::IdResultType, token)?;
        }
        self.instruction.extend(result);
        self.pattern.start(info);
        while !is_raw {
            if self.pattern.is_empty() && self.upcoming[0].is_some_and(|t| t.raw().is_some()) {
                return Ok(());
            }
            let Some(token) = self.next_operand()? else {
                return self.pattern.missing().map_or(Ok(()), |kind| Err(self.missing(info, kind)));
            };
            let Some(kind) = self.pattern.take() else {
                return Err(token.expected(&format!("the next instruction after Op{}", info.name)));
            };
            is_raw = token.raw().is_some();
            self.operand(kind, token)?;
            self.pattern.follow(kind, &self.instruction, &self.context);
        }
        self.untyped_operands()
    }

    fn missing(&self, info: &OpcodeInfo, kind: OperandKind) -> AssemblyError {
        self.error(format!("Op{} lacks an operand: expected {}", info.name, describe(kind)))
    }

    fn operand(&mut self, kind: OperandKind, token: Token<'a>) -> Result<()> {
        if token.raw().is_some() {
            return self.untyped_operand(token);
        }
        let word = match kind {
            OperandKind::LiteralString => return self.string(token),
            OperandKind::LiteralInteger => return self.number(token, NumberType::WORD),
            OperandKind::LiteralFloat => return self.number(token, NumberType::SINGLE),
            OperandKind::LiteralContextDependentNumber => return self.typed_number(token),
            OperandKind::LiteralExtInstInteger => self.extended_instruction(token)?,
            OperandKind::LiteralSpecConstantOpInteger => {
                let info = grammar::opcode_named(token.text);
                info.ok_or_else(|| token.expected(&describe(kind)))?.number.into()
            }
            _ => match grammar::enumeration(kind) {
                Some(enumeration) => enumerant(kind, enumeration, token)?,
                None => self.ids.number(token)?,
            },
        };
        self.instruction.push(word);
        Ok(())
    }

    fn untyped_operands(&mut self) -> Result<()> {
        while let Some(token) = self.next_operand()? {
            self.untyped_operand(token)?;
        }
        Ok(())
    }

    fn untyped_operand(&mut self, token: Token<'a>) -> Result<()> {
        if let Some(digits) = token.raw() {
            self.instruction.push(parse_number(token, digits, NumberType::WORD)? as u32);
        } else if token.id().is_some() {
            self.instruction.push(self.ids.number(token)?);
        } else if token.string().is_some() {
            self.string(token)?;
        } else {
            let what = "a number, a string or an id, as names mean nothing after `!` or OpUnknown";
            let (ty, bits) = NumberType::infer(token.text).ok_or_else(|| token.expected(what))?;
            self.instruction.extend(ty.words(bits));
        }
        Ok(())
    }

    fn string(&mut self, token: Token<'a>) -> Result<()> {
        let text = token.string().ok_or_else(|| token.expected("a string"))?;
        let bytes = string::unescape(text, self.crlf_file);
        if bytes.contains(&0) {
            return Err(token.error("a string cannot hold a zero byte"));
        }
        string::encode(bytes, &mut self.instruction);
        Ok(())
    }

    fn number(&mut self, token: Token<'a>, ty: NumberType) -> Result<()> {
        self.instruction.extend(ty.words(parse_number(token, token.text, ty)?));
        Ok(())
    }

    fn typed_number(&mut self, token: Token<'a>) -> Result<()> {
        let ty = self.context.literal_type(&self.instruction).ok_or_else(|| {
            token.error(if is_switch(self.instruction[0]) {
                "this literal needs a selector that is an integer, defined earlier"
            } else {
                "this literal needs a result type that is an integer or a float of at most 64 \
                 bits, declared earlier"
            })
        })?;
        self.number(token, ty)
    }

    fn extended_instruction(&self, token: Token<'a>) -> Result<u32> {
        if let Ok(number) = NumberType::WORD.parse(token.text) {
            return Ok(number as u32);
        }
        let Some(set) = self.context.set(&self.instruction) else {
            return Err(token.expected("a number, as the set is unknown or not yet imported"));
        };
        set.number(token.text).ok_or_else(|| {
            token.error(format!("the set has no instruction {}", quoted(token.text)))
        })
    }
}

fn enumerant(kind: OperandKind, enumeration: &Enumeration, token: Token<'_>) -> Result<u32> {
    let value = |name| {
        enumeration.value_named(name).ok_or_else(|| {
            let is_number = NumberType::WORD.parse(name).is_ok();
            let hint = if is_number { "; write a number with `!` before it" } else { "" };
            token.error(format!("unknown {} {}{hint}", kind_name(kind), quoted(name)))
        })
    };
    if enumeration.is_mask() {
        token.text.split('|').try_fold(0, |mask, name| Ok(mask | value(name)?))
    } else {
        value(token.text)
    }
}

fn parse_number(token: Token<'_>, text: &str, ty: NumberType) -> Result<u64> {
    ty.parse(text).map_err(|error| match error {
        NumberError::Malformed => token.expected(&ty.to_string()),
        NumberError::OutOfRange => token.error(format!("{} does not fit in {ty}", quoted(text))),
    })
}

fn kind_name(kind: OperandKind) -> String {
    match kind {
        OperandKind::Debuginfo(kind) => format!("{kind:?}"),
        OperandKind::OpenclDebuginfo100(kind) => format!("{kind:?}"),
        _ => format!("{kind:?}"),
    }
}

fn describe(kind: OperandKind) -> String {
    match kind {
        OperandKind::IdResultType => "a result type",
        OperandKind::LiteralString => "a string",
        OperandKind::LiteralExtInstInteger => "an extended instruction",
        OperandKind::LiteralSpecConstantOpInteger => "an opcode without its `Op`, such as `IAdd`",
        _ if is_id(kind) => "an id",
        _ if grammar::enumeration(kind).is_some() => return format!("its {}", kind_name(kind)),
        _ => "a number",
    }
    .to_owned()
}
