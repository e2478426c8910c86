//! The instructions inside a block, by subject.

pub mod alu;
pub mod atomics;
pub mod composites;
pub mod cooperative;
pub mod ext;
pub mod graphics;
pub mod groups;
pub mod intel;
pub mod matrix;
pub mod memory;
pub mod pointers;
pub mod rays;
pub mod storage_class_repair;
pub mod strides;
pub mod texture;
