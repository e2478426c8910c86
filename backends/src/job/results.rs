//! What becomes of the buffers after a run: they are printed, checked or saved.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::blocks::BlockType;
use super::content::{Content, Files, Form};
use super::element::{Element, ElementType};
use super::file::{BufferFields, BufferName, Image};
use super::reals::Reals;
use super::{
    Job, Miss, ParseError, Result, Work, encode, invalid, npy, outputs, picture, tolerance,
};
use crate::dispatch::{TexelLayout, Texels};

/// How to read a buffer after the run.
#[derive(Clone, Debug)]
pub struct Outcome {
    name: Option<String>,
    ty: Option<ElementType>,
    /// The bits of each element, or none for any value.
    expect: Option<Vec<Option<u64>>>,
    /// The fields that gave the content and what is expected.
    sources: [&'static str; 2],
    tolerance: f64,
    image: Option<Texels>,
    shape: Option<Vec<u64>>,
    /// Its type, if it was given by members.
    pub block: Option<BlockType>,
}

impl Outcome {
    fn ty(&self) -> ElementType {
        self.ty.unwrap_or(ElementType::U8)
    }

    fn array_type(&self) -> Result<ElementType, String> {
        let Some(block) = self.block.as_ref().filter(|_| self.ty.is_none()) else {
            return Ok(self.ty());
        };
        let mixed =
            "the block's members differ in type; give the buffer a `type`, or save raw bytes";
        block.element_type().ok_or(mixed.into())
    }

    /// Checks what is expected against the buffer's size.
    pub fn check_length(&self, name: &str, bytes: usize) -> Result<()> {
        let (length, [content, expect]) = (bytes / self.ty().size(), self.sources);
        match self.expect.as_ref().map(Vec::len).filter(|&expected| expected != length) {
            None => Ok(()),
            Some(expected) => Err(invalid(
                format_args!("{name}.{expect}"),
                format_args!("it has {expected} elements, and `{content}` has {length}"),
            )),
        }
    }

    fn line(&self, bytes: &[u8]) -> String {
        let members =
            self.block.as_ref().filter(|_| self.ty.is_none()).and_then(|it| it.show(bytes));
        let content =
            members.map(|members| format!("\"members\": {members}")).unwrap_or_else(|| {
                let data: Vec<_> =
                    self.ty().split(bytes).map(|bits| self.ty().decode(bits)).collect();
                format!("\"data\": {}", serde_json::to_string(&data).unwrap_or_default())
            });
        let name = self.name.as_deref().map(|name| format!("\"name\": {}, ", Value::from(name)));
        format!("\n  {{{}{content}}}", name.unwrap_or_default())
    }

    fn picture(&self) -> Result<&Texels, String> {
        let image = self.image.as_ref().ok_or("only an image or a target can be a PNG file")?;
        picture::layout_to_save(image).map(|_| image)
    }

