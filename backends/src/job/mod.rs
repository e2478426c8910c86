//! Job files: JSON that names a module, and gives a dispatch and what is expected of it.
//!
//! This module needs the `job` feature. `docs/jobs.md` lists the fields. A job knows no engine: give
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
//! assert_eq!(job.stages[0].module, std::path::Path::new("jobs/seven.ir"));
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

mod blocks;
mod content;
mod element;
mod file;
mod graphics;
mod members;
mod npy;
mod outputs;
mod picture;
mod reals;
mod results;
mod skeleton;
mod views;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use spv2ir_ir::{ImageFormat, LiteralSampler, Module, Specialization};

use self::blocks::Pending;
use self::content::{Files, Room};
use self::element::{Element, ElementType};
use self::file::{BufferFields, JobFile, Push, Sampler};
use self::results::Outcome;
pub use self::skeleton::{SkeletonError, skeleton};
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
    /// The positions of the buffers that [`Self::output`] gives. Without it, that is all of them,
    /// or none if any is saved.
    pub print: Option<Vec<usize>>,
    /// The file that each of some buffers is to be saved in, by the buffer's position.
    pub saves: BTreeMap<usize, PathBuf>,
    names: HashMap<String, usize>,
    pending: Pending,
}

/// A shader that a job names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JobStage {
    /// The file of its module.
    pub module: PathBuf,
    /// The entry point's name.
    pub entry: Option<String>,
    /// The id and the bytes of each specialization constant, as `Options::specialize_bytes` takes
    /// them.
    pub spec: Vec<(u32, Vec<u8>)>,
    /// The type that the job gives each id.
    spec_types: HashMap<u32, ElementType>,
}

impl JobStage {
    /// What is likely a mistake in its [`Self::spec`]: an id that `module` lacks, or a value
    /// whose bits go to a constant that reads them as another number.
    pub fn spec_warnings(&self, module: &Module) -> Vec<String> {
        let known: HashMap<_, _> = module.spec_constants.iter().map(|it| (it.id, it.ty)).collect();
        let warning = |(id, _): &(u32, _)| {
            let Some(&ty) = known.get(id) else {
                return Some(format!("`spec` sets the id {id}, which the module does not have"));
            };
            let (given, kind) = (self.spec_types.get(id)?, ty.element()?);
            (given.scalar() != kind && (given.scalar().is_float() || kind.is_float())).then(|| {
                format!("`spec` gives the id {id} as {given}, but the constant is {kind}, so it gets the bits and not the value")
            })
        };
        self.spec.iter().filter_map(warning).collect()
    }

    /// Its [`Self::spec`], for a module whose constants are still open.
    pub fn specialization(&self) -> Specialization {
        self.spec
            .iter()
            .fold(Specialization::default(), |all, (id, bytes)| all.set_bytes(*id, bytes))
    }
}

/// The kinds of job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Work {
    /// A compute shader or a kernel.
    Dispatch,
    /// A draw, for [`interp::draw`].
    Draw(Draw),
    /// One stage on these inputs, for [`interp::run_stage`].
    Stage(Vec<StageInput>),
}

fn invalid(field: impl Display, problem: impl Display) -> ParseError {
    ParseError { message: format!("{field}: {problem}"), span: None }
}

