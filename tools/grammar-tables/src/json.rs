//! The parts of Khronos's grammar files that the tables hold.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
pub struct Grammar {
    pub instructions: Vec<Item>,
    #[serde(default)]
    pub operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
pub struct Kind {
    pub kind: String,
    pub category: String,
    #[serde(default)]
    pub enumerants: Vec<Item>,
}

/// An instruction or an enumerant.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    #[serde(alias = "opname", alias = "enumerant")]
    pub name: String,
    #[serde(alias = "opcode", alias = "value", deserialize_with = "number")]
    pub number: u32,
    #[serde(alias = "parameters")]
    pub operands: Vec<Operand>,
    pub aliases: Vec<String>,
    pub capabilities: Vec<String>,
    pub extensions: Vec<String>,
    pub version: Option<String>,
    pub last_version: Option<String>,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    pub quantifier: Option<char>,
}

impl Grammar {
    /// Reads `NAME.grammar.json`, and sorts each list by number.
    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(format!("{name}.grammar.json"));
        let read = || -> Result<Self> { Ok(serde_json::from_slice(&std::fs::read(&path)?)?) };
        let mut grammar = read().with_context(|| path.display().to_string())?;
        let enumerants = grammar.operand_kinds.iter_mut().map(|kind| &mut kind.enumerants);
        for items in enumerants.chain([&mut grammar.instructions]) {
            items.sort_by_key(|item| item.number);
        }
        Ok(grammar)
    }

    pub fn enumerants(&self) -> impl Iterator<Item = &Item> {
        self.operand_kinds.iter().flat_map(|kind| &kind.enumerants)
    }
}

impl Item {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

/// The bits of a mask are hexadecimal strings.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Number {
        Plain(u32),
        Text(String),
    }
    match Number::deserialize(deserializer)? {
        Number::Plain(number) => Ok(number),
        Number::Text(text) => match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).map_err(D::Error::custom),
            None => text.parse().map_err(D::Error::custom),
        },
    }
}
