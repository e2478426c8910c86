//! What a module may ask for. Past any of these it is refused. A later release may raise them.

/// The words of a module: 256 MiB.
pub const MODULE_WORDS: usize = 1 << 26;
/// What a byte of the input counts as against the memory limit, for the tables that are kept about it.
#[doc(hidden)]
pub const MEMORY_PER_BYTE: usize = 4;
/// The id bound, as in the specification.
pub const ID_BOUND: u32 = 4_194_303;
/// The constructs around an instruction of the IR.
pub const NESTING: u32 = 16_384;
/// The loops around a block, as in the specification.
pub const LOOP_NESTING: u32 = 1023;
/// The functions in a chain of calls.
pub const CALL_DEPTH: u32 = 65_536;
/// The parameters of a function, and the indices of an access, as in the specification.
pub const PARAMETERS: usize = 255;
/// The members of a struct, and the cases of a switch, as in the specification.
pub const MEMBERS: usize = 16_383;
/// The values made and the steps taken for each word of the module, beyond [`FREE_WORK`].
#[doc(hidden)]
pub const WORK_PER_WORD: usize = 32;
/// The values made and the steps taken that any module is allowed.
#[doc(hidden)]
pub const FREE_WORK: usize = 1 << 16;
/// The warnings that are kept. Later ones are dropped, and the module is not refused.
pub const WARNINGS: usize = 100;
/// The errors that strict mode reports about one module.
pub const ERRORS: usize = 20;
