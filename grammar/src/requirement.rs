//! What a module needs before it may use an opcode or an enumerant.

/// A version as a module's header holds it.
pub(crate) const fn version(major: u32, minor: u32) -> u32 {
    major << 16 | minor << 8
}

/// What a module needs before it may use an opcode or an enumerant.
///
/// It needs one of `capabilities`, if there are any. It also needs a version in `since..=until`,
/// or, before `since`, one of `extensions`. What is never core and lists no extension comes with
/// its capability, or with the instruction that takes it as an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// Any one of these. For a capability itself, the ones that declaring it implies.
    pub capabilities: &'static [u32],
    /// Any one of these.
    pub extensions: &'static [&'static str],
    /// The header's version word from which this is core, or `u32::MAX` for never.
    pub since: u32,
    /// The last version that has it, or `u32::MAX`.
    pub until: u32,
}

impl Requirement {
    /// In [`Self::sufficient`], the bit that every module has.
    pub const NOTHING: u64 = 1 << 63;

    /// Whether it is core from SPIR-V 1.0 on, and was never removed.
    #[inline]
    pub const fn is_in_every_version(&self) -> bool {
        self.since <= version(1, 0) && self.until == u32::MAX
    }

    /// A bit for each of the first capabilities that meets it alone, in any version.
    pub const fn sufficient(&self) -> u64 {
        if self.is_in_every_version() && self.capabilities.is_empty() {
            return Self::NOTHING;
        }
        let (mut bits, mut rest) = (0, self.capabilities);
        if self.is_in_every_version() || self.extensions.is_empty() && self.until == u32::MAX {
            while let [number, later @ ..] = rest {
                bits |= if *number < 63 { 1 << *number } else { 0 };
                rest = later;
            }
        }
        bits
    }
}
