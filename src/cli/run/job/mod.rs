//! A job as a dispatch and what is expected of it.
//!
//! Nothing here depends on an engine or on the rest of the command: `examples/cuda_launch` reads
//! its jobs with this module too.

mod element;
mod file;

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::{Path, PathBuf};

use spv2ir::Options;
use spv2ir::backends::dispatch::{Buffer, Dispatch, Place, Texels};
use spv2ir::ir::LiteralSampler;

use self::element::{Element, ElementType};
use self::file::{BufferFields, JobFile, Sampler};

/// Why a text is no job.
#[derive(Debug)]
pub struct JobError {
    message: String,
    /// The bytes at fault, for a mistake in the JSON or in the type of a field.
    pub span: Option<Range<usize>>,
}

impl Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for JobError {}

type Result<T, E = JobError> = std::result::Result<T, E>;

pub struct Job {
    pub module: PathBuf,
    /// The id and the bytes of each specialization constant.
    pub spec: Vec<(u32, Vec<u8>)>,
    pub dispatch: Dispatch,
    /// One for each buffer of the dispatch.
    outcomes: Vec<Outcome>,
}

/// How to read a buffer after the run.
struct Outcome {
    ty: ElementType,
    /// The bits of each element, or none for any value. It is empty when nothing is expected.
    expect: Vec<Option<u64>>,
    tolerance: f64,
}

fn invalid(field: impl Display, problem: impl Display) -> JobError {
    JobError { message: format!("{field}: {problem}"), span: None }
}

impl Job {
    /// `path` is where the text is from, which the module's path is relative to.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let file = JobFile::parse(text)?;
        let mut dispatch = Dispatch::default();
        if let Some(groups) = &file.groups {
            dispatch.groups = triple("groups", groups, 1)?;
            // Three numbers are also how a job pads fewer dimensions.
            dispatch.dimensions = Some(groups.len() as u32).filter(|&length| length < 3);
        }
        dispatch.dimensions = file.dimensions.or(dispatch.dimensions);
        if let Some(offset) = &file.global_offset {
            dispatch.global_offset = triple("global_offset", offset, 0)?;
        }
        dispatch.local = file.local.map(|local| triple("local", &local, 1)).transpose()?;
        dispatch.entry = file.entry;
        dispatch.subgroup_size = file.subgroup_size;
        if let Some(push) = &file.push {
            dispatch.push = pack("push.data", push.ty, &push.data)?;
        }
        let mut outcomes = Vec::new();
        let tolerance = tolerance("tolerance", file.tolerance, 0.0)?;
        for (position, fields) in file.buffers.iter().enumerate() {
            let name = format!("buffers[{position}]");
            dispatch.buffers.push(fields.buffer(&name)?);
            outcomes.push(fields.outcome(&name, tolerance)?);
        }
        let mut spec = Vec::new();
        for (position, constant) in file.spec.iter().enumerate() {
            let bits = constant.ty.encode(constant.value);
            let bits =
                bits.map_err(|problem| invalid(format_args!("spec[{position}].value"), problem))?;
            let size = constant.ty.size();
            let start = if cfg!(target_endian = "big") { 8 - size } else { 0 };
            spec.push((constant.id, bits.to_ne_bytes()[start..][..size].to_vec()));
        }
        let module = path.parent().unwrap_or(path).join(file.module);
        Ok(Self { module, spec, dispatch, outcomes })
    }

    /// The options that give the job's specialization.
    pub fn options(&self) -> Options {
        let specialize =
            |options: Options, (id, bytes): &(u32, Vec<u8>)| options.specialize_bytes(*id, bytes);
        self.spec.iter().fold(Options::default(), specialize)
    }

    /// The buffers as JSON, one on a line.
    pub fn output(&self) -> String {
        let line = |(buffer, outcome): (&Buffer, &Outcome)| {
            let data: Vec<_> =
                outcome.ty.split(&buffer.bytes).map(|bits| outcome.ty.decode(bits)).collect();
            format!("\n  {{\"data\": {}}}", serde_json::to_string(&data).unwrap_or_default())
        };
        let lines: Vec<_> = self.dispatch.buffers.iter().zip(&self.outcomes).map(line).collect();
        format!("{{\"buffers\": [{}\n]}}\n", lines.join(","))
    }

    /// Names the first element that is not as expected.
    pub fn check(&self) -> Result<(), String> {
        for (position, (buffer, outcome)) in
            self.dispatch.buffers.iter().zip(&self.outcomes).enumerate()
        {
            let Outcome { ty, ref expect, tolerance } = *outcome;
            let pairs = ty.split(&buffer.bytes).zip(expect).enumerate();
            let mut misses = pairs.filter_map(|(index, (got, want))| {
                Some((index, got, want.filter(|&want| !ty.matches(got, want, tolerance))?))
            });
            if let Some((index, got, want)) = misses.next() {
                let (got, want, wrong) = (ty.decode(got), ty.decode(want), 1 + misses.count());
                return Err(format!(
                    "buffers[{position}][{index}]: got {got}, want {want} ({wrong} of {} elements wrong)",
                    expect.len()
                ));
            }
        }
        Ok(())
    }
}