impl Job {
    /// Reads a job, and opens no file. `path` is the job's own, which the module's is relative to.
    ///
    /// # Errors
    /// The text is not JSON, a field is unknown, missing or out of range, or the job takes data
    /// from a file.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ParseError> {
        let refuse = |_: &Path| Err(io::Error::other("only `Job::parse_with` reads files"));
        Self::parse_with(text, path, Options::DEFAULT_MAX_MEMORY, refuse)
    }

    /// The same for a job whose data may lie in files, which `read` supplies. What the job makes
    /// from files, counts and members may take `max_bytes`.
    ///
    /// # Errors
    /// As for [`Self::parse`], or a file cannot be read or does not suit its buffer.
    pub fn parse_with(
        text: &str,
        path: &Path,
        max_bytes: u64,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self, ParseError> {
        let mut file = JobFile::parse(text)?;
        let (stages, work) = (file.stages(path)?, file.work()?);
        let tolerance = tolerance("tolerance", file.tolerance, 0.0)?;
        let (folder, room) = (path.parent().unwrap_or(path), Room(max_bytes));
        let mut job = Self {
            dispatch: file.dispatch()?,
            outcomes: Vec::new(),
            stages,
            work,
            outputs: Vec::new(),
            expect: file.expect.take().map(|expect| (expect.into(), tolerance)),
            print: None,
            saves: BTreeMap::new(),
            names: HashMap::new(),
            pending: Pending { push: file.push.and_then(|it| it.members), buffers: vec![], room },
        };
        let mut files = Files { folder, read: &mut read, room };
        for fields in &file.buffers {
            job.add_buffer(fields, tolerance, &mut files)?;
        }
        job.pending.room = files.room;
        job.choose_results(&file.buffers, file.print.as_deref(), folder)?;
        Ok(job)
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

    fn add_buffer(
        &mut self,
        fields: &BufferFields,
        tolerance: f64,
        files: &mut Files,
    ) -> Result<()> {
        let position = self.outcomes.len();
        let name = format!("buffers[{position}]");
        let place = fields.place().map_err(|problem| invalid(&name, problem))?;
        let image = fields.image.clone().or(self.target(place).map(Into::into));
        let content = fields.content(&name, image.as_ref(), files)?;
        let outcome = fields.outcome(&name, &content, tolerance, files)?;
        match &fields.members {
            Some(members) => self.pending.buffers.push((position, members.clone())),
            None => outcome.check_length(&name, content.bytes.len())?,
        }
        let mut buffer = Buffer::new(place, content.bytes);
        for (at, also) in fields.also.iter().enumerate() {
            let problem = |problem| invalid(format_args!("{name}.also[{at}]"), problem);
            buffer.also.push(also.place().map_err(problem)?);
        }
        buffer.image = content.image.filter(|_| fields.image.is_some());
        if let Some(sampler) = &fields.sampler {
            let Sampler { addressing, normalized, linear, .. } = *sampler;
            let Sampler { mip_linear, lod_bias, min_lod, compare, .. } = *sampler;
            let max_lod = sampler.max_lod.unwrap_or(f32::INFINITY);
            buffer.sampling = Sampling { mip_linear, lod_bias, min_lod, max_lod, compare };
            buffer.sampler = Some(LiteralSampler::new(addressing, normalized, linear));
        }
        self.dispatch.buffers.push(buffer);
        self.outcomes.push(outcome);
        Ok(())
    }

    /// The shape of a draw's target.
    fn target(&self, place: Place) -> Option<Texels> {
        let Work::Draw(Draw { size: [width, height], .. }) = self.work else { return None };
        let format = match place {
            Place::Target { format, .. } => format,
            Place::DepthTarget => ImageFormat::R32f,
            _ => return None,
        };
        Some(Texels::new(format, [width, height, 1]))
    }
}

impl JobFile {
    /// All but the buffers.
    fn dispatch(&self) -> Result<Dispatch> {
        let mut dispatch = Dispatch::default();
        if let Some(groups) = &self.groups {
            dispatch.groups = triple("groups", groups, 1)?;
            // Three numbers are also how a job pads fewer dimensions.
            dispatch.dimensions = Some(groups.len() as u32).filter(|&length| length < 3);
        }
        dispatch.dimensions = self.dimensions.or(dispatch.dimensions);
        if let Some(offset) = &self.global_offset {
            dispatch.global_offset = triple("global_offset", offset, 0)?;
        }
        dispatch.local = self.local.as_ref().map(|local| triple("local", local, 1)).transpose()?;
        dispatch.entry = self.entry.clone();
        dispatch.subgroup_size = self.subgroup_size;
        dispatch.push = match &self.push {
            None | Some(Push { ty: None, data: None, members: Some(_) }) => Vec::new(),
            Some(Push { ty: Some(ty), data: Some(data), members: None }) => {
                pack("push.data", *ty, data)?
            }
            Some(_) => {
                return Err(invalid("push", "it needs `type` and `data`, or else `members`"));
            }
        };
        Ok(dispatch)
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
}
