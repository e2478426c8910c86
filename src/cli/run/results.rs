//! Which of a job's buffers are printed, and which are saved.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use spv2ir::backends::job::Job;

use crate::cli::message::{Message, Result};
use crate::cli::output::{self, Sources};
use crate::cli::{files, input};
use crate::message::PrintableJson;

#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct ResultArgs {
    /// Print only these buffers, each by its name or position
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    print: Vec<String>,
    /// Save a buffer as .npy, .png or raw bytes, and print only what --print names; it may be repeated
    #[arg(long, value_name = "BUFFER=FILE", value_parser = save)]
    save: Vec<(String, PathBuf)>,
}

fn save(text: &str) -> std::result::Result<(String, PathBuf), &'static str> {
    let pair = text.split_once('=').map(|(buffer, file)| (buffer.into(), PathBuf::from(file)));
    pair.filter(|(_, file)| file.file_name().is_some() && !input::is_standard(file))
        .ok_or("expected BUFFER=FILE, such as 0=out.npy")
}

impl ResultArgs {
    /// Puts the flags into the job, and checks that no file it saves will replace one that matters.
    pub fn choose(&self, job: &mut Job, folder: &Path, sources: &Sources<'_>) -> Result {
        let mut own = job.saves.clone();
        let mut saved = HashSet::new();
        for (name, file) in &self.save {
            let position = job.save(name, file.clone()).and_then(|()| job.position(name));
            let position =
                position.map_err(|error| Message::usage(format_args!("--save: {error}")))?;
            own.remove(&position);
            if !saved.insert(position) {
                return Err(Message::usage(format_args!("--save names {name:?} twice")));
            }
        }
        own.values().try_for_each(|file| check_links(file, folder))?;
        if !self.print.is_empty() {
            let positions = self.print.iter().map(|name| job.position(name.trim()));
            let positions: std::result::Result<_, _> = positions.collect();
            job.print =
                Some(positions.map_err(|it| Message::usage(format_args!("--print: {it}")))?);
        }
        let mut targets = HashSet::new();
        for file in job.saves.values() {
            sources.check_output(file)?;
            let target = files::target(file);
            // A long run should not end in finding this out.
            let folder = target.with_file_name("").metadata();
            folder.map_err(|error| Message::io("write", file, error))?;
            if !targets.insert(target) {
                let file = file.display();
                return Err(Message::usage(format_args!("two buffers would be saved to {file}")));
            }
        }
        sources.check_stdout()
    }
}

/// A job's own `save` has a harmless name, which a link must not turn into another kind of file.
fn check_links(file: &Path, folder: &Path) -> Result {
    let target = files::target(file);
    let problem = if !target.starts_with(folder) {
        "out of the job's folder"
    } else if target.extension() != file.extension() {
        "to a file with another extension"
    } else {
        return Ok(());
    };
    Err(Message::error("job", format_args!("`save` names {}, a link {problem}", file.display())))
}

/// Saves and prints the buffers, also when they then turn out not to be as expected.
pub fn deliver(job: &Job) -> Result {
    for file in job.files() {
        let (path, bytes) = file.map_err(|error| Message::error("job", error))?;
        files::write(path, &bytes).map_err(|error| Message::io("write", path, error))?;
    }
    let _ = output::to_stdout(PrintableJson(&job.output()).to_string().as_bytes())?;
    job.check().map_err(|miss| Message::error("expect", miss))
}
