//! Gives each id in the text its number.

use hashbrown::{HashMap, HashSet};

use super::Result;
use super::lexer::{Lexer, Token};

/// `%731` is id 731. Names take the numbers left free, lowest first, in order of appearance.
pub(super) struct Ids<'a> {
    numbered: HashSet<u32>,
    named: HashMap<&'a str, u32>,
    last_named: u32,
}

impl<'a> Ids<'a> {
    /// Reads ahead for the numbers that names must avoid.
    pub fn new(mut lexer: Lexer<'a>) -> Self {
        // A lexical error is left for the assembler to meet, after any that comes before it.
        let tokens = std::iter::from_fn(|| lexer.next_token().ok()?);
        let numbered = tokens.filter_map(|token| own_number(token.id()?)).collect();
        Self { numbered, named: HashMap::new(), last_named: 0 }
    }

    pub fn number(&mut self, token: Token<'a>) -> Result<u32> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        let Some(name) = token.id().filter(|name| !name.is_empty() && name.bytes().all(allowed))
        else {
            return Err(token.expected("an id, such as `%name` or `%12`"));
        };
        if let Some(number) = own_number(name).or_else(|| self.named.get(name).copied()) {
            return Ok(number);
        }
        let free = (self.last_named + 1..u32::MAX).find(|number| !self.numbered.contains(number));
        self.last_named = free.ok_or_else(|| token.error("the module has too many ids"))?;
        self.named.insert(name, self.last_named);
        Ok(self.last_named)
    }

    pub fn bound(&self) -> u32 {
        self.numbered.iter().copied().fold(self.last_named, u32::max) + 1
    }
}

/// Whether some module can have this id: it is not zero, and a bound above it fits in a word.
pub(super) fn is_possible_id(number: u32) -> bool {
    (1..u32::MAX).contains(&number)
}

/// `%0` and `%007` are names, as they are to spirv-as.
fn own_number(name: &str) -> Option<u32> {
    let number = name.parse().ok().filter(|&number| is_possible_id(number))?;
    name.starts_with(|c| matches!(c, '1'..='9')).then_some(number)
}
