//! Starts the page of `--emit html`. The backends never see SPIR-V, so its disassembly comes from here.

use std::path::Path;

use spv2ir::backends::pictures::Explorer;
use spv2ir::ir::PrintOptions;

use super::input;
use super::load::Loaded;

const HEADER_WORDS: usize = 5;

/// A page with an input and its IR, before any pass.
pub fn start(path: &Path, loaded: &Loaded, options: PrintOptions) -> Explorer {
    // The folder would make the page depend on where the command ran.
    let mut page = Explorer::new(&input::name(path.file_name().map_or(path, Path::new)), options);
    let words = &loaded.words;
    if !words.is_empty() {
        let mut offset = HEADER_WORDS;
        for line in spv2ir::disassemble(words).lines() {
            let first_word = words.get(offset).filter(|_| !line.starts_with(';'));
            page.add_input_line(first_word.map_or(0, |_| offset as u32), line);
            offset += first_word.map_or(0, |word| (word >> 16) as usize);
        }
    }
    page.add_step("input", &loaded.module);
    page
}
