//! What a buffer starts as: a list, a fill, or the content of a file.

use std::io;
use std::path::Path;

use spv2ir_ir::ImageFormat;

use super::element::{Element, ElementType};
use super::file::{BufferFields, Image};
use super::picture::{self, Picture};
use super::reals::Reals;
use super::{Result, invalid, npy, pack, triple};
use crate::dispatch::{TexelLayout, Texels};

/// Files that people may try, whose bytes are not the numbers that they stand for.
const NOT_RAW: [&str; 14] = [
    "csv", "tsv", "txt", "json", "npz", "pt", "gz", "zip", "jpg", "jpeg", "bmp", "ktx", "ktx2",
    "dds",
];

/// How a file holds a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Raw,
    Npy,
    Png,
}

impl Form {
    pub fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match &*extension {
            "npy" => Ok(Self::Npy),
            "png" => Ok(Self::Png),
            other if NOT_RAW.contains(&other) => {
                Err(format!("a .{other} file is not supported; use raw bytes, .npy or .png"))
            }
            _ => Ok(Self::Raw),
        }
    }

    fn of_content(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        match bytes {
            _ if bytes.starts_with(npy::MAGIC) => Ok(Self::Npy),
            _ if bytes.starts_with(picture::MAGIC) => Ok(Self::Png),
            _ if bytes.starts_with(b"version https://git-lfs") => {
                Err("it is a Git LFS pointer; fetch the file with `git lfs pull`".into())
            }
            _ => Self::of(path),
        }
    }
}

/// The bytes that a job may still make from files, counts and layouts.
#[derive(Clone, Copy, Debug)]
pub struct Room(pub u64);

impl Room {
    pub fn take(&mut self, bytes: u128) -> Result<usize, String> {
        let left = u128::from(self.0.min(isize::MAX as u64)).checked_sub(bytes);
        self.0 = left.ok_or(format!("{bytes} bytes take the job over its memory limit"))? as u64;
        Ok(bytes as usize)
    }
}

/// Where a job's files come from.
pub struct Files<'a> {
    pub folder: &'a Path,
    pub read: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    pub room: Room,
}

#[derive(Default)]
pub struct Content {
    pub ty: Option<ElementType>,
    pub bytes: Vec<u8>,
    pub image: Option<Texels>,
    /// The axes of the array that it was read from.
    pub shape: Option<Vec<u64>>,
}

impl Image {
    /// `picture` supplies what is left out.
    fn texels(&self, name: &str, picture: Option<&Picture>) -> Result<Texels> {
        let missing = |field| invalid(format_args!("{name}.image"), missing(field));
        let usual = |picture: &Picture| match picture.has_16_bits() {
            true => ImageFormat::Rgba16,
            false => ImageFormat::Rgba8,
        };
        let format = self.format.or(picture.map(usual)).ok_or_else(|| missing("format"))?;
        let size = self.size.as_deref().or(picture.map(|picture| &picture.size[..]));
        let size =
            triple(format_args!("{name}.image.size"), size.ok_or_else(|| missing("size"))?, 1)?;
        let [levels, samples] = [self.levels, self.samples].map(|count| count.unwrap_or(1));
        Ok(Texels { format, size, levels, samples, kind: self.kind })
    }
}

fn missing(field: &str) -> String {
    format!("missing field `{field}`")
}

fn size_of(image: &Texels) -> Result<u128, String> {
    image.bytes().map_err(|problem| format!("the image {problem}"))
}

