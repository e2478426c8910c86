//! Reads a job. It may come from a stranger, so its data files are confined to its folder.

use std::io;
use std::path::{Path, PathBuf};

use spv2ir::backends::job::Job;

use crate::cli::message::{Message, Result};
use crate::cli::{files, input};
use crate::load::is_shader;

#[derive(clap::Args)]
pub struct JobArgs {
    /// A JSON file that names a module and gives its buffers, or - for standard input
    #[arg(value_name = "JOB")]
    pub path: PathBuf,
    /// Let the job read data files in this folder, as well as in its own; it may be repeated
    #[arg(long = "data-folder", value_name = "DIR")]
    data_folders: Vec<PathBuf>,
}

impl JobArgs {
    /// The job, and the files that its data came from.
    pub fn read(&self, max_bytes: u64) -> Result<(Job, Vec<PathBuf>)> {
        let text = self.text()?;
        let folders = self.data_folders.iter().map(|folder| real_path(folder));
        let folders = folders.chain([Ok(self.folder())]).collect::<Result<Vec<_>>>()?;
        let (mut files, mut kind) = (Vec::new(), "job");
        let job = Job::parse_with(&text, self.base(), max_bytes, |file| {
            let file = input::as_file(file);
            files.push(file.to_owned());
            let data =
                check_inside(file, &folders).and_then(|()| input::read_data(file, max_bytes));
            data.map_err(|error| {
                kind = error.kind;
                io::Error::other(error.message)
            })
        });
        let mut job = job.map_err(|error| {
            let message = Message::error(kind, &error);
            error.span().into_iter().fold(message, |message, span| message.in_text(&text, span))
        })?;
        job.stages.iter_mut().for_each(|it| it.module = input::as_file(&it.module).to_owned());
        Ok((job, files))
    }

    /// What the job's paths are relative to. For a stream, that is in the current folder.
    fn base(&self) -> &Path {
        let is_stream = files::descriptor(&files::target(&self.path)).is_some();
        if is_stream { Path::new("-") } else { &self.path }
    }

    /// The job's real folder.
    pub fn folder(&self) -> PathBuf {
        files::in_real_folder(self.base()).with_file_name("")
    }

    fn text(&self) -> Result<String> {
        let bytes = input::read(&self.path)?;
        if is_shader(&self.path, &bytes) {
            let advice = "this is a shader, not a job; `spv2ir new-job` writes a job for it";
            return Err(Message::error("job", advice));
        }
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
            let problem =
                "a job is JSON in UTF-8 that names a module, and this file is not such text";
            Message::error("job", problem)
        })
    }
}

fn real_path(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|error| Message::io("read", path, error))
}

fn check_inside(file: &Path, folders: &[PathBuf]) -> Result {
    let real = real_path(file)?;
    if folders.iter().any(|folder| real.starts_with(folder)) {
        return Ok(());
    }
    let text = format!(
        "{} is outside the job's folder; if the job may read it, pass its folder to --data-folder",
        real.display()
    );
    Err(Message::error("job", text))
}
