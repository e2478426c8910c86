//! Draws a message, for a person or as JSON.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::message::{Message, Severity};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

/// The text of a message, with no final newline. The human form has colours, for the stream to keep or strip.
pub fn render(message: &Message, format: MessageFormat) -> String {
    match format {
        MessageFormat::Human => human(message),
        MessageFormat::Json => serde_json::to_string(message).unwrap_or_default(),
    }
}

fn human(message: &Message) -> String {
    let level = if message.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(printable(&message.message)));
    let file = message.file.as_deref().map(printable);
    if let Some(excerpt) = message.excerpt.as_deref().map(printable) {
        let byte = |column| excerpt.char_indices().nth(column).map_or(excerpt.len(), |(at, _)| at);
        let underline = AnnotationKind::Primary
            .span(byte(message.underline.start)..byte(message.underline.end));
        let snippet = Snippet::source(excerpt + "\n").path(file).annotation(underline);
        group = group.element(match message.line {
            Some(line) => snippet.line_start(line),
            None => snippet.line_numbering(false),
        });
    } else if let Some(origin) = file.map(Origin::path) {
        group = group.element(match message.line.zip(message.column) {
            Some((line, column)) => origin.line(line).char_column(column),
            None => origin,
        });
    }
    let note = whereabouts(message).map(|note| Level::NOTE.message(printable(&note)));
    // An excerpt is already cut to size.
    Renderer::styled().term_width(2000).render(&[group.elements(note)])
}

fn whereabouts(message: &Message) -> Option<String> {
    let source = message.source.as_ref().map(|source| match source.column {
        0 => format!("from {}:{}", source.file, source.line),
        column => format!("from {}:{}:{column}", source.file, source.line),
    });
    let word = message.word_offset.map(|offset| format!("at word {offset}"));
    let function = message.function.as_ref().map(|name| format!("in function {name}"));
    [word, function, source].into_iter().flatten().reduce(|all, part| all + ", " + &part)
}

/// The same text, character for character, with nothing that a terminal would act on.
pub fn printable(text: &str) -> String {
    let is_active = |letter: char| {
        letter.is_control() && letter != '\t'
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_active, "\u{fffd}")
}
