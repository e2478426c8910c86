//! Finds the inputs that the arguments name, and reads them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::message::{Message, Result};
use crate::load::has_extension;
use crate::message::printable;

/// The extensions of the files that a folder contributes.
const EXTENSIONS: [&str; 5] = ["spv", "spirv", "spvasm", "ir", "irb"];
/// A longer input is refused without being read to its end.
const MAX_BYTES: u64 = 256 << 20;

pub struct Input {
    /// The path as the user would write it.
    pub path: PathBuf,
    /// The same place from the root of the file system.
    pub absolute: PathBuf,
}

impl Input {
    /// A line that names it, as a comment that starts with `comment`.
    pub fn heading(&self, comment: &str) -> String {
        format!("{comment} {}\n", printable(&name(&self.path)))
    }
}

pub struct Inputs {
    /// The arguments in their order, with each folder's files sorted by name.
    pub files: Vec<Input>,
    /// The deepest folder that holds every argument.
    pub root: PathBuf,
    /// Whether there is a folder, or more than one argument.
    pub is_batch: bool,
}

/// Whether a path is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path that always names a file, even if it is `-`.
pub fn as_file(path: &Path) -> &Path {
    if is_standard(path) { Path::new("./-") } else { path }
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// Whether a path leads to something other than a regular file: a folder, a pipe or a device.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

pub fn check_stdin_is_named_once<'p>(paths: impl Iterator<Item = &'p PathBuf>) -> Result {
    match paths.filter(|path| is_standard(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(Message::usage("standard input can be read only once")),
    }
}

/// What an earlier run left in `output` is no input, where that lies inside a folder of inputs.
pub fn find(arguments: &[PathBuf], output: Option<&Path>) -> Result<Inputs> {
    let output = output.and_then(|output| output.canonicalize().ok());
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let mut is_batch = arguments.len() > 1;
    for argument in arguments {
        let is_folder = !is_standard(argument) && argument.is_dir();
        let folder = if is_folder { argument } else { argument.parent().unwrap_or(argument) };
        // A folder that is not there is reported when its file is read.
        let absolute = Path::new(".").join(folder).canonicalize().ok();
        let place = |path: &Path| {
            let within = path.strip_prefix(folder).unwrap_or(path);
            let within = if is_standard(path) { Path::new("stdin") } else { within };
            absolute.clone().unwrap_or_default().join(within)
        };
        let paths = match is_folder {
            true => walk(argument, |folder| Some(place(folder)) == output)?,
            false => vec![argument.clone()],
        };
        files.extend(paths.into_iter().map(|path| Input { absolute: place(&path), path }));
        folders.extend(absolute);
        is_batch |= is_folder;
    }
    let root = folders.into_iter().reduce(|a, b| common_ancestor(&a, &b)).unwrap_or_default();
    Ok(Inputs { files, root, is_batch })
}

pub fn common_ancestor(a: &Path, b: &Path) -> PathBuf {
    a.components()
        .zip(b.components())
        .take_while(|(a, b)| a == b)
        .map(|(shared, _)| shared)
        .collect()
}

/// Links to folders are not followed. A folder that cannot be listed is kept, to fail in its turn.
fn walk(folder: &Path, skips: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let wanted = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) => Some(entry.into_path())
            .filter(|path| has_extension(path, &EXTENSIONS) && !is_special(path)),
        Err(error) => error.path().map(Path::to_owned),
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || !skips(entry.path())
    });
    let paths: Vec<PathBuf> = entries.filter_map(wanted).collect();
    if paths.is_empty() {
        return Err(Message::usage(format_args!(
            "{} holds no .spv, .spvasm, .ir or .irb file",
            folder.display()
        )));
    }
    Ok(paths)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MAX_BYTES)
}

/// A file that gives a job at most `room` bytes. It may be longer by a header.
pub fn read_data(path: &Path, room: u64) -> Result<Vec<u8>> {
    read_up_to(path, room.saturating_add(1 << 20).max(MAX_BYTES))
}

fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let done = match is_standard(path) {
        true => io::stdin().take(limit.saturating_add(1)).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| {
            bytes.try_reserve((file.metadata()?.len().min(limit) as usize).saturating_add(1))?;
            file.take(limit.saturating_add(1)).read_to_end(&mut bytes)
        }),
    };
    if done.map_err(|error| Message::io("read", path, error))? as u64 > limit {
        return Err(Message::error(
            "limit",
            format_args!("the input is over the limit of {} MiB", limit >> 20),
        ));
    }
    Ok(bytes)
}
