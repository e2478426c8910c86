//! Reading IR text.
//!
//! The first pass declares types, variables and functions, and bookmarks the rest, which may refer
//! to a variable or function further on. The second reads what was bookmarked, in order.

mod annotation;
mod code;
mod constant;
mod declaration;
mod inst;
mod lexer;
mod tokens;
mod types;

use std::ops::Range;
use std::str::FromStr;

use hashbrown::HashMap;

use self::lexer::{Lexer, Token};
use crate::verify::Place;
use crate::{Environment, Function, Intrinsic, Module, Name, SourceFile, Type, Value, Variable};

/// Why text is not a valid module, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ParseError {
    message: String,
    span: Range<usize>,
    line: usize,
    column: usize,
    is_over_limit: bool,
}

impl ParseError {
    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes of the text that it is about.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Whether the text is refused for the memory that it needs, and not for a fault in it.
    pub fn is_over_limit(&self) -> bool {
        self.is_over_limit
    }
}

/// Parses and verifies IR text.
///
/// ```
/// let text = "fn @double(%x: i32) -> i32 {
///     %y = imul %x, 2
///     return %y
/// }";
/// let module: spv2ir_ir::Module = text.parse()?;
/// assert!(module.to_string().contains("%y: i32 = imul %x, i32 2"));
/// # Ok::<(), spv2ir_ir::ParseError>(())
/// ```
impl FromStr for Module {
    type Err = ParseError;

    fn from_str(text: &str) -> std::result::Result<Self, ParseError> {
        Self::parse_within(text, Self::DEFAULT_MEMORY_LIMIT)
    }
}

impl Module {
    /// As `str::parse`, for a module with this [`Self::memory_limit`].
    pub fn parse_within(text: &str, memory_limit: usize) -> std::result::Result<Self, ParseError> {
        let mut parser = Parser::new(text);
        parser.module.set_memory_limit(memory_limit);
        parser.run().map_err(|fault| {
            let Fault { span, message, is_over_limit } = *fault;
            let before = text[..span.start].trim_start_matches('\u{feff}');
            let line = before.matches('\n').count() + 1;
            let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
            ParseError { message, span, line, column, is_over_limit }
        })
    }
}

struct Fault {
    span: Range<usize>,
    message: String,
    is_over_limit: bool,
}

type Result<T> = std::result::Result<T, Box<Fault>>;

fn fail<T>(token: Token<'_>, message: impl ToString) -> Result<T> {
    Err(Box::new(Fault { span: token.span(), message: message.to_string(), is_over_limit: false }))
}

/// What an `@` name stands for.
#[derive(Clone, Copy)]
enum Global {
    Variable(Variable),
    Function(Function),
    Intrinsic(Intrinsic),
}

/// What the first pass leaves to the second.
enum Deferred<'t> {
    Constant,
    Initializer(Variable),
    EntryPoint,
    Annotation,
    /// A body, with the names of its parameters.
    Body(Function, Vec<Option<Token<'t>>>),
}

/// Things by the text that names them.
struct Table<'t, T>(HashMap<&'t str, T>);

impl<'t, T: Copy> Table<'t, T> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn define(&mut self, name: Token<'t>, meaning: T) -> Result<()> {
        match self.0.insert(name.text, meaning) {
            Some(_) => fail(name, format_args!("{name} is defined twice")),
            None => Ok(()),
        }
    }

    fn find(&self, name: Token<'_>, what: &str) -> Result<T> {
        match self.0.get(name.text) {
            Some(&meaning) => Ok(meaning),
            None => fail(name, format_args!("there is no {what} {name} at this point")),
        }
    }
}

struct Parser<'t> {
    lexer: Lexer<'t>,
    module: Module,
    files: Table<'t, SourceFile>,
    strings: Table<'t, Name>,
    types: Table<'t, Type>,
    constants: Table<'t, Value>,
    globals: Table<'t, Global>,
    values: Table<'t, Value>,
    /// The labels of the open constructs, with their places in `open`.
    labels: Table<'t, usize>,
    open: Vec<code::Open<'t>>,
    deferred: Vec<(Lexer<'t>, Deferred<'t>)>,
    /// Where to point when the verifier finds a fault.
    places: Vec<(Place, Range<usize>)>,
    /// How many types or constants are being read, one inside the other.
    nesting: u32,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Self {
        Self {
            lexer: Lexer::new(text),
            module: Module::new(Environment::Shader),
            files: Table::new(),
            strings: Table::new(),
            types: Table::new(),
            constants: Table::new(),
            globals: Table::new(),
            values: Table::new(),
            labels: Table::new(),
            open: Vec::new(),
            deferred: Vec::new(),
            places: Vec::new(),
            nesting: 0,
        }
    }

    fn run(mut self) -> Result<Module> {
        self.header()?;
        while self.skip_blank_lines() {
            self.check_memory()?;
            self.declaration()?;
            self.end_of_line()?;
        }
        for (lexer, deferred) in std::mem::take(&mut self.deferred) {
            self.lexer = lexer;
            self.check_memory()?;
            match deferred {
                Deferred::Constant => self.constant_declaration()?,
                Deferred::Initializer(variable) => self.initializer(variable)?,
                Deferred::Annotation => self.annotation()?,
                Deferred::EntryPoint => self.entry_point()?,
                Deferred::Body(function, params) => self.body(function, &params)?,
            }
            self.end_of_line()?;
        }
        let mut verdict = self.module.verify();
        // Stored text may have a built-in in its HLSL type, which translation now converts.
        if verdict.as_ref().is_err_and(|error| matches!(error.place, Place::Interface(_)))
            && self.module.convert_built_ins().is_ok()
        {
            verdict = self.module.verify();
        }
        let Err(error) = verdict else { return Ok(self.module) };
        let declared = match error.place {
            Place::Interface(variable) => Place::Variable(variable),
            place => place,
        };
        let found = self.places.into_iter().find(|(place, _)| *place == declared);
        let span = found.map_or(0..0, |(_, span)| span);
        Err(Box::new(Fault { span, message: error.message().into(), is_over_limit: false }))
    }

    /// Checks the module, with the bookmarks that are kept beside it, against its limit.
    fn check_memory(&self) -> Result<()> {
        let bookmarks = size_of_val(self.deferred.as_slice()) + size_of_val(self.places.as_slice());
        self.module.check_room(bookmarks).map_err(|error| {
            Box::new(Fault {
                span: self.peek().span(),
                message: error.to_string(),
                is_over_limit: true,
            })
        })
    }
}