/// One to three numbers, padded to three.
fn triple<T: Copy>(field: impl Display, given: &[T], padding: T) -> Result<[T; 3]> {
    match given.len() {
        1..=3 => Ok([0, 1, 2].map(|axis| given.get(axis).copied().unwrap_or(padding))),
        _ => Err(invalid(field, "it needs one to three numbers")),
    }
}

fn tolerance(field: impl Display, given: Option<f64>, default: f64) -> Result<f64> {
    match given.unwrap_or(default) {
        negative @ ..0.0 => Err(invalid(field, format_args!("{negative} is below 0"))),
        tolerance => Ok(tolerance),
    }
}

fn encode(field: &str, index: usize, ty: ElementType, element: Element) -> Result<u64> {
    ty.encode(element).map_err(|problem| invalid(format_args!("{field}[{index}]"), problem))
}

fn pack(field: &str, ty: ElementType, data: &[Element]) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(data.len() * ty.size());
    for (index, &element) in data.iter().enumerate() {
        bytes.extend(&encode(field, index, ty, element)?.to_le_bytes()[..ty.size()]);
    }
    Ok(bytes)
}

impl BufferFields {
    fn place(&self) -> Result<Place, &'static str> {
        let has_descriptor = self.set.or(self.binding).or(self.index).is_some();
        match (has_descriptor, &self.address_in, self.arg, self.by_value, self.local_bytes) {
            (true, None, None, false, None) => match (self.set, self.binding) {
                (Some(set), Some(binding)) => {
                    Ok(Place::Descriptor { set, binding, index: self.index.unwrap_or(0) })
                }
                (None, _) => Err("missing field `set`"),
                (_, None) => Err("missing field `binding`"),
            },
            (false, Some(address), None, false, None) => {
                Ok(Place::PushAddress(address.push_offset))
            }
            (false, None, Some(argument), false, None) => Ok(Place::Argument(argument)),
            (false, None, Some(argument), true, None) => Ok(Place::ValueArgument(argument)),
            (false, None, Some(argument), false, Some(bytes)) => {
                Ok(Place::WorkgroupArgument { argument, bytes })
            }
            (false, None, Some(_), ..) => Err("`by_value` and `local_bytes` exclude each other"),
            (_, _, None, true, _) | (_, _, None, _, Some(_)) => {
                Err("`by_value` and `local_bytes` need `arg`")
            }
            _ => Err("it needs just one of `set` with `binding`, `address_in` and `arg`"),
        }
    }

    fn buffer(&self, name: &str) -> Result<Buffer> {
        let place = self.place().map_err(|problem| invalid(name, problem))?;
        let bytes = match (self.ty, &self.data) {
            (_, Some(_)) if self.local_bytes.is_some() => {
                return Err(invalid(name, "`local_bytes` takes no `data`"));
            }
            (Some(ty), Some(data)) => pack(&format!("{name}.data"), ty, data)?,
            (None, Some(_)) => return Err(invalid(name, "missing field `type`")),
            (_, None) if self.local_bytes.is_some() || self.sampler.is_some() => Vec::new(),
            (_, None) => return Err(invalid(name, "missing field `data`")),
        };
        let mut buffer = Buffer::new(place, bytes);
        if let Some(image) = &self.image {
            let size = triple(format_args!("{name}.image.size"), &image.size, 1)?;
            buffer.image = Some(Texels::new(image.format, size));
        }
        if let Some(Sampler { addressing, normalized, linear }) = self.sampler {
            buffer.sampler = Some(LiteralSampler::new(addressing, normalized, linear));
        }
        Ok(buffer)
    }

    fn outcome(&self, name: &str, default_tolerance: f64) -> Result<Outcome> {
        let (ty, field) = (self.ty.unwrap_or(ElementType::U8), format!("{name}.expect"));
        let length = self.data.as_ref().map_or(0, Vec::len);
        if let Some(expect) = self.expect.as_ref().filter(|expect| expect.len() != length) {
            return Err(invalid(
                field,
                format_args!("it has {} elements, and `data` has {length}", expect.len()),
            ));
        }
        let expect = self.expect.iter().flatten().enumerate();
        let expect = expect
            .map(|(index, want)| want.map(|want| encode(&field, index, ty, want)).transpose());
        let tolerance =
            tolerance(format_args!("{name}.tolerance"), self.tolerance, default_tolerance)?;
        Ok(Outcome { ty, expect: expect.collect::<Result<_>>()?, tolerance })
    }
}
