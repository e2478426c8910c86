//! Lowerings, which a driver picks and configures. Each is a value whose `run` changes a module.
//! All but [`Fuse`] refuse a module whose specialization constants are still open.
//!
//! ```
//! use spv2ir_ir::{Module, Op, Space};
//! use spv2ir_passes::{Error, lower};
//!
//! fn prepare(module: &mut Module) -> Result<(), Error> {
//!     lower::Addresses::default().check_bounds([Space::Storage]).run(module)?;
//!     lower::Alu::except([Op::Dot, Op::FClamp]).run(module)?;
//!     lower::Scalars::default().run(module)?;
//!     Ok(())
//! }
//! ```

mod accesses;
mod addresses;
mod alu;
mod atomics;
mod bindings;
mod derivatives;
mod descriptors;
mod division;
mod doubles;
pub(crate) mod exits;
mod fuse;
mod groups;
mod helpers;
mod images;
mod int64;
mod io;
mod libclc;
mod matrices;
mod non_uniform;
mod packed;
mod pointers;
mod precision;
mod reconvergence;
mod robust_images;
mod rounding;
mod scalars;
mod small_floats;
mod tables;
mod textures;
mod widen;

use spv2ir_ir::Module;

use crate::Error;
use crate::rewrite::query::require_specialized;
use crate::rewrite::{Lowering, lower_together};

pub use accesses::{AccessSizes, Accesses, Predicates};
pub use addresses::Addresses;
pub(crate) use addresses::is_in_range;
pub use alu::Alu;
pub use atomics::Atomics;
pub(crate) use atomics::{is_atomic, lower_unshared_atomics};
pub use bindings::{AddressFormat, Binding, Bindings, Layout};
pub use derivatives::Derivatives;
pub use descriptors::{Descriptor, Descriptors};
pub use division::Division;
pub use doubles::Doubles;
pub use fuse::Fuse;
pub use groups::Groups;
pub use helpers::Helpers;
pub use images::{ImageDescriptor, ImageLevel, Images, SamplerDescriptor};
pub use int64::Int64;
pub(crate) use io::is_captured;
pub use io::{
    Barycentrics, Distances, Io, Io32, IoScalars, Multiview, OutputTemporaries, SystemValues,
};
pub use libclc::Libclc;
pub use matrices::{Matrices, MatrixInstruction, MatrixUnit};
pub use non_uniform::NonUniform;
pub use packed::Packed;
pub(crate) use packed::computes;
pub use pointers::Pointers;
pub use reconvergence::Reconvergence;
pub use robust_images::RobustImages;
pub use rounding::DirectedRounding;
pub use scalars::Scalars;
pub use small_floats::SmallFloats;
pub use tables::Tables;
pub use textures::{
    Cubes, Gradients, ImageSizes, Images1d, InputAttachments, Swizzle, Textures, Ycbcr,
    YcbcrConversion, YcbcrModel,
};
pub use widen::Widen;

/// The whole `run` of a lowering that needs only one walk.
fn run_alone(
    module: &mut Module,
    name: &'static str,
    mut lowering: impl Lowering,
) -> Result<bool, Error> {
    require_specialized(module, name)?;
    lower_together(module, &mut [&mut lowering])
}
