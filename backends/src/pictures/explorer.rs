//! One page with the input and the IR side by side.
//!
//! The page holds each listing as escaped text in a `<pre>`, a line being `WORD LEVEL TEXT`, and
//! `explorer.js` makes the view from those. No text of a module enters a script or an attribute.

use std::fmt::{self, Display, Formatter, Write};

use spv2ir_ir::{Event, Module, Op, PrintOptions, Printer};

use crate::terminal::is_active;

/// The page around its listings. `{{name}}` marks a hole.
const PAGE: &str = include_str!("explorer.html");

/// A self-contained HTML page that shows a module beside its input, step by step. It displays as
/// the page.
#[derive(Clone, Debug)]
pub struct Explorer {
    title: String,
    options: PrintOptions,
    input: Listing,
    steps: Vec<(String, Listing)>,
}

impl Explorer {
    /// An empty page. One with several steps needs [`PrintOptions::stable_numbers`], or else a line
    /// that is only renumbered shows as changed.
    pub fn new(title: &str, options: PrintOptions) -> Self {
        Self { title: title.to_owned(), options, input: Listing::default(), steps: Vec::new() }
    }

    /// Adds the next line of the input: the disassembly of the instruction at a word offset, or a
    /// comment at offset 0. With no such lines, the page shows the IR alone.
    pub fn add_input_line(&mut self, word_offset: u32, text: &str) {
        self.input.add(word_offset, 0, text);
    }

    /// Adds a module as it stands after the step of this name, unless its text is that of the
    /// step before. Once the steps together pass the module's memory limit, a last line says so.
    pub fn add_step(&mut self, name: &str, module: &Module) {
        let used = self.steps.iter().map(|(_, listing)| listing.0.len()).sum();
        let Some(room) = module.memory_limit().checked_sub(used) else { return };
        let listing = Listing::of(module, self.options.clone(), room);
        if self.steps.last().is_none_or(|(_, last)| *last != listing) {
            self.steps.push((name.to_owned(), listing));
        }
    }

    fn write_listings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "<pre id=\"input\">{}</pre>", Escaped(&self.input.0))?;
        self.steps.iter().try_for_each(|(name, listing)| {
            let (name, listing) = (Escaped(name), Escaped(&listing.0));
            writeln!(f, "<section><h2>{name}</h2><pre>{listing}</pre></section>")
        })
    }
}

impl Display for Explorer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        PAGE.split("{{").try_for_each(|piece| {
            let (hole, rest) = piece.split_once("}}").unwrap_or(("", piece));
            match hole {
                "title" => Escaped(&self.title).fmt(f),
                "style" => f.write_str(include_str!("explorer.css")),
                "script" => f.write_str(include_str!("explorer.js")),
                "listings" => self.write_listings(f),
                _ => Ok(()),
            }?;
            f.write_str(rest)
        })
    }
}

/// Lines, each with the word offset that it came from and its level. A line folds the deeper lines
/// that follow it. A region adds two levels, which leaves one between for a switch's cases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Listing(String);

impl Listing {
    fn of(module: &Module, options: PrintOptions, room: usize) -> Self {
        let (printer, mut listing) = (Printer::with_options(module, options), Self::default());
        for line in printer.declarations().to_string().lines() {
            listing.add(0, line.len() - line.trim_start().len(), line.trim_start());
        }
        for (function, def) in module.functions() {
            listing.add(0, 0, "");
            let Some(body) = def.body() else {
                listing.add(0, 0, &printer.signature(function).to_string());
                continue;
            };
            let mut level = 0;
            for event in module.events(body) {
                if listing.0.len() > room {
                    listing.add(0, 0, "; the rest is over the module's memory limit");
                    return listing;
                }
                level -= 2 * usize::from(matches!(event, Event::Leave(_)));
                let inst = match event {
                    Event::Inst(inst) | Event::End(inst) => Some(module.inst(inst)),
                    Event::Enter(region) | Event::Leave(region) => {
                        module.region(region).construct()
                    }
                };
                let enters = matches!(event, Event::Enter(_));
                if let Some(line) = printer.line(event) {
                    let is_case = enters && inst.is_some_and(|inst| inst.op() == Op::Switch);
                    let word = inst.map_or(0, |inst| inst.origin().word);
                    listing.add(word, level + usize::from(is_case), &line.to_string());
                }
                level += 2 * usize::from(enters);
            }
        }
        listing
    }

    fn add(&mut self, word: u32, level: usize, text: &str) {
        for line in text.split(['\n', '\r']) {
            let _ = writeln!(self.0, "{word} {level} {line}");
        }
    }
}

/// Text as the content of an element.
struct Escaped<'t>(&'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            // The page may be written to a terminal.
            _ if letter == '\t' || is_active(letter) && letter != '\n' => {
                letter.escape_debug().fmt(f)
            }
            _ => f.write_char(letter),
        })
    }
}
