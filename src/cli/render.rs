//! Draws a message, for a person or as JSON.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use spv2ir::Remedy;

use super::message::{Message, Severity};
use crate::message::{PrintableJson, printable};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

/// The text of a message, with no final newline. The human form has colours, for the stream to keep or strip.
pub fn render(message: &Message, format: MessageFormat) -> String {
    let mut message = message.clone();
    message.message += message.remedy.map_or("", advice);
    match format {
        MessageFormat::Human => human(&message),
        MessageFormat::Json => {
            PrintableJson(&serde_json::to_string(&message).unwrap_or_default()).to_string()
        }
    }
}

fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::MemoryLimit => "; --memory-limit raises it",
        Remedy::AddFeatures => "; to declare it, pass --spirv-add-features",
        Remedy::MaxSteps => "; --max-steps raises it",
        Remedy::MaxMemory => "; --max-memory raises it",
        Remedy::RobustAccess => {
            "; if the shader relies on robust buffer access, add --passes lower-robust-addresses"
        }
    }
}

fn human(message: &Message) -> String {
    let level = if message.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let group = Group::with_title(level.primary_title(printable(&message.message)));
    // The text of an I/O error has the path already.
    let file = message.file.as_deref().filter(|_| message.kind != "io").map(printable);
    let mut file_in_note = None;
    let group = match (message.excerpt.as_deref().map(printable), message.line.zip(message.column))
    {
        (Some(excerpt), Some((line, _))) => {
            group.element(underlined(excerpt, message).line_start(line).path(file))
        }
        // A binary has no lines, and a snippet's path would claim one.
        (Some(excerpt), None) => {
            file_in_note = file;
            group.element(underlined(excerpt, message).line_numbering(false))
        }
        (None, Some((line, column))) => {
            group.elements(file.map(|file| Origin::path(file).line(line).char_column(column)))
        }
        (None, None) => group.elements(file.map(Origin::path)),
    };
    let note = message.whereabouts(file_in_note).map(|note| Level::NOTE.message(printable(&note)));
    // An excerpt is already cut to size.
    Renderer::styled().term_width(2000).render(&[group.elements(note)])
}

fn underlined(excerpt: String, message: &Message) -> Snippet<'static, Annotation<'static>> {
    let byte = |column| excerpt.char_indices().nth(column).map_or(excerpt.len(), |(at, _)| at);
    let underline = byte(message.underline.start)..byte(message.underline.end);
    Snippet::source(excerpt + "\n").annotation(AnnotationKind::Primary.span(underline))
}
