//! Which file a path leads to, and how a file is written.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::{Component, Path, PathBuf};

/// As many links in a row as Linux follows. A longer chain fails when it is opened.
const MAX_LINKS: usize = 40;

/// A regular file, whichever name or link it is reached by.
#[derive(PartialEq, Eq, Hash)]
pub struct FileId(#[cfg(unix)] [u64; 2], #[cfg(not(unix))] PathBuf);

#[cfg(unix)]
impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        Self::from_metadata(fs::metadata(path))
    }

    /// The file that a standard stream is redirected to.
    pub fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        Self::from_metadata(File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata())
    }

    fn from_metadata(metadata: io::Result<Metadata>) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        metadata.ok().filter(Metadata::is_file).map(|it| Self([it.dev(), it.ino()]))
    }
}

#[cfg(not(unix))]
impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        path.canonicalize().ok().filter(|path| path.is_file()).map(Self)
    }

    pub fn of_stream<S>(_stream: S) -> Option<Self> {
        None
    }
}

/// The same name, in its folder's real place. Folders that are yet to be made are taken as spelt.
pub fn in_real_folder(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path };
    let step = |mut so_far: PathBuf, part: Component<'_>| {
        let next = so_far.join(part);
        match next.canonicalize() {
            Ok(real) => real,
            Err(_) if part == Component::ParentDir && so_far.pop() => so_far,
            Err(_) => next,
        }
    };
    let real = folder.canonicalize();
    real.unwrap_or_else(|_| folder.components().fold(PathBuf::new(), step)).join(name)
}

/// Where writing to a path goes: to the end of its links, whether or not a file is there yet, or to
/// the name of an open descriptor.
pub fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| {
        let next = fs::read_link(link).ok().filter(|_| descriptor(link).is_none())?;
        Some(in_real_folder(&link.parent()?.join(next)))
    };
    let chain = std::iter::successors(Some(in_real_folder(path)), follow);
    chain.take(MAX_LINKS + 1).last().unwrap_or_default()
}

/// The number of the descriptor of ours that a [`target`] names, as `/dev/stdout` does.
pub fn descriptor(target: &Path) -> Option<u32> {
    let number = target.file_name()?.to_str()?.parse().ok()?;
    let folder = target.parent().filter(|folder| folder.ends_with("fd"))?;
    let is_ours =
        |own: &str| Path::new(own).canonicalize().is_ok_and(|own| folder.starts_with(own));
    (is_ours("/dev/fd") || is_ours("/proc/self")).then_some(number)
}

/// Gives a file all of its new content or none of it, and leaves a link a link. A device, a pipe or
/// an open descriptor is simply written to.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = target(path);
    match (descriptor(&target), fs::metadata(path)) {
        (Some(2), _) => write_to_stream(io::stderr(), bytes),
        (Some(_), _) => {
            // Opening it again must neither truncate its file nor allow more than it does.
            check_writable(&fs::symlink_metadata(&target)?)?;
            write_to_stream(File::options().append(true).open(target)?, bytes)
        }
        (None, Ok(old)) if !old.is_file() => write_to_stream(File::create(path)?, bytes),
        (None, Ok(old)) => {
            // Renaming over a file asks only its folder for permission.
            check_writable(&old)?;
            File::options().write(true).open(path)?;
            replace(&target, Some(old), bytes)
        }
        (None, Err(error)) if error.kind() == io::ErrorKind::NotFound => {
            path.parent().map(|folder| Path::new(".").join(folder).metadata()).transpose()?;
            replace(&target, None, bytes)
        }
        (None, Err(error)) => Err(error),
    }
}

fn check_writable(metadata: &Metadata) -> io::Result<()> {
    match metadata.permissions().readonly() {
        true => Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")),
        false => Ok(()),
    }
}

fn replace(target: &Path, old: Option<Metadata>, bytes: &[u8]) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.persist(target).map(drop).map_err(|error| error.error)
}

fn write_to_stream(mut stream: impl Write + IsTerminal, bytes: &[u8]) -> io::Result<()> {
    if stream.is_terminal() && bytes.contains(&0) {
        return Err(io::Error::other("binary output is not written to a terminal"));
    }
    stream.write_all(bytes)
}