/// An array's axes are an image's layers, rows, columns and channels, though neighbours may be
/// joined. Several levels have no such axes.
fn check_shape(image: &Texels, shape: &[u64]) -> Result<(), String> {
    let [x, y, z] = image.size.map(u128::from);
    let mut outer = 1u128;
    let fits = |&length: &u64| {
        outer = outer.saturating_mul(length.into());
        z.is_multiple_of(outer) || outer == z * y || outer.is_multiple_of(z * y * x)
    };
    if image.levels > 1 || shape.len() < 2 || shape.iter().all(fits) {
        return Ok(());
    }
    let (needed, axes) = if z == 1 { (&[y, x][..], "") } else { (&[z, y, x][..], "layers, ") };
    Err(format!(
        "its shape is {shape:?}, but the image needs {needed:?} ({axes}rows, columns) and then any channels"
    ))
}

impl BufferFields {
    /// `image` is the shape that the buffer has, if it has one.
    pub fn content(&self, name: &str, image: Option<&Image>, files: &mut Files) -> Result<Content> {
        self.check_one_source(name)?;
        if let Some(path) = &self.file {
            return files.content(name, "file", path, self.ty, image);
        }
        let image = image.map(|image| image.texels(name, None)).transpose()?;
        let ty = self.ty.or(image.and_then(|image| ElementType::of_texels(image.format)));
        let bytes = match (ty, &self.data) {
            _ if self.data.is_none() && self.count.is_none() && self.fill.is_none() => Vec::new(),
            (None, _) => return Err(invalid(name, missing("type"))),
            (Some(ty), Some(data)) => self.pack(&format!("{name}.data"), ty, image, data)?,
            (Some(ty), None) => self.filled(name, ty, image, &mut files.room)?,
        };
        Ok(Content { ty, bytes, image, shape: None })
    }

    /// The bytes of a list, in which floats for an image may be the values that a shader reads.
    pub fn pack(
        &self,
        field: &str,
        ty: ElementType,
        image: Option<Texels>,
        list: &[Element],
    ) -> Result<Vec<u8>> {
        let bad = |problem| invalid(field, problem);
        match Reals::of(self.ty, image) {
            Some(reals) if Reals::are_meant(list).map_err(bad)? => {
                // A lone value is that of every channel.
                let count = if list.len() == 1 { reals.channels() } else { list.len() };
                reals.encode(list.iter().copied().cycle().take(count)).map_err(bad)
            }
            _ => pack(field, ty, list),
        }
    }

    /// The fields that give it content.
    pub fn sources(&self) -> impl Iterator<Item = &'static str> {
        let sources = [
            ("data", self.data.is_some()),
            ("file", self.file.is_some()),
            ("count", self.count.is_some()),
            ("fill", self.fill.is_some() && self.count.is_none()),
            ("members", self.members.is_some()),
        ];
        sources.into_iter().filter_map(|(field, is_given)| is_given.then_some(field))
    }

    fn check_one_source(&self, name: &str) -> Result<()> {
        let mut given = self.sources();
        let needs_none =
            self.local_bytes.is_some() || self.sampler.is_some() && self.image.is_none();
        let problem = match (given.next(), given.next()) {
            (Some(field), _) if self.local_bytes.is_some() => {
                format!("`local_bytes` takes no `{field}`")
            }
            (Some(first), Some(second)) => format!("`{first}` and `{second}` exclude each other"),
            (None, _) if !needs_none => {
                missing("data") + ", or `file`, `count`, `fill` or `members`"
            }
            _ => return Ok(()),
        };
        Err(invalid(name, problem))
    }

    fn filled(
        &self,
        name: &str,
        ty: ElementType,
        image: Option<Texels>,
        room: &mut Room,
    ) -> Result<Vec<u8>> {
        let blank = [ty.decode(0)];
        let pattern = self.fill.as_ref().map_or(&blank[..], |fill| &fill.0);
        let pattern = self.pack(&format!("{name}.fill"), ty, image, pattern)?;
        let (field, size) = match (self.count, image) {
            (Some(count), _) => ("count", Ok(u128::from(count) * ty.size() as u128)),
            (None, Some(image)) => ("fill", size_of(&image)),
            (None, None) => return Err(invalid(name, missing("count"))),
        };
        let size = size.and_then(|size| room.take(size));
        let size = size.map_err(|problem| invalid(format_args!("{name}.{field}"), problem))?;
        if size.checked_rem(pattern.len()) != Some(0) {
            let [given, all] = [pattern.len(), size].map(|bytes| bytes / ty.size());
            let problem = format!("its {given} elements do not repeat evenly to make {all}");
            return Err(invalid(format_args!("{name}.fill"), problem));
        }
        Ok(pattern.repeat(size / pattern.len()))
    }
}

