//! Keeps a module's text from driving a terminal.

/// Whether a terminal would act on a character: a control, or a change of the text's direction.
pub fn is_active(letter: char) -> bool {
    letter.is_control() && letter != '\t'
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
