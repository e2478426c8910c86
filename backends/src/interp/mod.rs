//! The reference interpreter, which runs a dispatch or a draw and reports what a GPU would hide.
//!
//! `decode` turns the functions that an entry point reaches into one flat list of steps, and `exec`
//! runs a step for all lanes of a subgroup at once. Programs cannot recurse, so every value has a
//! fixed register and every local a fixed place. `docs/run.md` gives the semantics.

mod decode;
mod error;
mod exec;
mod interface;
mod memory;
mod program;
mod races;
mod sampler;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use spv2ir_ir::Module;

use crate::dispatch::{Dispatch, initializer_or_finalizer};
use crate::draw::{Draw, Shader, StageInput, StageOutput};
pub use error::{Error, ErrorKind, Invocation};

/// The limits and checks of a run.
#[derive(Clone, Debug)]
pub struct Options {
    max_steps: u64,
    max_memory: u64,
    check_races: bool,
    check_divergence: bool,
    check_alignment: bool,
    undefined_derivative: Option<f64>,
    trace: Option<Invocation>,
    progress: Option<Watcher>,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The workgroups, or a draw's triangles, that are finished.
    pub done: u64,
    /// How many there are.
    pub total: u64,
    /// The steps so far.
    pub steps: u64,
}

/// It must not cost [`Options`] its `Debug`, or any auto trait.
#[derive(Clone)]
struct Watcher(Arc<AssertUnwindSafe<Watch>>);

type Watch = Box<dyn Fn(Progress) + Send + Sync>;

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_steps: Self::DEFAULT_MAX_STEPS,
            max_memory: Self::DEFAULT_MAX_MEMORY,
            check_races: false,
            check_divergence: false,
            check_alignment: false,
            undefined_derivative: None,
            trace: None,
            progress: None,
        }
    }
}

impl Options {
    /// What [`Self::max_steps`] starts as.
    pub const DEFAULT_MAX_STEPS: u64 = 200_000_000;
    /// What [`Self::max_memory`] starts as.
    pub const DEFAULT_MAX_MEMORY: u64 = 1 << 30;

    /// Bounds the whole dispatch. A step is about one instruction for one subgroup.
    #[must_use]
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// Bounds the bytes of buffers, variables and registers, and separately those of the race check.
    #[must_use]
    pub fn max_memory(self, max_memory: u64) -> Self {
        Self { max_memory, ..self }
    }

    /// Reports two unsynchronized accesses to one location, of which one writes.
    #[must_use]
    pub fn check_races(self, check_races: bool) -> Self {
        Self { check_races, ..self }
    }

    /// Reports a value that differs between active lanes although the analysis calls it uniform.
    #[must_use]
    pub fn check_divergence(self, check_divergence: bool) -> Self {
        Self { check_divergence, ..self }
    }

    /// Reports an access whose address lacks the alignment that it declares.
    #[must_use]
    pub fn check_alignment(self, check_alignment: bool) -> Self {
        Self { check_alignment, ..self }
    }

    /// Gives this value to each derivative that is undefined because part of its quad is inactive,
    /// and so to an implicit level of detail. An output that changes with the value is undefined.
    #[must_use]
    pub fn undefined_derivative(self, undefined_derivative: Option<f64>) -> Self {
        Self { undefined_derivative, ..self }
    }

    /// Logs each instruction that the invocation with this global id runs, with its results.
    #[must_use]
    pub fn trace(self, global_id: Option<[u32; 3]>) -> Self {
        self.trace_invocation(global_id.map(Invocation::Global))
    }

    /// The same for any invocation, such as a draw's pixel or vertex.
    #[must_use]
    pub fn trace_invocation(self, trace: Option<Invocation>) -> Self {
        Self { trace, ..self }
    }

    /// Calls `watch` every few thousand steps.
    #[must_use]
    pub fn progress(self, watch: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Watcher(Arc::new(AssertUnwindSafe(Box::new(watch))))), ..self }
    }
}

