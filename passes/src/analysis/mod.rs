//! Facts about a verified module. Each is a snapshot, which a change to the module outdates.

pub(crate) mod aliases;
mod cfg;
mod divergence;
mod frames;
pub(crate) mod freedom;
mod known;
mod liveness;
mod parts;
mod repacks;
pub(crate) mod slots;
mod usage;

pub use aliases::{Address, Aliases};
pub use cfg::{Block, BlockRef, Cfg, Move, Phi, Terminator, order_copies};
pub use divergence::Divergence;
pub use frames::MemoryLayout;
pub use known::Known;
pub(crate) use known::Memo;
pub use liveness::{LiveRanges, Liveness};
pub use parts::InterfacePart;
pub use usage::{Slots, Usage, Uses};
