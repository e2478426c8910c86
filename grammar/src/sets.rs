//! The extended instruction sets. `rspirv` has static tables of them, some of which Khronos's
//! current files add to.

use rspirv::grammar::{ExtInstOp, InstructionTable, LogicalOperand, ext_inst_table};

use crate::generated::sets::ADDITIONS;

/// The functions of GLSL.
pub const GLSL: &str = "GLSL.std.450";
/// Cube map coordinates, and a clock.
pub const AMD_GCN: &str = "SPV_AMD_gcn_shader";
/// Stands among a module's features if it reads the clock of [`AMD_GCN`], which has no capability.
pub const AMD_CLOCK: &str = "TimeAMD";
/// Swizzles across a subgroup.
pub const AMD_BALLOT: &str = "SPV_AMD_shader_ballot";
/// An input's value at one vertex.
pub const AMD_VERTEX_PARAMETER: &str = "SPV_AMD_shader_explicit_vertex_parameter";
/// A shader's `printf`.
pub const DEBUG_PRINTF: &str = "NonSemantic.DebugPrintf";

/// The sets that end their names with a version: how each starts, and what `rspirv` calls it.
const VERSIONED: &[(&str, &str)] = &[
    ("NonSemantic.Shader.DebugInfo.", "NonSemantic.Shader.DebugInfo.100"),
    ("NonSemantic.ClspvReflection", "NonSemantic.ClspvReflection"),
    ("NonSemantic.VkspReflection", "NonSemantic.VkspReflection"),
];

/// The grammar of one set.
pub struct ExtendedSet {
    table: &'static InstructionTable<ExtInstOp>,
    additions: Vec<(&'static str, u32)>,
    is_non_semantic: bool,
}

impl ExtendedSet {
    /// The set that a module imports by this name.
    pub fn named(name: &str) -> Option<Self> {
        let name = VERSIONED.iter().find(|row| name.starts_with(row.0)).map_or(name, |row| row.1);
        let additions = ADDITIONS.iter().filter(|row| row.0 == name).map(|row| (row.1, row.2));
        let is_non_semantic = name.starts_with("NonSemantic.");
        Some(Self { table: ext_inst_table(name)?, additions: additions.collect(), is_non_semantic })
    }

    fn instructions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let listed = self.table.iter().map(|entry| (entry.opname, entry.opcode.into()));
        listed.chain(self.additions.iter().copied())
    }

    /// The number of the instruction that has this name.
    pub fn number(&self, name: &str) -> Option<u32> {
        self.instructions().find_map(|(known, number)| (known == name).then_some(number))
    }

    /// The name of the instruction that has this number.
    pub fn name(&self, number: u32) -> Option<&'static str> {
        self.instructions().find_map(|(name, known)| (known == number).then_some(name))
    }

    /// `None` stands for any number of ids. That is all that a non-semantic instruction takes, and
    /// later versions of its set may add to them.
    pub fn operands(&self, number: u32) -> Option<&'static [LogicalOperand]> {
        let entry = self.table.lookup_opcode(number).filter(|_| !self.is_non_semantic)?;
        Some(entry.operands)
    }
}
