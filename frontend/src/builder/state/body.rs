//! The state of the function being translated.

use hashbrown::HashMap;
use spv2ir_ir::Cursor;

use super::open_regions::OpenRegions;
use crate::builder::prelude::*;

/// Stands for the block of a constant or of a module's variable.
pub const MODULE_LEVEL: u32 = u32::MAX;

pub struct Body {
    pub block: u32,
    /// The current place is inside a continuing region.
    pub is_continuing: bool,
    /// Where the next local goes.
    pub locals: Option<Cursor>,
    /// The latest name under which each value was brought out of its region.
    pub escaped: HashMap<Value, Value>,
    pub open: OpenRegions,
    pub result: TypeId,
    /// Where a large result goes.
    pub result_pointer: Option<Value>,
}

impl Default for Body {
    fn default() -> Self {
        let (escaped, open, result) = Default::default();
        Self {
            block: MODULE_LEVEL,
            is_continuing: false,
            locals: None,
            escaped,
            open,
            result,
            result_pointer: None,
        }
    }
}
