//! Jobs that use each op on images, with each format, shape and sampler state.
//!
//! A case has no expected results: the engines that run it must agree. Each packs many ops into one
//! module, since starting a compiler or a device costs more than running them.

mod kernels;
mod program;
mod sampling;
mod shapes;
mod storage;

use program::Program;
use spv2ir_ir::Channel;

/// The position in a job of the buffer that holds the results that are floats.
pub const FLOAT_RESULTS: usize = 0;
/// The positions of the buffers that hold coordinates and other operands. The images follow them.
pub const INPUTS: std::ops::Range<usize> = 2..4;

/// A module and the job that runs it.
pub struct Case {
    /// The job expects the module in `NAME.ir`.
    pub name: &'static str,
    /// IR text.
    pub module: String,
    /// A job file.
    pub job: String,
    /// How far apart two engines' floats may be.
    pub tolerance: f32,
    /// Whether a Vulkan device must give the same results. The others test what Vulkan leaves
    /// open, or has no equivalent for.
    pub is_portable: bool,
}

/// Texels that are only moved or converted come out the same everywhere.
const EXACT: f32 = 0.0;
/// The interpreter filters in 64 bits, and lowered code in 32.
const FILTERED: f32 = 1e-5;

type Row = (&'static str, f32, fn(&mut Program));

const PORTABLE: &[Row] = &[
    ("floats", EXACT, |p| storage::copy(p, &[Channel::Float])),
    ("fractions", EXACT, |p| storage::copy(p, &[Channel::Unorm, Channel::Snorm])),
    ("integers", EXACT, |p| storage::copy(p, &[Channel::Signed, Channel::Unsigned])),
    ("shapes", EXACT, |p| storage::shapes(p, 0)),
    ("atomics", EXACT, storage::atomics),
    ("addressing", FILTERED, sampling::addressing),
    ("levels", FILTERED, sampling::levels),
    ("cubes", FILTERED, sampling::cubes),
    ("gathers", FILTERED, sampling::gathers),
    ("comparisons", FILTERED, sampling::comparisons),
    ("handles", FILTERED, sampling::handles),
];

const OWN: &[Row] = &[
    ("rounding", EXACT, storage::rounding),
    ("outside", EXACT, |p| storage::shapes(p, 2)),
    ("buffers-and-samples", EXACT, storage::buffers_and_samples),
    ("gradients", FILTERED, sampling::gradients),
    ("implicit-levels", FILTERED, sampling::implicit_levels),
    ("rarities", FILTERED, sampling::rarities),
    ("kernel", FILTERED, kernels::kernel),
];

/// Every case, with the texels and coordinates that a seed gives.
pub fn cases(seed: u64) -> impl Iterator<Item = Case> {
    let rows = PORTABLE.iter().map(|row| (row, true)).chain(OWN.iter().map(|row| (row, false)));
    rows.map(move |(&(name, tolerance, write), is_portable)| {
        let mut program = Program::new(seed);
        write(&mut program);
        let (module, job) = (program.module(), program.job(name, tolerance).to_string());
        Case { name, module, job, tolerance, is_portable }
    })
}