/// Runs a dispatch of a module that verifies, and leaves the results in its buffers. What the
/// program prints, and the trace, go to `log`.
///
/// # Errors
/// The dispatch does not fit the module, the module uses what cannot run here, or the program
/// faults. The buffers then stay as they were.
///
/// # Examples
/// ```
/// # use spv2ir_backends as backends;
/// use backends::dispatch::{Buffer, Dispatch, Place};
/// use backends::interp;
///
/// let module = r#"
///     struct $Data block { value: u32 offset=0 }
///     var @data: storage $Data set=0 binding=0
///     entry compute "main" @main workgroup_size=1x1x1
///     fn @main() {
///       %value: ptr<storage u32> = member @data index=0
///       store %value, i32 7
///     }"#
/// .parse()?;
///
/// let mut dispatch = Dispatch::default();
/// let place = Place::Descriptor { set: 0, binding: 0, index: 0 };
/// dispatch.buffers.push(Buffer::new(place, vec![0; 4]));
/// interp::run(&module, &mut dispatch, &interp::Options::default(), &mut std::io::stderr())?;
/// assert_eq!(dispatch.buffers[0].bytes, [7, 0, 0, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run(
    module: &Module,
    dispatch: &mut Dispatch,
    options: &Options,
    log: &mut dyn Write,
) -> Result<(), Error> {
    if let Some(kernel) = initializer_or_finalizer(module) {
        return Err(Error::unsupported(kernel));
    }
    require_specialized(module)?;
    let launch = dispatch.launch(module)?;
    let (programs, memory) = decode::decode(&[(module, launch)], dispatch, options)?;
    let memory = exec::execute(&programs[0], memory, options, log)?;
    memory.read_back(&mut dispatch.buffers);
    Ok(())
}

/// Draws with a vertex shader and, if there is one, a fragment shader. `dispatch` gives the
/// subgroup size, the push constants and the buffers, among which are the attributes and targets.
///
/// # Errors
/// As for [`run`]. [`Error::stage`] tells which shader an error is about.
///
/// # Examples
/// ```
/// # use spv2ir_backends as backends;
/// # use spv2ir_ir::ImageFormat;
/// use backends::dispatch::{Buffer, Dispatch, Place};
/// use backends::draw::{Draw, Shader};
/// use backends::interp;
///
/// let module = r#"
///     var @corner: input f32x4 location=0
///     var @position: output f32x4 builtin=position
///     var @grey: output f32 location=0
///     entry vertex "place" @place (@corner, @position)
///     entry fragment "shade" @shade (@grey)
///     fn @place() { copy @position, @corner }
///     fn @shade() { store @grey, f32 0.2 }"#
/// .parse()?;
///
/// let mut dispatch = Dispatch::default();
/// let corners = [-1.0f32, -1.0, 0.5, -1.0, -1.0, 3.0].map(f32::to_le_bytes).concat();
/// let (location, format) = (0, ImageFormat::Rg32f);
/// let attribute = Place::Attribute { location, format, per_instance: false };
/// dispatch.buffers.push(Buffer::new(attribute, corners));
/// let target = Place::Target { location, format: ImageFormat::R8 };
/// dispatch.buffers.push(Buffer::new(target, vec![0; 2]));
///
/// let shaders = ["place", "shade"].map(|entry| Shader::new(&module, Some(entry)));
/// let options = interp::Options::default();
/// interp::draw(&shaders, &Draw::new(3, [2, 1]), &mut dispatch, &options, &mut std::io::stderr())?;
/// assert_eq!(dispatch.buffers[1].bytes, [51, 0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn draw(
    shaders: &[Shader<'_>],
    draw: &Draw,
    dispatch: &mut Dispatch,
    options: &Options,
    log: &mut dyn Write,
) -> Result<(), Error> {
    for (position, shader) in shaders.iter().enumerate() {
        require_specialized(shader.module).map_err(|error| error.in_stage(position))?;
    }
    exec::graphics::draw(shaders, draw, dispatch, options, log)?.read_back(&mut dispatch.buffers);
    Ok(())
}

/// Runs a vertex, tessellation or geometry shader alone, and gives an output for each input. A task
/// or mesh shader takes at most one input, and gives an output for each of `dispatch.groups`.
///
/// # Errors
/// As for [`run`].
pub fn run_stage(
    shader: Shader<'_>,
    inputs: &[StageInput],
    dispatch: &mut Dispatch,
    options: &Options,
    log: &mut dyn Write,
) -> Result<Vec<StageOutput>, Error> {
    require_specialized(shader.module)?;
    let (outputs, memory) = exec::graphics::run_stage(shader, inputs, dispatch, options, log)?;
    memory.read_back(&mut dispatch.buffers);
    Ok(outputs)
}

fn require_specialized(module: &Module) -> Result<(), Error> {
    module.check_specialized().map_err(|it| Error::unsupported(format_args!("this module: {it}")))
}
