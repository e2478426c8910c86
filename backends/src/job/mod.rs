//! Job files: JSON that names a module, and gives a dispatch and what is expected of it.
//!
//! This module needs the `job` feature. `docs/run.md` lists the fields. A job knows no engine: give
//! its dispatch to any, then check it.
//!
//! ```
//! # use spv2ir_backends as backends;
//! use backends::{interp, job::Job};
//!
//! let text = r#"{
//!     "module": "seven.ir",
//!     "buffers": [{"set": 0, "binding": 0, "type": "u32", "data": [0], "expect": [7]}]
//! }"#;
//! let mut job = Job::parse(text, "jobs/seven.json".as_ref())?;
//! assert_eq!(job.module, std::path::Path::new("jobs/seven.ir"));
//! # let module = r#"
//! #     struct $Data block { value: u32 offset=0 }
//! #     var @data: storage $Data set=0 binding=0
//! #     entry compute "main" @main workgroup_size=1x1x1
//! #     fn @main() {
//! #       %value: ptr<storage u32> = member @data index=0
//! #       store %value, i32 7
//! #     }"#
//! # .parse()?;
//! # assert!(job.check().is_err());
//!
//! interp::run(&module, &mut job.dispatch, &interp::Options::default(), &mut std::io::stderr())?;
//! job.check()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod element;
mod file;
mod graphics;
mod outputs;

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use spv2ir_ir::{LiteralSampler, Module};

use self::element::{Element, ElementType};
use self::file::{BufferFields, JobFile, Sampler};
use crate::dispatch::{Buffer, Dispatch, Place, Sampling, Texels};
use crate::draw::{Draw, Shader, StageInput, StageOutput};
use crate::interp::{self, Options};

/// Why a text is no job. The message names the field at fault.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    message: String,
    span: Option<Range<usize>>,
}

impl ParseError {
    /// The bytes at fault, for a mistake in the JSON or in the type of a field.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }
}

/// A result that is not as the job expects. The message names the first wrong element.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Miss(String);

type Result<T, E = ParseError> = std::result::Result<T, E>;

/// What a job file says.
#[derive(Clone, Debug)]
pub struct Job {
    /// The file of the module to run, or of the first of [`Self::stages`].
    pub module: PathBuf,
    /// The id and the bytes of each specialization constant, as `Options::specialize_bytes` takes
    /// them.
    pub spec: Vec<(u32, Vec<u8>)>,
    /// What to run. Its buffers must keep their order and sizes, as results are read by position.
    pub dispatch: Dispatch,
    /// One for each buffer of the dispatch.
    outcomes: Vec<Outcome>,
    /// Every shader, in the order of the pipeline. A compute job has one.
    pub stages: Vec<JobStage>,
    /// What to do with them.
    pub work: Work,
    /// Where to leave what a stage that runs alone gives, for [`Self::check`] and [`Self::output`].
    pub outputs: Vec<StageOutput>,
    /// The pattern that those must match, and its tolerance.
    expect: Option<(serde_json::Value, f64)>,
}

/// A shader that a job names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobStage {
    /// The file of its module.
    pub module: PathBuf,
    /// The entry point's name.
    pub entry: Option<String>,
    /// Its specialization constants, in the form of [`Job::spec`].
    pub spec: Vec<(u32, Vec<u8>)>,
}

/// The kinds of job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Work {
    /// A compute shader or a kernel.
    Dispatch,
    /// A draw, for [`interp::draw`](crate::interp::draw).
    Draw(Draw),
    /// One stage on these inputs, for [`interp::run_stage`](crate::interp::run_stage).
    Stage(Vec<StageInput>),
}

/// How to read a buffer after the run.
#[derive(Clone, Debug)]
struct Outcome {
    ty: ElementType,
    /// The bits of each element, or none for any value. It is empty when nothing is expected.
    expect: Vec<Option<u64>>,
    tolerance: f64,
}

fn invalid(field: impl Display, problem: impl Display) -> ParseError {
    ParseError { message: format!("{field}: {problem}"), span: None }
}

impl Job {
    /// Reads a job, and opens no file. `path` is the job's own, which the module's is relative to.
    ///
    /// # Errors
    /// The text is not JSON, or a field is unknown, missing or out of range.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ParseError> {
        let file = JobFile::parse(text)?;
        let (stages, work) = (file.stages(path)?, file.work()?);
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
        let JobStage { module, spec, .. } = stages[0].clone();
        let expect = file.expect.map(|expect| (expect.into(), tolerance));
        Ok(Self { module, spec, dispatch, outcomes, stages, work, outputs: Vec::new(), expect })
    }

    /// Does the job's work in the interpreter, given the module of each of [`Self::stages`].
    ///
    /// # Errors
    /// As for [`interp::run`].
    pub fn interpret(
        &mut self,
        modules: &[&Module],
        options: &Options,
        log: &mut dyn Write,
    ) -> Result<(), interp::Error> {
        let stages = modules.iter().zip(&self.stages);
        let shaders: Vec<_> =
            stages.map(|(module, it)| Shader::new(module, it.entry.as_deref())).collect();
        let dispatch = &mut self.dispatch;
        match (&self.work, shaders.as_slice()) {
            _ if modules.len() != self.stages.len() => {
                Err(interp::Error::stages(self.stages.len(), modules.len()))
            }
            (Work::Dispatch, [only]) => interp::run(only.module, dispatch, options, log),
            (Work::Stage(inputs), &[only]) => {
                self.outputs = interp::run_stage(only, inputs, dispatch, options, log)?;
                Ok(())
            }
            (Work::Draw(draw), _) => interp::draw(&shaders, draw, dispatch, options, log),
            _ => Err(interp::Error::stages(1, modules.len())),
        }
    }

    /// The buffers as JSON, one on a line, as `spv2ir run` prints them.
    pub fn output(&self) -> String {
        let line = |(buffer, outcome): (&Buffer, &Outcome)| {
            let data: Vec<_> =
                outcome.ty.split(&buffer.bytes).map(|bits| outcome.ty.decode(bits)).collect();
            format!("\n  {{\"data\": {}}}", serde_json::to_string(&data).unwrap_or_default())
        };
        let lines: Vec<_> = self.dispatch.buffers.iter().zip(&self.outcomes).map(line).collect();
        let outputs = match self.work {
            Work::Stage(_) => outputs::field(&self.outputs),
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
            let Outcome { ty, ref expect, tolerance } = *outcome;
            let pairs = ty.split(&buffer.bytes).zip(expect).enumerate();
            let mut misses = pairs.filter_map(|(index, (got, want))| {
                Some((index, got, want.filter(|&want| !ty.matches(got, want, tolerance))?))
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
        let has_other = has_descriptor || self.address_in.is_some() || self.arg.is_some();
        if let Some(place) = self.graphics_place(has_other)? {
            return Ok(place);
        }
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
            _ => Err(
                "it needs just one of `set` with `binding`, `address_in`, `arg`, `attribute`, `target` and `feedback`",
            ),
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
            let [levels, samples] = [image.levels, image.samples].map(|count| count.unwrap_or(1));
            buffer.image =
                Some(Texels { format: image.format, size, levels, samples, kind: image.kind });
        }
        if let Some(sampler) = &self.sampler {
            let Sampler { addressing, normalized, linear, .. } = *sampler;
            let Sampler { mip_linear, lod_bias, min_lod, compare, .. } = *sampler;
            let max_lod = sampler.max_lod.unwrap_or(f32::INFINITY);
            buffer.sampling = Sampling { mip_linear, lod_bias, min_lod, max_lod, compare };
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
