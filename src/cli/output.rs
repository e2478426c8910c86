//! Where each input's output goes, and how it is written.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf, is_separator};

use super::emit::{Format, Sharing};
use super::input::{self, Input, Inputs, has_extension, is_standard};
use super::message::{Message, Result};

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
    pub fn choose(format: Option<Format>, path: Option<&Path>, inputs: &Inputs) -> Result<Self> {
        let Some((extension, sharing)) = format.map(Format::traits) else {
            return Ok(Self::Nowhere);
        };
        let Some(path) = path.filter(|path| !is_standard(path)) else {
            return Self::stdout(sharing, inputs.files.len() > 1);
        };
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        if !is_folder && !inputs.is_batch {
            let file = Self::File(path.into());
            // A module may be rewritten in place, as long as its name still tells what it holds.
            if !has_extension(path, &[extension]) {
                file.check_for_clashes(inputs)?;
            }
            return Ok(file);
        }
        if !is_folder && path.exists() {
            return Err(Message::usage(format_args!(
                "with several inputs -o names a folder, and {} is not one",
                path.display()
            )));
        }
        let tree = Self::Tree { folder: path.into(), root: inputs.root.clone(), extension };
        tree.check_for_clashes(inputs)?;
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

    /// No output may replace another, or an input.
    fn check_for_clashes(&self, inputs: &Inputs) -> Result {
        let files = inputs.files.iter().filter(|input| !is_standard(&input.path));
        let sources: HashMap<PathBuf, &Path> = files
            .filter(|input| input.path.is_file())
            .filter_map(|input| Some((input.path.canonicalize().ok()?, input.path.as_path())))
            .collect();
        let mut owners: HashMap<PathBuf, &Path> = HashMap::new();
        for input in &inputs.files {
            let Some(file) = self.file(input) else { continue };
            if let Some(source) = file.canonicalize().ok().and_then(|file| sources.get(&file)) {
                let (input, source) = (input::name(&input.path), source.display());
                return Err(Message::usage(format_args!(
                    "the output of {input} would replace the input {source}"
                )));
            }
            if let Some(other) =
                owners.insert(file.clone(), &input.path).filter(|&other| other != input.path)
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

    /// Writes an output that has a file of its own, or else gives what is to go to standard output.
    pub fn deliver(&self, input: &Input, bytes: Vec<u8>) -> Result<Vec<u8>> {
        match (self, self.file(input)) {
            (_, Some(file)) => {
                let folder = file.parent().filter(|_| matches!(self, Self::Tree { .. }));
                let written =
                    folder.map_or(Ok(()), fs::create_dir_all).and_then(|()| replace(&file, &bytes));
                written.map(|()| Vec::new()).map_err(|error| Message::io("write", &file, error))
            }
            (Self::Stdout(Some(comment)), _) => {
                Ok([input.heading(comment).as_bytes(), &bytes, b"\n"].concat())
            }
            _ => Ok(bytes),
        }
    }
}

/// Gives a file all of its new content or none of it. A device or a pipe is simply written to.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        Some(metadata) if !metadata.is_file() => return write_to_device(path, bytes),
        // A link stays a link.
        Some(_) => path.canonicalize()?,
        None => std::path::absolute(path)?,
    };
    let folder = target.parent().unwrap_or(&target);
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.persist(target).map(drop).map_err(|error| error.error)
}

fn write_to_device(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut device = File::create(path)?;
    if device.is_terminal() && bytes.contains(&0) {
        return Err(io::Error::other("binary output is not written to a terminal"));
    }
    device.write_all(bytes)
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