impl Files<'_> {
    /// The content of the file that a buffer's `field` names, as elements of `ty`.
    pub fn content(
        &mut self,
        name: &str,
        field: &str,
        path: &str,
        ty: Option<ElementType>,
        image: Option<&Image>,
    ) -> Result<Content> {
        let path = self.folder.join(path);
        let bad = |problem: String| {
            invalid(format_args!("{name}.{field}"), format_args!("{}: {problem}", path.display()))
        };
        let file =
            (self.read)(&path).map_err(|error| invalid(format_args!("{name}.{field}"), error))?;
        let form = Form::of_content(&path, &file).map_err(bad)?;
        let picture = (form == Form::Png).then(|| Picture::read(&file, self.room.0));
        let picture = picture.transpose().map_err(bad)?;
        let image = image.map(|image| image.texels(name, picture.as_ref())).transpose()?;
        let reals = Reals::of(ty, image);
        let ty = ty.or(image.and_then(|image| ElementType::of_texels(image.format)));
        let mut content = Content { ty, bytes: Vec::new(), image, shape: None };
        let filled = match picture {
            Some(picture) => content.paint(&picture, &mut self.room),
            None if form == Form::Npy => content.convert(&file, reals, &mut self.room),
            None if ty.is_none() => return Err(invalid(name, missing("type"))),
            None => self.room.take(file.len() as u128).map(|_| content.bytes = file),
        };
        filled.map_err(bad)?;
        match (content.bytes.len(), content.ty) {
            (length, Some(ty)) if length % ty.size() != 0 => {
                Err(bad(format!("its {length} bytes are no whole number of {ty} elements")))
            }
            _ => Ok(content),
        }
    }
}

impl Content {
    fn paint(&mut self, picture: &Picture, room: &mut Room) -> Result<(), String> {
        let layout = self.image.and_then(|image| TexelLayout::of(image.format));
        let (image, layout) =
            self.image.zip(layout).ok_or(r#"a picture is for an image; add "image": {}"#)?;
        room.take(size_of(&image)?)?;
        picture.texels(&image, layout).map(|bytes| self.bytes = bytes)
    }

    /// An array of another type keeps its values.
    fn convert(
        &mut self,
        file: &[u8],
        reals: Option<Reals>,
        room: &mut Room,
    ) -> Result<(), String> {
        let array = npy::read(file)?;
        self.image.iter().try_for_each(|image| check_shape(image, &array.shape))?;
        if let Some(reals) = reals.filter(|_| array.ty.scalar().is_float()) {
            room.take(reals.bytes(array.bytes.len() / array.ty.size()) as u128)?;
            self.bytes =
                reals.encode(array.ty.split(&array.bytes).map(|it| array.ty.decode(it)))?;
            self.shape = Some(array.shape).filter(|_| reals.channels() == 1);
            return Ok(());
        }
        let (from, to) = (array.ty, *self.ty.get_or_insert(array.ty));
        self.bytes.reserve(room.take((array.bytes.len() / from.size() * to.size()) as u128)?);
        for (index, mut bits) in from.split(&array.bytes).enumerate() {
            if from != to {
                let converted = to.encode(from.decode(bits));
                bits = converted.map_err(|problem| format!("element {index}: {problem}"))?;
            }
            self.bytes.extend(&bits.to_le_bytes()[..to.size()]);
        }
        self.shape = Some(array.shape);
        Ok(())
    }
}
