//! Where each input's output goes.

use std::collections::HashMap;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf, is_separator};

use serde::de::IgnoredAny;
use spv2ir::emit::Format;

use super::emit::Sharing;
use super::files::{self, FileId};
use super::input::{self, Input, Inputs, is_standard};
use super::message::{Message, Result};
use super::transform::PassArgs;
use crate::load::has_extension;

pub enum Destination {
    /// The inputs are only checked.
    Nowhere,
    /// With the start of the comment that names each input, if there is to be one.
    Stdout(Option<&'static str>),
    File(PathBuf),
    /// A folder that mirrors `root`.
    Tree {
        folder: PathBuf,
        root: PathBuf,
        extension: &'static str,
    },
}

impl Destination {
    /// No output may replace another, an input, or a file that the passes read.
    pub fn choose(
        format: Option<Format>,
        path: Option<&Path>,
        inputs: &Inputs,
        passes: &PassArgs,
    ) -> Result<Self> {
        let Some((extension, sharing)) = format.map(|it| (it.extension(), Sharing::of(it))) else {
            return Ok(Self::Nowhere);
        };
        let sources =
            Sources::of(inputs.files.iter().map(|input| &input.path).chain(passes.files()));
        let is_stdout =
            |path| is_standard(path) || files::descriptor(&files::target(path)) == Some(1);
        let Some(path) = path.filter(|&path| !is_stdout(path)) else {
            sources.check_stdout()?;
            return Self::stdout(sharing, inputs.files.len() > 1);
        };
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        if !is_folder && !inputs.is_batch {
            let file = Self::File(path.into());
            let in_place = inputs.files.iter().all(|it| is_in_place(path, &it.path, extension));
            let protected = if in_place { Sources::of(passes.files()) } else { sources };
            file.check_for_clashes(inputs, &protected)?;
            return Ok(file);
        }
        if !is_folder && path.exists() {
            return Err(Message::usage(format_args!(
                "with several inputs -o names a folder, and {} is not one",
                path.display()
            )));
        }
        let tree = Self::Tree { folder: path.into(), root: inputs.root.clone(), extension };
        tree.check_for_clashes(inputs, &sources)?;
        if format == Some(Format::Json) {
            let mut files = inputs.files.iter().filter_map(|input| tree.file(input));
            files.try_for_each(|file| check_holds_no_other_json(&file))?;
        }
        Ok(tree)
    }

    fn stdout(sharing: Sharing, is_shared: bool) -> Result<Self> {
        match sharing {
            Sharing::Alone | Sharing::Binary if is_shared => {
                Err(Message::usage("this format needs -o FOLDER for several inputs"))
            }
            Sharing::Binary if io::stdout().is_terminal() => Err(Message::usage(
                "binary output is not written to a terminal; use -o FILE or a pipe",
            )),
            Sharing::Comment(start) if is_shared => Ok(Self::Stdout(Some(start))),
            _ => Ok(Self::Stdout(None)),
        }
    }

    fn check_for_clashes(&self, inputs: &Inputs, sources: &Sources<'_>) -> Result {
        let mut owners: HashMap<PathBuf, &Path> = HashMap::new();
        for input in &inputs.files {
            let Some(file) = self.file(input) else { continue };
            let target = files::target(&file);
            if let Some(source) = sources.name(FileId::of(&target)) {
                let input = input::name(&input.path);
                return Err(Message::usage(format_args!(
                    "the output of {input} would replace the input {source}"
                )));
            }
            if let Some(other) =
                owners.insert(target, &input.path).filter(|&other| other != input.path)
            {
                let [a, b, file] = [other, &input.path, &file].map(Path::display);
                return Err(Message::usage(format_args!(
                    "{a} and {b} would both be written to {file}"
                )));
            }
        }
        Ok(())
    }

