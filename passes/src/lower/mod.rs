//! Lowerings, which a driver picks and configures. Each is a value whose `run` changes a module.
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

mod addresses;
mod alu;
mod atomics;
mod descriptors;
mod division;
mod doubles;
pub(crate) mod exits;
mod fuse;
mod groups;
mod helpers;
mod int64;
mod io;
mod libclc;
mod packed;
mod scalars;
mod textures;
mod widen;

pub use addresses::Addresses;
pub use alu::Alu;
pub use atomics::Atomics;
pub use descriptors::{Descriptor, Descriptors};
pub use division::Division;
pub use doubles::Doubles;
pub use fuse::Fuse;
pub use groups::Groups;
pub use helpers::Helpers;
pub use int64::Int64;
pub(crate) use io::is_captured;
pub use io::{
    Barycentrics, Distances, Io, Io32, IoScalars, Multiview, OutputTemporaries, SystemValues,
};
pub use libclc::Libclc;
pub use packed::Packed;
pub(crate) use packed::computes;
pub use scalars::Scalars;
pub use textures::{
    Cubes, Gradients, ImageSizes, Images1d, InputAttachments, Swizzle, Textures, Ycbcr,
    YcbcrConversion, YcbcrModel,
};
pub use widen::Widen;