    /// The axes of its array: those that it was read with, those of its image, or just one.
    fn shape(&self, elements: u64) -> Vec<u64> {
        let of_image = self.image.filter(|image| image.levels == 1).and_then(|image| {
            let [x, y, z] = image.size.map(u64::from);
            let channels = TexelLayout::of(image.format)?.bytes() / self.ty().size();
            Some([z, y, x, channels as u64][usize::from(z == 1)..].to_vec())
        });
        let shape = self.shape.clone().or(of_image);
        shape.filter(|shape| shape.iter().product::<u64>() == elements).unwrap_or(vec![elements])
    }
}

impl BufferFields {
    pub(super) fn outcome(
        &self,
        name: &str,
        content: &Content,
        default_tolerance: f64,
        files: &mut Files<'_>,
    ) -> Result<Outcome> {
        let source = if self.expect_file.is_some() { "expect_file" } else { "expect" };
        let (ty, field) = (content.ty.unwrap_or(ElementType::U8), format!("{name}.{source}"));
        let reals = Reals::of(self.ty, content.image);
        let is_float = |want: &Option<Element>| matches!(want, Some(Element::Double(_)));
        let expect = match (&self.expect, &self.expect_file) {
            (None, None) => None,
            (Some(_), Some(_)) => {
                return Err(invalid(name, "`expect` and `expect_file` exclude each other"));
            }
            _ if self.members.is_some() && self.ty.is_none() => {
                return Err(invalid(field, "with `members`, it needs a `type`"));
            }
            (Some(list), None) if reals.is_some() && list.iter().any(is_float) => {
                let values =
                    Vec::from_iter(list.iter().map(|it| it.unwrap_or(Element::Unsigned(0))));
                let bytes = self.pack(&field, ty, content.image, &values)?;
                let elements = ty.split(&bytes).zip(list.chunks(reals.map_or(1, Reals::channels)));
                Some(
                    elements
                        .map(|(bits, wants)| wants.iter().all(Option::is_some).then_some(bits))
                        .collect(),
                )
            }
            (Some(list), None) => {
                let list = list.iter().enumerate();
                let bits = |(index, want): (_, &Option<_>)| {
                    want.map(|want| encode(&field, index, ty, want)).transpose()
                };
                Some(list.map(bits).collect::<Result<_>>()?)
            }
            (None, Some(path)) => {
                let image = content.image.map(Image::from);
                let given = Some(ty).filter(|_| reals.is_none());
                let bytes = files.content(name, "expect_file", path, given, image.as_ref())?.bytes;
                let held =
                    files.room.take((bytes.len() / ty.size() * size_of::<Option<u64>>()) as u128);
                held.map_err(|problem| invalid(field, problem))?;
                Some(ty.split(&bytes).map(Some).collect())
            }
        };
        let tolerance =
            tolerance(format_args!("{name}.tolerance"), self.tolerance, default_tolerance)?;
        let (ty, image, shape) = (content.ty, content.image, content.shape.clone());
        let sources = [self.sources().next().unwrap_or("data"), source];
        Ok(Outcome {
            name: self.name.clone(),
            ty,
            expect,
            sources,
            tolerance,
            image,
            shape,
            block: None,
        })
    }
}

impl Job {
    /// Takes the buffers' names and `save` fields, and the job's `print`.
    pub(super) fn choose_results(
        &mut self,
        buffers: &[BufferFields],
        print: Option<&[BufferName]>,
        folder: &Path,
    ) -> Result<()> {
        for (position, fields) in buffers.iter().enumerate() {
            let field = |field: &str| format!("buffers[{position}].{field}");
            if let Some(other) = fields.name.clone().and_then(|it| self.names.insert(it, position))
            {
                return Err(invalid(field("name"), format_args!("buffers[{other}] has it too")));
            }
            let Some(path) = fields.save.as_deref().map(Path::new) else { continue };
            let checked = check_own_file(path).and_then(|()| self.form(position, path));
            checked.map_err(|problem| invalid(field("save"), problem))?;
            self.saves.insert(position, folder.join(path));
        }
        let position = |(index, name): (usize, &BufferName)| {
            self.position(&name.0)
                .map_err(|problem| invalid(format_args!("print[{index}]"), problem))
        };
        self.print =
            print.map(|names| names.iter().enumerate().map(position).collect()).transpose()?;
        Ok(())
    }

    /// The position of the buffer that has this `name`, or else this number.
    ///
    /// # Errors
    /// There is no such buffer.
    pub fn position(&self, name: &str) -> Result<usize, ParseError> {
        let count = self.outcomes.len();
        let found = self.names.get(name).copied().or(name.parse().ok().filter(|&it| it < count));
        found.ok_or_else(|| {
            let names: Vec<_> = self.outcomes.iter().filter_map(|it| it.name.as_ref()).collect();
            let message = format!(
                "no buffer is named {name:?}; give a position below {count}, or one of {names:?}"
            );
            ParseError { message, span: None }
        })
    }

    fn form(&self, position: usize, path: &Path) -> Result<Form, String> {
        let form = Form::of(path)?;
        match form {
            Form::Png => self.outcomes[position].picture().map(|_| form),
            Form::Npy => self.outcomes[position].array_type().map(|_| form),
            Form::Raw => Ok(form),
        }
    }