    fn file(&self, input: &Input) -> Option<PathBuf> {
        match self {
            Self::Nowhere | Self::Stdout(_) => None,
            Self::File(path) => Some(path.clone()),
            Self::Tree { folder, root, extension } => {
                let name = Path::new(input.absolute.file_name().unwrap_or_default());
                Some(
                    folder
                        .join(input.absolute.strip_prefix(root).unwrap_or(name))
                        .with_extension(extension),
                )
            }
        }
    }

    fn make_way_for(&self, file: &Path) -> io::Result<()> {
        match (self, file.parent()) {
            // Nobody asked for this name, so nobody reads a pipe that has it.
            (Self::Tree { .. }, _) if input::is_special(file) => {
                Err(io::Error::other("it is not a regular file"))
            }
            (Self::Tree { .. }, Some(folder)) => fs::create_dir_all(folder),
            _ => Ok(()),
        }
    }

    /// Writes an output that has a file of its own, or else gives what is to go to standard output.
    pub fn deliver(&self, input: &Input, bytes: Vec<u8>) -> Result<Vec<u8>> {
        match (self, self.file(input)) {
            (_, Some(file)) => {
                let written = self.make_way_for(&file).and_then(|()| files::write(&file, &bytes));
                written.map(|()| Vec::new()).map_err(|error| Message::io("write", &file, error))
            }
            (Self::Stdout(Some(comment)), _) => {
                Ok([input.heading(comment).as_bytes(), &bytes, b"\n"].concat())
            }
            _ => Ok(bytes),
        }
    }
}

/// The files that a run reads, each with the path that it was given by.
pub struct Sources<'p>(HashMap<FileId, &'p Path>);

impl<'p> Sources<'p> {
    pub fn of(paths: impl IntoIterator<Item = &'p PathBuf>) -> Self {
        let identified = |path: &'p PathBuf| {
            let id =
                if is_standard(path) { FileId::of_stream(io::stdin()) } else { FileId::of(path) };
            Some((id?, path.as_path()))
        };
        Self(paths.into_iter().filter_map(identified).collect())
    }

    fn name(&self, file: Option<FileId>) -> Option<String> {
        self.0.get(&file?).map(|path| input::name(path))
    }

    /// Checks that writing to a path replaces none of them.
    pub fn check_output(&self, path: &Path) -> Result {
        self.name(FileId::of(&files::target(path))).map_or(Ok(()), |source| {
            Err(Message::usage(format_args!("{} would replace the input {source}", path.display())))
        })
    }

    /// The shell may have sent standard output to one of them.
    pub fn check_stdout(&self) -> Result {
        self.name(FileId::of_stream(io::stdout())).map_or(Ok(()), |source| {
            Err(Message::usage(format_args!("standard output is the input {source}")))
        })
    }
}

/// Jobs and profiles are JSON too, and a job often has its module's name.
fn check_holds_no_other_json(file: &Path) -> Result {
    if !file.is_file() {
        return Ok(());
    }
    let bytes = input::read(file)?;
    let fields: HashMap<String, IgnoredAny> = serde_json::from_slice(&bytes).unwrap_or_default();
    if bytes.is_empty() || ["version", "entry_points"].iter().all(|&it| fields.contains_key(it)) {
        return Ok(());
    }
    Err(Message::usage(format_args!(
        "{} holds something other than reflection; remove it, or choose another folder",
        file.display()
    )))
}

/// A module may be rewritten in place under its own name, as long as that still tells what it holds.
fn is_in_place(output: &Path, input: &Path, extension: &str) -> bool {
    let is_own_name = match is_standard(input) {
        true => !output.is_symlink(),
        false => files::in_real_folder(output) == files::in_real_folder(input),
    };
    is_own_name
        && has_extension(output, &[extension])
        && has_extension(&files::target(output), &[extension])
}

/// Breaks when the reader has gone, which is no error.
pub fn to_stdout(bytes: &[u8]) -> Result<ControlFlow<()>> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(ControlFlow::Continue(())),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        Err(error) => Err(Message::io("write", Path::new("standard output"), error)),
    }
}