    /// Finds before the run whether a block suits the file that it is to be saved in.
    pub(super) fn check_saves(&self) -> Result<()> {
        self.saves.iter().try_for_each(|(&position, path)| {
            self.form(position, path).map(drop).map_err(|problem| invalid(path.display(), problem))
        })
    }

    /// Adds to [`Self::saves`], in place of the job's own file for that buffer.
    ///
    /// # Errors
    /// There is no buffer of this [name](Self::position), or such a file cannot hold it.
    pub fn save(&mut self, name: &str, path: PathBuf) -> Result<(), ParseError> {
        let position = self.position(name)?;
        self.form(position, &path).map_err(|problem| invalid(path.display(), problem))?;
        self.saves.insert(position, path);
        Ok(())
    }

    /// The path and the content of each file of [`Self::saves`], for the caller to write.
    pub fn files(&self) -> impl Iterator<Item = Result<(&Path, Vec<u8>), ParseError>> {
        self.saves.iter().map(|(&position, path)| {
            let (outcome, bytes) =
                (&self.outcomes[position], &self.dispatch.buffers[position].bytes);
            let file = Form::of(path).and_then(|form| match form {
                Form::Raw => Ok(bytes.clone()),
                Form::Npy => {
                    let ty = outcome.array_type()?;
                    let elements = bytes.len() / ty.size();
                    npy::write(ty, &outcome.shape(elements as u64), &bytes[..elements * ty.size()])
                }
                Form::Png => picture::write(outcome.picture()?, bytes),
            });
            Ok((&**path, file.map_err(|problem| invalid(path.display(), problem))?))
        })
    }

    /// The buffers of [`Self::print`] as JSON, one on a line, as `spv2ir run` prints them. It is
    /// empty when they have all been left out.
    pub fn output(&self) -> String {
        let all = || (0..self.outcomes.len()).filter(|_| self.saves.is_empty()).collect();
        let positions: Vec<usize> = self.print.clone().unwrap_or_else(all);
        let line =
            |&at: &usize| Some(self.outcomes.get(at)?.line(&self.dispatch.buffers.get(at)?.bytes));
        let lines: Vec<_> = positions.iter().filter_map(line).collect();
        let outputs = match self.work {
            Work::Stage(_) => outputs::field(&self.outputs),
            _ if lines.is_empty() && !self.outcomes.is_empty() => return String::new(),
            _ => String::new(),
        };
        format!("{{\"buffers\": [{}\n]{outputs}}}\n", lines.join(","))
    }

    /// Compares the buffers with what the job expects, after an engine has run the dispatch.
    ///
    /// # Errors
    /// An element differs by more than its tolerance.
    pub fn check(&self) -> Result<(), Miss> {
        for (position, (buffer, outcome)) in
            self.dispatch.buffers.iter().zip(&self.outcomes).enumerate()
        {
            let (ty, expect) = (outcome.ty(), outcome.expect.as_deref().unwrap_or_default());
            let pairs = ty.split(&buffer.bytes).zip(expect).enumerate();
            let mut misses = pairs.filter_map(|(index, (got, want))| {
                Some((index, got, want.filter(|&want| !ty.matches(got, want, outcome.tolerance))?))
            });
            if let Some((index, got, want)) = misses.next() {
                let (got, want, wrong) = (ty.decode(got), ty.decode(want), 1 + misses.count());
                return Err(Miss(format!(
                    "buffers[{position}][{index}]: got {got}, want {want} ({wrong} of {} elements wrong)",
                    expect.len()
                )));
            }
        }
        let Some((expect, tolerance)) = &self.expect else { return Ok(()) };
        outputs::check(&self.outputs, expect, *tolerance)
    }
}

/// A job may come from a stranger, so it does not get to write just any file.
fn check_own_file(path: &Path) -> Result<(), String> {
    let is_inside =
        path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    let extension = path.extension().unwrap_or_default();
    match is_inside && ["bin", "npy", "png"].iter().any(|it| extension.eq_ignore_ascii_case(it)) {
        true => Ok(()),
        false => Err("it must be a .bin, .npy or .png file in the job's folder or below".into()),
    }
}
